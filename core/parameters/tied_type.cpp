#include "core/parameters/tied_type.h"

#include "core/tensor/constants.h"

#include <deque>
#include <set>

namespace smith {
namespace {

// A breadth-first search over values that must all have one element type.
class TypeTrail
{
public:
    explicit TypeTrail(const Model &model) : m_model(model) {}

    // Returns whether an input has the variable.
    bool addSlotsWith(const std::string &variable, const NodePath &path,
                      const OperatorSchema &schema)
    {
        const Node &node = nodeAt(m_model, path);
        const auto add = [&](const SlotSchema *slot, std::string_view name) {
            const bool isTied = slot != nullptr && !variable.empty() &&
                                slot->typeVariable == variable && !name.empty();
            if (isTied && m_seen.emplace(path.graph, name).second)
                m_pending.emplace_back(path, name);
            return isTied;
        };
        bool hasInput = false;
        for (std::size_t slot = 0; slot < node.inputCount(); ++slot)
            hasInput = add(schema.input(slot), node.input(slot)) || hasInput;
        std::size_t slot = 0;
        for (const std::string &name : node.proto().output())
            add(schema.output(slot++), name);
        return hasInput;
    }

    const ElementType *follow()
    {
        for (; !m_pending.empty(); m_pending.pop_front()) {
            const auto [reader, name] = m_pending.front();
            if (const ElementType *type = findElementType(visit(reader, name)))
                return type;
        }
        return nullptr;
    }

private:
    // The value's type, or 0.
    std::int64_t visit(const NodePath &reader, std::string_view name)
    {
        const auto definition = findDefinition(m_model, {reader.graph, reader.position + 1}, name);
        if (!definition)
            return 0;
        const auto constant = constantValue(m_model, *definition);
        if (const auto *tensor = constant ? std::get_if<Ref<Tensor>>(&*constant) : nullptr)
            return (*tensor)->proto().data_type();
        if (definition->kind == Definition::Kind::Node) {
            if (const std::int64_t type = visitProducer(definition->node(), name); type != 0)
                return type;
        }
        const onnx::TypeProto *declared = declaredType(graphAt(m_model, definition->graph), name);
        return declared != nullptr ? declared->tensor_type().elem_type() : 0;
    }

    std::int64_t visitProducer(const NodePath &path, std::string_view name)
    {
        const Node &node = nodeAt(m_model, path);
        const Ref<OperatorSchema> schema = findSchema(m_model, path.graph, node);
        const auto &outputs = node.proto().output();
        const auto index =
            static_cast<std::size_t>(std::ranges::find(outputs, name) - outputs.begin());
        const SlotSchema *slot = schema ? schema->output(index) : nullptr;
        if (slot == nullptr)
            return 0;
        if (slot->elementTypes.size() == 1)
            return slot->elementTypes.front();
        for (const char *attribute : {"to", "dtype", "output_dtype"}) {
            if (const auto type = attributeAs<std::int64_t>(node, attribute); type.value_or(0) != 0)
                return type.value_or(0);
        }
        if (schema->name == "ConstantOfShape") {
            const auto value = attributeAs<Ref<Tensor>>(node, "value");
            return value ? (*value)->proto().data_type() : onnx::TensorProto::FLOAT;
        }
        addSlotsWith(slot->typeVariable, path, *schema);
        // From opset 23 the scale has a variable of its own, but still decides.
        if (schema->name == "DequantizeLinear")
            addSlotsWith(schema->inputs[1].typeVariable, path, *schema);
        return 0;
    }

    const Model &m_model;
    std::deque<std::pair<NodePath, std::string_view>> m_pending;
    std::set<std::pair<GraphPath, std::string_view>> m_seen;
};

} // namespace

const ElementType *tiedElementType(const Model &model, const NodePath &node,
                                   const OperatorSchema &schema, std::size_t slot)
{
    const SlotSchema *input = schema.input(slot);
    if (input == nullptr)
        return nullptr;
    if (input->elementTypes.size() == 1)
        return findElementType(input->elementTypes.front());
    TypeTrail trail(model);
    const bool isTied = trail.addSlotsWith(input->typeVariable, node, schema);
    if (const ElementType *type = trail.follow(); type != nullptr || isTied)
        return type;

    // Nothing ties it, so it gets the type that exporters use.
    using Proto = onnx::TensorProto;
    for (const int code : {Proto::FLOAT, Proto::INT64, Proto::UINT8}) {
        if (std::ranges::contains(input->elementTypes, code))
            return findElementType(code);
    }
    return nullptr;
}

} // namespace smith
