#include "core/analysis/symbolic/fold_constant.h"

#include "core/analysis/symbolic/evaluate.h"
#include "core/model/literals/value_text.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/constants.h"

#include <deque>

namespace smith {
namespace {

class ConstantFolder
{
public:
    explicit ConstantFolder(const GraphIndex &index) : m_index(index) {}

    Ref<Tensor> fold(ValueId value)
    {
        if (m_index.storedTensor(value))
            return m_index.denseTensor(value);
        const NodeId producer = m_index.producer(value);
        // The budget also ends a cycle.
        if (!producer || m_budget-- <= 0 || !canEvaluate(m_index.node(producer).key()))
            return nullptr;
        // Where many values are asked about, the index remembers the answer and spares each a walk.
        if (m_index.isLoaded(m_index.graphOf(value)) &&
            m_index.constancy(value) == Constancy::Varying)
            return nullptr;
        return m_index.node(producer).is("Identity") ? fold(m_index.input(producer, 0))
                                                     : outputOf(producer);
    }

private:
    Ref<Tensor> outputOf(NodeId producer)
    {
        const Node &node = m_index.node(producer);
        Operation operation{node.key()};
        std::deque<Contents> contents;
        std::deque<Shape> shapes;
        const auto keep = [&](const Ref<Tensor> &tensor) -> const Contents * {
            auto read = tensor ? contentsOf(*tensor) : std::nullopt;
            return read ? &contents.emplace_back(*std::move(read)) : nullptr;
        };
        for (const ValueId input : m_index.inputs(producer)) {
            Operand &operand = operation.inputs.emplace_back(static_cast<bool>(input));
            const Ref<Tensor> tensor = fold(input);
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

    const GraphIndex &m_index;
    int m_budget = 256;
};

} // namespace

Ref<Tensor> foldConstant(const GraphIndex &index, ValueId value)
{
    return ConstantFolder(index).fold(value);
}

std::optional<Numbers> constantIntegers(const GraphIndex &index, ValueId value, Defaults defaults)
{
    const Ref<Tensor> tensor = value ? foldConstant(index, value) : nullptr;
    if (!tensor || elementCount(tensor->proto().dims()).value_or(UINT64_MAX) > maxTextElements ||
        (defaults == Defaults::AreUnknown && index.constancy(value) != Constancy::Constant))
        return std::nullopt;
    const auto values = readTensorValues(*tensor);
    if (!values || !values->type->isInteger())
        return std::nullopt;
    return Numbers(std::from_range, values->elements | std::views::transform([&](ElementBits bits) {
                                        return elementAsInteger(*values->type, bits);
                                    }));
}

std::optional<Numbers> listParameter(const GraphIndex &index, NodeId node,
                                     std::string_view attribute, std::size_t slot,
                                     Defaults defaults, std::optional<Numbers> ifAbsent)
{
    if (auto numbers = attributeAs<Numbers>(index.node(node), attribute))
        return numbers;
    const ValueId input = index.input(node, slot);
    return input ? constantIntegers(index, input, defaults) : std::move(ifAbsent);
}

} // namespace smith
