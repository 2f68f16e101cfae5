#include "worker/function_calls.h"

#include "core/values/constants.h"

namespace smith {
namespace {

// Far beyond real models, and far within the stack.
constexpr std::size_t deepestCall = 100;

std::string_view domainKey(const std::string &domain)
{
    return isDefaultDomain(domain) ? std::string_view() : domain;
}

struct Binding
{
    std::unordered_map<std::string_view, const onnx::AttributeProto *> attributes;
    std::set<std::string_view> omittedInputs;

    void bind(google::protobuf::RepeatedPtrField<onnx::NodeProto> &nodes) const
    {
        for (onnx::NodeProto &node : nodes) {
            for (std::string &input : *node.mutable_input()) {
                if (omittedInputs.contains(input))
                    input.clear();
            }
            for (auto at = node.mutable_attribute()->begin();
                 at != node.mutable_attribute()->end();)
                at = bind(*at) ? at + 1 : node.mutable_attribute()->erase(at);
        }
    }

    // Returns false for a reference to nothing, which vanishes.
    bool bind(onnx::AttributeProto &attribute) const
    {
        if (attribute.ref_attr_name().empty()) {
            if (attribute.has_g())
                bind(*attribute.mutable_g()->mutable_node());
            return true;
        }
        const auto given = attributes.find(attribute.ref_attr_name());
        if (given == attributes.end())
            return false;
        const std::string name = attribute.name();
        attribute = *given->second;
        attribute.set_name(name);
        return true;
    }
};

std::string callKey(const onnx::NodeProto &node, const onnx::FunctionProto &function,
                    std::span<const Known> inputs)
{
    std::string key = function.doc_string();
    for (const onnx::AttributeProto &attribute : node.attribute())
        key += attribute.SerializeAsString();
    for (const auto &[name, input] : std::views::zip(node.input(), inputs)) {
        key += std::format("|{} {} {}", name.empty(), static_cast<const void *>(input.type),
                           input.basis);
        for (const Element &element :
             input.contents ? input.contents->elements : std::vector<Element>()) {
            const auto *real = std::get_if<double>(&element);
            key +=
                " " + (real != nullptr ? std::format("{}", *real) : std::get<Expr>(element).text());
        }
    }
    return key;
}

// An unknown size or element of one call is not that of another.
bool isReusable(const Known &output)
{
    const auto isKnown = [](const Element &element) {
        return std::holds_alternative<double>(element) || std::get<Expr>(element).isKnown();
    };
    return (output.type == nullptr || !output.type->shape ||
            std::ranges::all_of(*output.type->shape, &Expr::isKnown)) &&
           (!output.contents || std::ranges::all_of(output.contents->elements, isKnown));
}

} // namespace

FunctionCalls::FunctionCalls(const onnx::ModelProto &model)
{
    for (const onnx::FunctionProto &function : model.functions())
        m_functions.try_emplace(
            {domainKey(function.domain()), function.name(), function.overload()}, &function);
}

const onnx::FunctionProto *FunctionCalls::find(const onnx::NodeProto &node) const
{
    const auto found =
        m_functions.find({domainKey(node.domain()), node.op_type(), node.overload()});
    return found == m_functions.end() ? nullptr : found->second;
}

FunctionCalls::Outputs
FunctionCalls::call(const onnx::NodeProto &node, const onnx::FunctionProto &function,
                    std::span<const Known> inputs,
                    const std::function<Outputs(const onnx::FunctionProto &)> &inferBody)
{
    const std::string key = callKey(node, function, inputs);
    if (const auto known = m_results.find(key); known != m_results.end())
        return known->second;
    if (m_active.size() >= deepestCall || !m_active.insert(&function).second)
        return std::unexpected(NodeFault{NodeFault::Kind::Inherited, {}});

    Binding binding;
    for (const auto *attributes : {&function.attribute_proto(), &node.attribute()}) {
        for (const onnx::AttributeProto &attribute : *attributes)
            binding.attributes[attribute.name()] = &attribute;
    }
    for (int slot = 0; slot < function.input_size(); ++slot) {
        if (slot >= node.input_size() || node.input(slot).empty())
            binding.omittedInputs.insert(function.input(slot));
    }
    onnx::FunctionProto bound = function;
    binding.bind(*bound.mutable_node());
    Outputs outputs = inferBody(bound);
    m_active.erase(&function);

    for (Known &output : outputs ? std::span(*outputs) : std::span<Known>())
        output.data = nullptr; // it may point into `bound`
    if (!outputs || std::ranges::all_of(*outputs, isReusable))
        m_results.emplace(key, outputs);
    return outputs;
}

} // namespace smith
