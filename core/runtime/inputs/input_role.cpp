#include "core/runtime/inputs/input_role.h"

#include "core/analysis/patterns/matcher.h"
#include "core/base/text.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/tensor_values.h"

namespace smith {
namespace {

// What the nodes that read an input, directly or through rearranging, tell of it.
class RoleFinder
{
public:
    RoleFinder(const GraphIndex &index, const ValueInfo &input) : m_index(index)
    {
        const ValueId value = m_index.find(m_index.mainGraph(), input.name());
        follow(value, false);
        findCache(value, 0);
    }

    InputRole role;

private:
    // The past comes first, and may have been reshaped on its way.
    void findCache(ValueId value, int depth)
    {
        for (const NodeSlot use : value ? m_index.uses(value) : std::vector<NodeSlot>()) {
            const Node &node = m_index.node(use.node);
            if (use.slot == 0 && node.is("Concat") && node.inputCount() > 1 &&
                m_index.input(use.node, 1) != value)
                role.cacheAxis = attributeAs<std::int64_t>(node, "axis");
            else if (node.is("Attention") && (use.slot == 4 || use.slot == 5))
                role.cacheAxis = 2;
            else if (use.slot == 0 && depth < 2 &&
                     (node.is("Reshape") || node.is("Cast") || node.is("Identity")))
                findCache(m_index.output(use.node), depth + 1);
        }
    }

    bool readsAsMask(NodeId id, std::size_t slot) const
    {
        const Node &node = m_index.node(id);
        const auto other =
            node.inputCount() == 2 ? scalarOf(m_index, m_index.input(id, 1 - slot)) : std::nullopt;
        return (node.is("Sub") && slot == 1 && other == 1) ||
               (node.is("Equal") && (other == 0 || other == 1)) ||
               (node.is("Cast") &&
                attributeAs<std::int64_t>(node, "to") == onnx::TensorProto::BOOL) ||
               (node.is("Where") && slot == 0) || (node.is("CumSum") && slot == 0) ||
               node.is("Not") || node.is("And") || (node.key().name == "Attention" && slot == 3);
    }

    void follow(ValueId value, bool isAltered)
    {
        constexpr std::size_t mostValues = 100;
        if (!value || m_seen.size() >= mostValues || !m_seen.insert(value).second)
            return;
        for (const NodeSlot use : m_index.uses(value) | std::views::take(mostValues))
            visit(use.node, use.slot, isAltered);
    }

    void visit(NodeId id, std::size_t slot, bool isAltered)
    {
        const Node &node = m_index.node(id);
        const OpKey op = node.key();
        const OperatorFacts &facts = factsOf(op);
        role.isMask = role.isMask || (!isAltered && readsAsMask(id, slot));
        role.isSound = role.isSound || (slot == 0 && (op == "Conv" || op == "STFT" || op == "DFT"));
        if (op == OpKey(microsoftDomain, "GroupQueryAttention") && (slot == 5 || slot == 6)) {
            role.length = slot == 5 ? InputRole::Length::LastPosition : InputRole::Length::Total;
        } else if ((facts.has(Trait::IndexesAxis) || facts.has(Trait::IndexesOtherwise)) &&
                   slot == 1) {
            const std::int64_t axis = attributeAs<std::int64_t>(node, "axis").value_or(0);

            limitIndices(
                isAltered || facts.has(Trait::IndexesOtherwise) ? 1 : sizeOfInput(id, 0, axis));
        } else if ((op == "SoftmaxCrossEntropyLoss" || op == "NegativeLogLikelihoodLoss") &&
                   slot == 1) {
            limitIndices(isAltered ? 1 : sizeOfInput(id, 0, 1));
        } else if ((op == OpKey(microsoftDomain, "RotaryEmbedding") || op == "CumSum" ||
                    op == "CumProd") &&
                   slot == 1) {
            limitIndices(1);
        } else if (op == OpKey(microsoftDomain, "EmbedLayerNormalization") && slot < 2) {
            limitIndices(isAltered ? 1 : sizeOfInput(id, slot == 0 ? 2 : 4, 0));
        } else if (op == "Equal" && !isAltered && !role.expected) {
            const Ref<Tensor> other = constantBehind(m_index.input(id, 1 - slot));
            const auto values = other && elementCount(other->proto().dims()) == 1
                                    ? readTensorValues(*other)
                                    : Failure(Error{});
            if (values && values->type->isInteger())
                role.expected = elementAsInteger(*values->type, values->elements.front());
        } else if (facts.has(Trait::NeedsPositive) || (op == "BatchNormalization" && slot == 4) ||
                   (op == "NonMaxSuppression" && slot == 3)) {
            role.mustBePositive = role.mustBePositive || (!isAltered && (op != "Pow" || slot == 0));
        } else if (const auto function = m_index.calledFunction(id)) {
            if (const auto formal = m_index.declaredValues(m_index.bodyOf(*function), Role::Input);
                slot < formal.size())
                follow(formal[slot], isAltered);
        } else if (const bool computes = facts.has(Trait::Offsets);
                   computes || op == "Concat" ||
                   (slot == 0 && (op == "Cast" || op == "Pad" || facts.has(Trait::MovesData)))) {
            for (const ValueId output : m_index.outputs(id))
                follow(output, isAltered || computes);
        }
    }

    void limitIndices(std::int64_t limit)
    {
        role.indexLimit =
            std::min(role.indexLimit.value_or(INT64_MAX), std::max<std::int64_t>(limit, 1));
    }

    // The stored tensor that the value is, in this element type or another.
    Ref<Tensor> constantBehind(ValueId value) const
    {
        for (int steps = 0; steps < 8 && m_index.producer(value); ++steps) {
            const Node &producer = m_index.node(m_index.producer(value));
            if (isDequantization(producer) || producer.is("Cast") || producer.is("Identity"))
                value = m_index.input(m_index.producer(value), 0);
        }
        return m_index.denseTensor(value);
    }

    // 1 where it is not known, since index 0 is in every range.
    std::int64_t sizeOfInput(NodeId node, std::size_t slot, std::int64_t axis) const
    {
        Dims dims;
        const ValueId input = m_index.input(node, slot);
        if (const Ref<Tensor> tensor = constantBehind(input)) {
            dims.assign_range(tensor->proto().dims());
        } else if (const onnx::TypeProto *type = input ? m_index.declaredType(input) : nullptr) {
            for (const auto &size : type->tensor_type().shape().dim())
                dims.push_back(size.dim_value());
        }
        const auto at = static_cast<std::size_t>(axis < 0 ? axis + std::ssize(dims) : axis);
        return at < dims.size() ? dims[at] : 1;
    }

    const GraphIndex &m_index;
    std::set<ValueId> m_seen;
};

} // namespace

InputRole roleOfInput(const GraphIndex &index, const ValueInfo &input)
{
    const auto &type = input.proto().type().tensor_type();
    const ElementType *element = findElementType(type.elem_type());
    const auto &sizes = type.shape().dim();
    InputRole role = RoleFinder(index, input).role;
    const bool canBeMask = element != nullptr && !sizes.empty() && !role.indexLimit &&
                           (element->kind == ElementType::Kind::Bool ||
                            (element->isInteger() && element->bits >= 32 && sizes.size() > 1));
    role.isMask = (role.isMask && canBeMask) ||
                  (element != nullptr && element->kind != ElementType::Kind::Float &&
                   lowered(input.name()).contains("mask"));
    role.isSound = role.isSound && !sizes.empty() &&
                   (sizes.size() < 3 || (sizes.size() == 3 &&
                                         (sizes[1].dim_value() == 1 || sizes[2].dim_value() == 1)));
    if (role.cacheAxis && *role.cacheAxis < 0)
        *role.cacheAxis += sizes.size();
    if (role.cacheAxis && (sizes.size() < 2 || *role.cacheAxis < 0 ||
                           *role.cacheAxis >= sizes.size() || isNumber(sizes[*role.cacheAxis])))
        role.cacheAxis.reset();
    return role;
}

} // namespace smith
