#include "core/transform/framework/body_builder.h"

#include "core/base/text.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/tensor/tensor_values.h"

namespace smith {

std::string BodyBuilder::input()
{
    onnx::FunctionProto &header = m_function.mutableProto();
    const std::string name = formatted("input{}", header.input_size());
    header.add_input(name);
    return name;
}

std::string BodyBuilder::add(std::string_view op, const std::vector<std::string> &inputs,
                             const Attributes &attributes)
{
    const int count = ++m_counts[std::string(op)];
    const std::string output = lowered(op) + (count > 1 ? std::to_string(count) : "");
    auto node = std::make_shared<Node>();
    node->mutableProto().set_op_type(op);
    node->mutableProto().mutable_input()->Assign(inputs.begin(), inputs.end());
    node->mutableProto().add_output(output);
    for (const auto &[name, value] : attributes)
        node->attributes.push_back(makeAttribute(name, value));
    m_nodes.push_back(node);
    return output;
}

std::string BodyBuilder::withAxes(std::string_view op, const std::string &input,
                                  const Numbers &axes, Attributes attributes)
{
    const onnx::OpSchema *schema = registeredSchema({"", op}, m_opset);
    if (schema == nullptr || convertedSchema(*schema)->attribute("axes") == nullptr)
        return add(op, {input, integers(axes)}, attributes);
    attributes.emplace_back("axes", axes);
    return add(op, {input}, attributes);
}

std::string BodyBuilder::number(double value, const ElementType &type)
{
    const ElementBits bits =
        type.kind == ElementType::Kind::Float
            ? elementFromDouble(type, value)
            : static_cast<ElementBits>(static_cast<std::int64_t>(value)) & lowBits(type.bits);
    return add("Constant", {}, {{"value", withValues({}, {&type, {}, {bits}})}});
}

std::string BodyBuilder::integers(const Numbers &values)
{
    return add(
        "Constant", {},
        {{"value",
          withValues({}, {&int64Type(), {std::ssize(values)}, {values.begin(), values.end()}})}});
}

Ref<Function> BodyBuilder::finish(const std::vector<std::string> &outputs)
{
    for (const std::string &output : outputs)
        m_function.mutableProto().add_output(
            output.empty() ? formatted("absent{}", m_function.proto().output_size()) : output);
    m_function.body.nodes = SharedList<Node>(std::move(m_nodes));
    return std::make_shared<const Function>(m_function);
}

} // namespace smith
