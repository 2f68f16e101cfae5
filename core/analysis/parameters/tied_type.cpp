#include "core/analysis/parameters/tied_type.h"

namespace smith {

// Returns whether an input has the variable.
bool TiedTypes::addSlotsWith(const std::string &variable, NodeId node, const OperatorSchema &schema)
{
    const auto add = [&](const SlotSchema *slot, ValueId value) {
        if (slot == nullptr || variable.empty() || slot->typeVariable != variable || !value)
            return false;
        if (const auto [known, isNew] = m_types.try_emplace(value); isNew)
            m_trail.push_back(value);
        else if (m_found == nullptr)
            m_found = known->second;
        return true;
    };
    bool hasInput = false;
    for (std::size_t slot = 0; const ValueId input : m_index.inputs(node))
        hasInput = add(schema.input(slot++), input) || hasInput;
    for (std::size_t slot = 0; const ValueId output : m_index.outputs(node))
        add(schema.output(slot++), output);
    return hasInput;
}

// The value's type, or 0.
std::int64_t TiedTypes::visit(ValueId value)
{
    if (const Ref<Tensor> tensor = m_index.denseTensor(value))
        return tensor->proto().data_type();
    if (const std::int64_t type = m_index.producer(value) ? visitProducer(value) : 0; type != 0)
        return type;
    const onnx::TypeProto *declared = m_index.declaredType(value);
    return declared != nullptr ? declared->tensor_type().elem_type() : 0;
}

std::int64_t TiedTypes::visitProducer(ValueId value)
{
    const NodeId producer = m_index.producer(value);
    const Node &node = m_index.node(producer);
    const Ref<OperatorSchema> schema = m_index.schema(producer);
    const SlotSchema *slot = schema ? schema->output(m_index.slotOf(value)) : nullptr;
    if (slot == nullptr)
        return 0;
    if (slot->elementTypes.size() == 1)
        return slot->elementTypes.front();
    if (const std::int64_t named =
            attributeAs<std::int64_t>(node, factsOf(node.key()).details.outputTypeAttribute)
                .value_or(0);
        named != 0)
        return named;
    if (node.is("ConstantOfShape")) {
        const auto filler = attributeAs<Ref<Tensor>>(node, "value");
        return filler ? (*filler)->proto().data_type() : onnx::TensorProto::FLOAT;
    }
    addSlotsWith(slot->typeVariable, producer, *schema);
    // From opset 23 the scale has a variable of its own, but still decides.
    if (node.is("DequantizeLinear"))
        addSlotsWith(schema->inputs[1].typeVariable, producer, *schema);
    return 0;
}

const ElementType *TiedTypes::ofInput(NodeId node, const OperatorSchema &schema, std::size_t slot)
{
    const SlotSchema *input = schema.input(slot);
    if (input == nullptr)
        return nullptr;
    if (input->elementTypes.size() == 1)
        return findElementType(input->elementTypes.front());
    m_trail.clear();
    m_found = nullptr;
    const bool isTied = addSlotsWith(input->typeVariable, node, schema);
    for (std::size_t next = 0; m_found == nullptr && next < m_trail.size(); ++next) {
        if (const ElementType *type = findElementType(visit(m_trail[next])))
            m_found = type;
    }
    for (const ValueId value : m_trail) {
        // What was inferred for the node's own outputs may be from before the edit.
        if (m_found == nullptr && m_inference && m_index.producer(value) != node)
            m_found = findElementType(m_inference(value));
    }
    for (const ValueId value : m_trail)
        m_types[value] = m_found;
    if (m_found != nullptr || isTied)
        return m_found;

    // Nothing ties it, so it gets the type that exporters use.
    using Proto = onnx::TensorProto;
    for (const int code : {Proto::FLOAT, Proto::INT64, Proto::UINT8}) {
        if (std::ranges::contains(input->elementTypes, code))
            return findElementType(code);
    }
    return nullptr;
}

} // namespace smith
