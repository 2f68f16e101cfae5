#include "core/symbolic/fold_constant.h"

#include "core/symbolic/evaluate.h"
#include "core/tensor/constants.h"

#include <deque>

namespace smith {
namespace {

class ConstantFolder
{
public:
    explicit ConstantFolder(const Model &model) : m_model(model) {}

    Ref<Tensor> outputOf(const NodePath &path)
    {
        const Node &node = nodeAt(m_model, path);
        // The budget also ends a cycle.
        if (m_budget-- <= 0 || !canEvaluate(node.key()))
            return nullptr;
        if (node.is("Identity"))
            return valueRead(path, node.input(0));

        Operation operation{node.key()};
        std::deque<Contents> contents;
        std::deque<Shape> shapes;
        const auto keep = [&](const Ref<Tensor> &tensor) -> const Contents * {
            auto read = tensor ? contentsOf(*tensor) : std::nullopt;
            return read ? &contents.emplace_back(*std::move(read)) : nullptr;
        };
        for (const std::string &name : node.proto().input()) {
            Operand &operand = operation.inputs.emplace_back(!name.empty());
            const Ref<Tensor> tensor = name.empty() ? nullptr : valueRead(path, name);
            if (operand.isPresent && !tensor)
                return nullptr;
            if (tensor)
                operand = {true, &shapes.emplace_back(shapeOf(tensor->proto().dims())),
                           keep(tensor)};
        }
        for (const Ref<Attribute> &attribute : node.attributes) {
            if (!attribute->proto().ref_attr_name().empty())
                return nullptr;
            operation.attributes.push_back(&attribute->proto());
            if (attribute->name() == "value")
                operation.valueAttribute = keep(attribute->tensor);
        }
        const auto values = evaluate(operation).and_then(valuesOf);
        return values ? withValues({}, *values) : nullptr;
    }

    Ref<Tensor> valueRead(const NodePath &reader, std::string_view name)
    {
        const auto definition = findDefinition(m_model, reader, name);
        if (!definition)
            return nullptr;
        if (const auto value = constantValue(m_model, *definition)) {
            const auto *tensor = std::get_if<Ref<Tensor>>(&*value);
            return tensor != nullptr ? *tensor : nullptr;
        }
        return definition->kind == Definition::Kind::Node ? outputOf(definition->node()) : nullptr;
    }

private:
    const Model &m_model;
    int m_budget = 256;
};

} // namespace

Ref<Tensor> foldConstant(const Model &model, const NodePath &producer)
{
    return ConstantFolder(model).outputOf(producer);
}

Ref<Tensor> foldInput(const Model &model, const NodePath &reader, std::size_t slot)
{
    return ConstantFolder(model).valueRead(reader, nodeAt(model, reader).input(slot));
}

} // namespace smith
