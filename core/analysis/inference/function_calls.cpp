#include "core/analysis/inference/function_calls.h"

#include "core/model/tensor/constants.h"

namespace smith {
namespace {

// Far beyond real models, and far within the stack.
constexpr std::size_t deepestCall = 100;

struct Binding
{
    RecordIds &ids;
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
        ids.share(*given->second, attribute);
        return true;
    }
};

std::string callKey(const onnx::NodeProto &node, const onnx::FunctionProto &function,
                    std::span<const ValueFacts> inputs)
{
    std::string key = formatted("{}", static_cast<const void *>(&function));
    for (const onnx::AttributeProto &attribute : node.attribute())
        key += attribute.SerializeAsString();
    for (const auto &[name, input] : std::views::zip(node.input(), inputs)) {
        key += formatted("|{} {} {}", name.empty(), static_cast<const void *>(input.type),
                         input.provenance);
        if (!input.contents)
            continue;
        for (const Element &element : input.contents->elements) {
            const auto *real = std::get_if<double>(&element);
            key +=
                " " + (real != nullptr ? formatted("{}", *real) : std::get<Expr>(element).text());
        }
    }
    return key;
}

// An unknown size or element of one call is not that of another.
bool isReusable(const ValueFacts &output)
{
    const auto isKnown = [](const Element &element) {
        return std::holds_alternative<double>(element) || std::get<Expr>(element).isKnown();
    };
    return (output.type == nullptr || !output.type->shape ||
            std::ranges::all_of(*output.type->shape, &Expr::isKnown)) &&
           (!output.contents || std::ranges::all_of(output.contents->elements, isKnown));
}

} // namespace

FunctionCalls::FunctionCalls(const onnx::ModelProto &model, RecordIds &ids) : m_ids(ids)
{
    for (const onnx::FunctionProto &function : model.functions())
        m_functions.try_emplace({{function.domain(), function.name()}, function.overload()},
                                &function);
}

const onnx::FunctionProto *FunctionCalls::find(const onnx::NodeProto &node) const
{
    const auto found = m_functions.find({opKeyOf(node), node.overload()});
    return found == m_functions.end() ? nullptr : found->second;
}

FunctionCalls::Outputs
FunctionCalls::call(const onnx::NodeProto &node, const onnx::FunctionProto &function,
                    std::span<const ValueFacts> inputs,
                    const std::function<Outputs(const onnx::FunctionProto &)> &inferBody)
{
    const std::string key = callKey(node, function, inputs);
    if (const auto known = m_results.find(key); known != m_results.end())
        return known->second;
    if (m_active.size() >= deepestCall || !m_active.insert(&function).second)
        return std::unexpected(NodeFault{NodeFault::Kind::Inherited, {}});

    Binding binding{m_ids};
    for (const auto *attributes : {&function.attribute_proto(), &node.attribute()}) {
        for (const onnx::AttributeProto &attribute : *attributes)
            binding.attributes[attribute.name()] = &attribute;
    }
    for (int slot = 0; slot < function.input_size(); ++slot) {
        if (slot >= node.input_size() || node.input(slot).empty())
            binding.omittedInputs.insert(function.input(slot));
    }
    onnx::FunctionProto bound = function;
    m_ids.share(function, bound);
    binding.bind(*bound.mutable_node());
    Outputs outputs = inferBody(bound);
    m_active.erase(&function);

    if (outputs) {
        for (ValueFacts &output : *outputs)
            output.data = nullptr; // it may point into `bound`
    }
    if (!outputs || std::ranges::all_of(*outputs, isReusable))
        m_results.emplace(key, outputs);
    return outputs;
}

} // namespace smith
