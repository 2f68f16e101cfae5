#include "core/transform/batch/batch_step.h"

#include "core/analysis/symbolic/fold_constant.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/tensor/tensor_values.h"

namespace smith {

bool BatchState::dependsOnBatch() const
{
    return kind == Kind::Carried || kind == Kind::Lost ||
           std::ranges::any_of(
               sizes, [](const SizeElement &size) { return size.link != SizeElement::Link::None; });
}

BatchTrace::BatchTrace(const GraphIndex &indexed, const Analysis &analyzed,
                       const BatchChange &requested)
    : index(indexed),
      analysis(analyzed),
      change(requested),
      opset(index.opset(index.mainGraph()).value_or(1))
{}

std::vector<std::optional<std::int64_t>> BatchStep::knownIntegers(std::string_view attribute,
                                                                  std::size_t slot) const
{
    if (const auto constant = integers(attribute, slot))
        return {constant->begin(), constant->end()};
    const Inferred *inferred = trace.analysis.inferred(trace.index, input(slot));
    return inferred != nullptr ? inferred->numbers : std::vector<std::optional<std::int64_t>>();
}

bool BatchStep::isNewSize(const SizeProduct &size) const
{
    const BatchChange &change = trace.change;
    return change.newSize ? size == *change.newSize && size != 1
                          : (change.newName.empty() ? !size.isKnown()
                                                    : size == SizeProduct(1, {change.newName}));
}

bool BatchStep::hasNewBatch(std::size_t slot, std::size_t axis) const
{
    const bool isByChance =
        isConstant(slot) || (trace.change.isForAllInputs && trace.change.newSize);
    return isNewSize(extents(slot)[axis]) && !isByChance;
}

std::int64_t BatchStep::number(std::string_view attribute, std::int64_t fallback) const
{
    return attributeAs<std::int64_t>(node, attribute).value_or(fallback);
}

void BatchStep::give(BatchState output) // NOLINT(performance-unnecessary-value-param)
{
    for (const ValueId value : trace.index.outputs(id)) {
        if (value)
            trace.states[value] = output;
    }
}

void BatchStep::carry(BatchState from, std::size_t axis)
{
    from.kind = BatchState::Kind::Carried;
    from.axis = axis;
    give(std::move(from));
}

// What follows a blocker is left alone, so that only causes are named.
void BatchStep::block(std::string reason)
{
    trace.plan.blockers.emplace_back(id, std::move(reason));
}

void BatchStep::lose()
{
    const bool wasLost = std::ranges::any_of(trace.index.reads(id), [&](ValueId read) {
        return trace.stateOf(read).kind == BatchState::Kind::Lost;
    });
    if (!wasLost)
        block(node.hasSubgraphs() ? "the batch is not followed into its body"
                                  : "what it does with the batch is not known");
    for (const ValueId value : trace.index.outputs(id)) {
        if (value)
            trace.plan.lostValues.push_back(value);
    }
    give({BatchState::Kind::Lost});
}

void BatchStep::rewrite(BatchRewrite::Kind kind, std::size_t slot, BatchSizes sizes)
{
    trace.plan.rewrites.push_back({kind, id, slot, std::move(sizes)});
}

bool BatchStep::rewriteMaker(std::size_t slot, std::size_t axis)
{
    const NodeId producer = trace.index.producer(input(slot));
    if (!producer || trace.wasRead[input(slot)])
        return false;
    BatchStep maker(trace, producer);
    const bool isExpand = maker.node.is("Expand");
    const std::size_t sizesSlot = isExpand ? 1 : 0;
    auto sizes = isExpand || maker.node.is("ConstantOfShape") ? maker.constantIntegers(sizesSlot)
                                                              : std::nullopt;
    const std::size_t rank = extents(slot).size();
    const auto source = isExpand ? trace.sizesOf(maker.input(0)) : SizeProducts();
    if (!sizes || !source || sizes->size() != rank || axis >= rank || (*sizes)[axis] <= 0 ||
        (*sizes)[axis] % trace.change.oldSize != 0)
        return false;
    if (rank - axis <= source->size() && (*source)[source->size() - (rank - axis)] != 1)
        return false;
    (*sizes)[axis] /= trace.change.oldSize;
    maker.rewrite(BatchRewrite::Kind::Replace, sizesSlot, {*sizes, axis});
    maker.carry({}, axis);
    return true;
}

bool BatchStep::spread(std::size_t slot, std::size_t axis)
{
    constexpr int firstOpsetWithExpand = 8;
    const SizeProducts sizes = extents(slot);
    if (rewriteMaker(slot, axis))
        return true;
    if (axis >= sizes.size() || sizes[axis] != 1 || trace.opset < firstOpsetWithExpand)
        return false;
    rewrite(BatchRewrite::Kind::Broadcast, slot, {Dims(sizes.size(), 1), axis});
    return true;
}

} // namespace smith
