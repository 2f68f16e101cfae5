// The operators that are given their result's sizes, and so may have the old batch size baked in.
#include "core/transform/batch/batch_step.h"

namespace smith {
namespace {

using RewriteKind = BatchRewrite::Kind;

// How many elements come before the batch, in the order of memory.
SizeProduct elementsBefore(const BatchStep &step)
{
    const SizeProducts sizes = step.extents(0);
    const BatchState &input = step.state(0);
    return input.axis <= sizes.size() ? volumeOf(std::span(sizes).first(input.axis)) * input.outer
                                      : SizeProduct::unknown();
}

// Whether the batch can lie on this axis of a reshaped value, and if so after how much.
std::optional<SizeProduct> outerOn(const BatchStep &step, const SizeProducts &result,
                                   std::size_t axis)
{
    const auto outer = elementsBefore(step).dividedBy(volumeOf(std::span(result).first(axis)));
    return outer && *outer != 0 && result[axis].isMultipleOf(*outer * step.oldSize())
               ? outer
               : std::nullopt;
}

// A batch of 1 fits in several places. Any is sound, since a wrong one runs into a blocker later:
// the likeliest is an axis of its own, then the start of an axis that is not the features.
std::optional<std::size_t> likeliestAxis(const BatchStep &step, const SizeProducts &result)
{
    std::optional<std::pair<int, std::size_t>> best;
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
        const auto outer = outerOn(step, result, axis);
        const bool isFeatures = axis > 0 && axis + 1 == result.size();
        const std::pair rank(result[axis] == step.oldSize()
                                 ? 0
                                 : (outer == 1 && !isFeatures ? 1 : (isFeatures ? 3 : 2)),
                             axis);
        if (outer && (!best || rank < *best))
            best = rank;
    }
    return best.transform([](const auto &rank) { return rank.second; });
}

void carryReshaped(BatchStep &step, const SizeProducts &result, std::size_t axis)
{
    BatchState state = step.state(0);
    state.outer = outerOn(step, result, axis).value_or(1);
    if (result[axis] == step.oldSize())
        state.mergedBy = {};
    else if (!state.mergedBy)
        state.mergedBy = step.id;
    step.carry(state, axis);
}

// The one element of a computed list that follows the batch size.
std::optional<std::size_t> proportionalElement(const BatchState &list)
{
    const auto isLinked = [](const SizeElement &size) {
        return size.link != SizeElement::Link::None;
    };
    const auto found =
        std::ranges::find(list.sizes, SizeElement::Link::Proportional, &SizeElement::link);
    return found != list.sizes.end() && std::ranges::count_if(list.sizes, isLinked) == 1
               ? std::optional<std::size_t>(found - list.sizes.begin())
               : std::nullopt;
}

// For a list of sizes that does not follow the batch: makes its element `at` do so.
bool scaleElement(BatchStep &step, std::size_t slot, std::size_t at)
{
    const std::int64_t oldSize = step.trace.change.oldSize;
    if (auto sizes = step.constantIntegers(slot);
        sizes && at < sizes->size() && (*sizes)[at] > 0 && (*sizes)[at] % oldSize == 0) {
        (*sizes)[at] /= oldSize;
        step.rewrite(RewriteKind::Replace, slot, {*sizes, at});
        return true;
    }
    const std::vector<SizeElement> &computed = step.state(slot).sizes;
    if (at >= computed.size() || computed[at].constant.value_or(oldSize) <= 0 ||
        computed[at].constant.value_or(oldSize) % oldSize != 0)
        return false;
    step.rewrite(RewriteKind::Scale, slot, {Dims(computed.size(), 1), at});
    return true;
}

// Where it can, by 0 or -1, which leaves the shape a constant.
bool rewriteConstantShape(BatchStep &step, Dims sizes, const SizeProducts &result, std::size_t axis)
{
    const Dims before = sizes;
    const std::size_t oldAxis = step.state(0).axis;
    const bool zeroCopies = step.number("allowzero", 0) == 0;
    const auto spellOut = [&](std::size_t at) {
        const auto number = result[at].number();
        sizes[at] = number.value_or(sizes[at]);
        return number >= 0;
    };
    if (zeroCopies && oldAxis != axis && oldAxis < sizes.size() && sizes[oldAxis] == 0 &&
        !spellOut(oldAxis))
        return false;
    if (sizes[axis] == 0 && oldAxis != axis && !spellOut(axis))
        return false;

    std::optional<std::size_t> perSample;
    if (sizes[axis] > 0) {
        const auto inferred =
            static_cast<std::size_t>(std::ranges::find(sizes, -1) - sizes.begin());
        const bool isOpen = !step.trace.change.newSize;
        if (isOpen && inferred < sizes.size() && zeroCopies && oldAxis == axis &&
            step.extents(0)[axis] == result[axis]) {
            sizes[axis] = 0;
        } else if (isOpen && (inferred == sizes.size() || spellOut(inferred))) {
            sizes[axis] = -1;
        } else {
            sizes[axis] /= step.trace.change.oldSize;
            perSample = axis;
        }
    }
    if (sizes != before || perSample)
        step.rewrite(RewriteKind::Replace, 1, {sizes, perSample});
    return true;
}

void followReshape(BatchStep &step)
{
    const SizeProducts result = step.result();
    const auto sizes = step.node.input(1).empty() ? std::nullopt : step.constantIntegers(1);
    const BatchState &list = step.state(1);
    if (!step.state(0).isCarried()) {
        const bool isFixed = sizes && step.state(0).kind == BatchState::Kind::Lost &&
                             (sizes->empty() || sizes->front() > 0);
        return isFixed
                   ? step.block("its shape is fixed, and the batch could not be followed up to it")
                   : step.lose();
    }
    const auto linked = proportionalElement(list);
    if (list.dependsOnBatch()) {
        if (!linked || *linked >= result.size())
            return step.lose();
        return outerOn(step, result, *linked) ? carryReshaped(step, result, *linked) : step.lose();
    }
    const auto axis = likeliestAxis(step, result);
    if (!axis)
        return step.block(result.empty() ? "its result has no known axis for the batch"
                                         : "its shape splits or mixes the samples");
    const bool adapts = !sizes && *axis < list.sizes.size() &&
                        (list.sizes[*axis].constant == -1 ||
                         (list.sizes[*axis].constant == 0 && *axis == step.state(0).axis));
    if (sizes ? sizes->size() == result.size() && rewriteConstantShape(step, *sizes, result, *axis)
              : adapts || scaleElement(step, 1, *axis))
        carryReshaped(step, result, *axis);
    else
        step.block("its shape cannot be made to follow the batch");
}

void followFlatten(BatchStep &step)
{
    const SizeProducts result = step.result();
    const std::size_t rank = step.extents(0).size();
    if (!step.state(0).isCarried() || result.size() != 2 || rank == 0)
        return step.lose();
    const std::size_t axis = step.state(0).axis < axisIn(step.number("axis", 1), rank) ? 0 : 1;
    outerOn(step, result, axis) ? carryReshaped(step, result, axis) : step.lose();
}

void followExpand(BatchStep &step)
{
    const std::size_t slot = step.node.is("Expand") ? 1 : 0;
    const BatchState &list = step.state(slot);
    const BatchState &input = step.state(0);
    const SizeProducts result = step.result();
    const SizeProducts source = step.extents(0);
    const auto linked = proportionalElement(list);
    if (input.kind == BatchState::Kind::Lost || (list.dependsOnBatch() && !linked) ||
        result.size() < std::max(list.sizes.size(), source.size()) || result.empty())
        return step.lose();
    const std::size_t listedAxis = linked.value_or(0) + result.size() - list.sizes.size();
    if (!input.isCarried())
        return linked ? step.carry({}, listedAxis) : step.lose();
    const std::size_t axis = input.axis + result.size() - source.size();
    if (source.empty() || (linked && listedAxis != axis) ||
        (result[axis] != source[input.axis] && result[axis].isKnown()))
        return step.block("it repeats the samples along the batch");

    // A size of 1 there lets any batch through.
    auto sizes = step.constantIntegers(1);
    const std::size_t back = result.size() - axis;
    if (sizes && back <= sizes->size() && std::exchange((*sizes)[sizes->size() - back], 1) != 1)
        step.rewrite(RewriteKind::Replace, 1, {*sizes, std::nullopt});
    else if (!sizes && !linked && source[input.axis] != 1 && back <= list.sizes.size() &&
             list.sizes[list.sizes.size() - back].constant != 1 &&
             !scaleElement(step, 1, list.sizes.size() - back))
        return step.block("its shape cannot be made to follow the batch");
    step.carry(step.state(0), axis);
}

void followResize(BatchStep &step)
{
    constexpr std::size_t sizesSlot = 3;
    const BatchState input = step.state(0);
    const SizeProducts source = step.extents(0);
    const SizeProducts result = step.result();
    const bool hasSizes =
        !step.node.input(sizesSlot).empty() && volumeOf(step.extents(sizesSlot)) != 0;
    if (!input.isCarried() || source.empty() || result.size() != source.size())
        return hasSizes && step.isConstant(sizesSlot)
                   ? step.block("its sizes are fixed, and the batch could not be followed up to it")
                   : step.lose();
    if (result[input.axis] != source[input.axis] && result[input.axis].isKnown())
        return step.block("it resizes across the samples");

    const Dims axes = attributeAs<Dims>(step.node, "axes")
                          .value_or(std::views::iota(std::int64_t{0}, std::ssize(source)) |
                                    std::ranges::to<Dims>());
    const auto at = static_cast<std::size_t>(
        std::ranges::find(axes, input.axis,
                          [&](std::int64_t axis) { return axisIn(axis, source.size()); }) -
        axes.begin());
    if (hasSizes && at < axes.size() && proportionalElement(step.state(sizesSlot)) != at &&
        (step.state(sizesSlot).dependsOnBatch() || !scaleElement(step, sizesSlot, at)))
        return step.block("its sizes cannot be made to follow the batch");
    step.give(input);
}

} // namespace

BatchRule shapingRuleFor(OpKey op)
{
    if (op == "Reshape")
        return followReshape;
    if (op == "Flatten")
        return followFlatten;
    if (op == "Expand" || op == "ConstantOfShape")
        return followExpand;
    return op == "Resize" || op == "Upsample" ? followResize : nullptr;
}

} // namespace smith
