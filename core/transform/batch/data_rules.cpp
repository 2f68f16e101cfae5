// Where each operator leaves the batch, provided that it treats the samples one by one.
#include "core/analysis/symbolic/einsum_equation.h"
#include "core/transform/batch/batch_step.h"

namespace smith {
namespace {

constexpr const char *acrossSamples = "it works across the samples";

bool hasCarriedParameter(const BatchStep &step)
{
    for (std::size_t slot = 1; slot < step.node.inputCount(); ++slot) {
        if (step.state(slot).isCarried())
            return true;
    }
    return false;
}

bool isOnlyCarrier(const BatchStep &step)
{
    return !hasCarriedParameter(step) && step.state(0).isCarried() && !step.extents(0).empty();
}

// `spare` is how many last axes of each input take no part.
void followBroadcast(BatchStep &step, std::size_t spare)
{
    const std::size_t rank = step.result().size();
    std::optional<BatchState> lead;
    SizeProduct leadSize;
    for (std::size_t slot = 0; slot < step.node.inputCount(); ++slot) {
        BatchState state = step.state(slot);
        const SizeProducts sizes = step.extents(slot);
        if (!state.isCarried())
            continue;
        if (state.axis >= sizes.size() || sizes.size() > rank)
            return step.node.inputCount() == 1 ? step.give(state) : step.lose();
        const SizeProduct &size = sizes[state.axis];
        state.axis += rank - sizes.size();
        if (lead &&
            (lead->axis != state.axis || lead->outer != state.outer || size.differsFrom(leadSize)))
            return step.block("its inputs have the batch in different places");
        lead = state;
        leadSize = size;
    }
    for (std::size_t slot = 0; slot < step.node.inputCount(); ++slot) {
        const SizeProducts sizes = step.extents(slot);
        const std::size_t back = rank - lead->axis;
        if (step.state(slot).isCarried() || back > sizes.size() || back <= spare ||
            sizes[sizes.size() - back] == 1)
            continue;
        if (step.hasNewBatch(slot, sizes.size() - back))
            return;
        if (sizes[sizes.size() - back] != leadSize || !step.rewriteMaker(slot, sizes.size() - back))
            return step.block(
                formatted("its input {} has a size of its own where the batch is", slot));
    }
    step.give(*lead);
}

void followElementwise(BatchStep &step)
{
    followBroadcast(step, 0);
}

// The other inputs are parameters, and the samples are on the first axis.
void followLayer(BatchStep &step)
{
    if (hasCarriedParameter(step))
        return step.block("a sample decides its parameters, which would then serve all samples");
    const bool isTraining =
        step.node.is("BatchNormalization") &&
        (step.number("training_mode", 0) != 0 || step.node.proto().output_size() > 1);
    if (step.state(0).axis != 0 || isTraining)
        return step.block(acrossSamples);
    if (step.node.is("MaxPool") && step.trace.index.isUsed(step.trace.index.output(step.id, 1)))
        return step.block("its indices count across the samples");
    step.give(step.state(0));
}

// For an operator that keeps the rank and works along some axes, or from the first of them on.
void followAlong(BatchStep &step, const std::optional<Dims> &axes, bool isFromThereOn = false)
{
    if (!isOnlyCarrier(step) || !axes)
        return step.lose();
    const std::size_t batch = step.state(0).axis;
    const std::size_t rank = step.extents(0).size();
    if (std::ranges::any_of(*axes, [&](std::int64_t axis) {
            return isFromThereOn ? batch >= axisIn(axis, rank) : batch == axisIn(axis, rank);
        }))
        return step.block(acrossSamples);
    step.give(step.state(0));
}

void followAxis(BatchStep &step)
{
    const OpKey op = step.node.key();
    const bool isOldSoftmax = step.trace.opset < factsOf(op).details.changesMeaningAt;
    followAlong(step, Dims{step.number("axis", op == "Split" ? 0 : (isOldSoftmax ? 1 : -1))},
                isOldSoftmax || factsOf(op).has(Trait::FromAxisOn));
}

void followQuantization(BatchStep &step)
{
    followAlong(step, volumeOf(step.extents(1)) == 1 ? Dims() : Dims{step.number("axis", 1)});
}

void followSlice(BatchStep &step)
{
    auto axes = step.integers("axes", 3);
    if (axes && axes->empty()) {
        const std::int64_t count = step.node.inputCount() > 1
                                       ? volumeOf(step.extents(1)).number().value_or(INT64_MAX)
                                       : std::ssize(step.integers("starts", 1).value_or(Dims()));
        axes = count <= 64
                   ? std::optional(Dims(std::from_range, std::views::iota(0Z, std::max(count, 0Z))))
                   : std::nullopt;
    }
    // Exporters write x[:, 1:] with a slice of everything on the batch axis.
    const Dims starts = step.integers("starts", 1).value_or(Dims());
    const Dims ends = step.integers("ends", 2).value_or(Dims());
    const Dims steps = step.integers({}, 4).value_or(Dims(starts.size(), 0));
    for (std::size_t at = std::min(starts.size(), ends.size()); axes && at-- > 0;) {
        if (at < axes->size() && starts[at] == 0 && ends[at] >= INT32_MAX &&
            (at >= steps.size() || steps[at] == 1))
            axes->erase(axes->begin() + static_cast<std::ptrdiff_t>(at));
    }
    followAlong(step, axes);
}

// Pad and Tile: an axis is untouched where its numbers are neutral.
void followPerAxis(BatchStep &step)
{
    const bool isPad = step.node.is("Pad");
    if (isPad && !step.node.input(3).empty())
        return followAlong(step, step.integers({}, 3));
    const auto numbers = step.knownIntegers("pads", 1);
    const std::size_t rank = step.extents(0).size();
    if (numbers.size() != rank * (isPad ? 2 : 1))
        return step.lose();
    Dims axes;
    for (std::size_t at = 0; at < numbers.size(); ++at) {
        if (numbers[at] != (isPad ? 0 : 1))
            axes.push_back(static_cast<std::int64_t>(at % rank));
    }
    followAlong(step, axes);
}

void followReduction(BatchStep &step)
{
    const OpKey op = step.node.key();
    const auto axes =
        factsOf(op).has(Trait::Picks) ? Dims{step.number("axis", 0)} : step.integers("axes", 1);
    if (!isOnlyCarrier(step) || !axes)
        return step.lose();
    const std::size_t batch = step.state(0).axis;
    const auto positions =
        *axes | std::views::transform([rank = step.extents(0).size()](std::int64_t axis) {
            return axisIn(axis, rank);
        });
    if (std::ranges::contains(positions, batch) ||
        (axes->empty() && step.number("noop_with_empty_axes", 0) == 0))
        return step.block(op == "Squeeze" ? "it removes the batch axis" : acrossSamples);
    const bool dropsAxes = op == "Squeeze" || step.number("keepdims", 1) == 0;
    step.carry(step.state(0),
               batch - (dropsAxes ? static_cast<std::size_t>(std::ranges::count_if(
                                        positions, [&](std::size_t axis) { return axis < batch; }))
                                  : 0));
}

void followUnsqueeze(BatchStep &step)
{
    const auto axes = step.integers("axes", 1);
    if (!isOnlyCarrier(step) || !axes)
        return step.lose();
    std::size_t batch = step.state(0).axis;
    for (const std::size_t added :
         *axes |
             std::views::transform([rank = step.extents(0).size() + axes->size()](
                                       std::int64_t axis) { return axisIn(axis, rank); }) |
             std::ranges::to<std::set>())
        batch += added <= batch ? 1 : 0;
    step.carry(step.state(0), batch);
}

void followTranspose(BatchStep &step)
{
    if (!isOnlyCarrier(step))
        return step.lose();
    const Dims order =
        attributeAs<Dims>(step.node, "perm")
            .value_or(std::views::iota(std::int64_t{0}, std::ssize(step.extents(0))) |
                      std::views::reverse | std::ranges::to<Dims>());
    step.carry(step.state(0),
               static_cast<std::size_t>(
                   std::ranges::find(order, static_cast<std::int64_t>(step.state(0).axis)) -
                   order.begin()));
}

void followConcat(BatchStep &step)
{
    std::size_t leadSlot = 0;
    while (!step.state(leadSlot).isCarried())
        ++leadSlot;
    const BatchState lead = step.state(leadSlot);
    const std::size_t rank = step.extents(leadSlot).size();
    if (rank <= lead.axis)
        return step.lose();
    if (axisIn(step.number("axis", 1), rank) == lead.axis && step.node.inputCount() > 1)
        return step.block("it joins along the batch");
    for (std::size_t slot = 0; slot < step.node.inputCount(); ++slot) {
        const BatchState state = step.state(slot);
        const SizeProducts sizes = step.extents(slot);
        if (!state.isCarried() && sizes.size() == rank && step.hasNewBatch(slot, lead.axis))
            return;
        if (state.isCarried() ? state.axis != lead.axis || state.outer != lead.outer
                              : !step.spread(slot, lead.axis))
            return step.block(
                formatted("its input {} does not have the batch where the others do", slot));
    }
    step.give(lead);
}

void followGather(BatchStep &step)
{
    const BatchState data = step.state(0);
    const BatchState indices = step.state(1);
    const auto indexShape = step.trace.sizesOf(step.input(1));
    if (data.isCarried() == indices.isCarried() || step.extents(0).empty() || !indexShape)
        return step.lose();
    const std::size_t axis =
        axisIn(step.number("axis", step.number("gather_axis", 0)), step.extents(0).size());
    if (indices.isCarried())
        return step.carry(indices, axis + indices.axis);
    if (axis == data.axis)
        return step.block("it picks among the samples");
    step.carry(data, data.axis < axis ? data.axis : data.axis + indexShape->size() - 1);
}

void followGatherElements(BatchStep &step)
{
    const BatchState data = step.state(0);
    const BatchState indices = step.state(1);
    if (!data.isCarried() || !indices.isCarried() || data.axis != indices.axis ||
        data.outer != indices.outer || step.extents(0).empty() || step.extents(1).empty() ||
        step.extents(0)[data.axis] != step.extents(1)[data.axis])
        return step.lose();
    if (axisIn(step.number("axis", 0), step.extents(0).size()) == data.axis)
        return step.block("it picks among the samples");
    step.give(data);
}

void followMatrixProduct(BatchStep &step)
{
    const std::array ranks{step.extents(0).size(), step.extents(1).size()};
    if (ranks[0] < 2 || ranks[1] < 2)
        return step.lose();
    const bool isGemm =
        step.node.is("Gemm") || factsOf(step.node.key()).details.shapedLike == "Gemm";
    if (step.number("transBatchA", 0) != 0 || step.number("transBatchB", 0) != 0)
        return step.lose();
    for (const std::size_t slot : {0UZ, 1UZ}) {
        const bool isTurned = step.number(slot == 0 ? "transA" : "transB", 0) != 0;
        if (step.state(slot).isCarried() &&
            step.state(slot).axis == ranks[slot] - ((slot == 0) != isTurned ? 1 : 2))
            return step.block("it sums across the samples");
    }
    if (!isGemm)
        return followBroadcast(step, 2);
    const SizeProducts bias = step.extents(2);
    if (!step.state(0).isCarried() || step.state(1).isCarried())
        return step.lose();
    if (bias.size() == 2 && bias[0] != 1 && !step.state(2).isCarried())
        return step.block("its input 2 has a size of its own where the batch is");
    step.carry(step.state(0), 0);
}

void followRecurrence(BatchStep &step)
{
    const BatchState input = step.state(0);
    const bool isBatchFirst = step.number("layout", 0) != 0;
    const std::size_t axis = isBatchFirst ? 0 : 1;
    if (!input.isCarried() || input.axis != axis || step.state(1).isCarried() ||
        step.state(2).isCarried() || step.state(3).isCarried())
        return step.block(acrossSamples);
    for (const std::size_t slot : {4UZ, 5UZ, 6UZ}) { // the lengths and the initial states
        const std::size_t own = slot == 4 ? 0 : axis;
        if (step.state(slot).isCarried() && step.state(slot).axis != own)
            return step.block(formatted("its input {} has the batch on another axis", slot));
        if (!step.node.input(slot).empty() && !step.state(slot).isCarried() &&
            !step.spread(slot, own))
            return step.block(formatted("its input {} is made for the old batch", slot));
    }
    step.give(input);
    if (!isBatchFirst && !step.node.firstOutput().empty())
        step.trace.states[step.trace.index.output(step.id)].axis = 2;
}

// The runtime's fused layers, whose inputs are either parameters or have the samples first.
void followSamples(BatchStep &step)
{
    constexpr std::array<std::string_view, 15> ofEachSample{
        "Grid",         "Sum",      "Z",          "key",         "key_padding_mask", "mask",
        "mask_index",   "past_key", "past_value", "segment_ids", "seqlens_k",        "value",
        "position_ids", "K",        "V"};
    const BatchState lead = step.state(0);
    const Ref<OperatorSchema> schema = step.trace.index.schema(step.id);
    if (!lead.isCarried() || !schema || step.extents(0).size() < 2)
        return step.lose();
    if (lead.axis != 0 ||
        (step.extents(0).size() == 2 && factsOf(step.node.key()).has(Trait::Attends)))
        return step.block(acrossSamples);
    for (std::size_t slot = 1; slot < std::min(step.node.inputCount(), schema->inputs.size());
         ++slot) {
        const std::string &name = schema->inputs[slot].name;
        const BatchState state = step.state(slot);
        const std::size_t rank = step.extents(slot).size();
        const bool isOfEachSample =
            std::ranges::contains(ofEachSample, name) && (name != "position_ids" || rank > 1);
        const bool mayVary = isOfEachSample ||
                             (rank > 2 && (name.ends_with("bias") || name.ends_with("mask") ||
                                           name.ends_with("_cache"))) ||
                             (name == "skip" && rank == step.extents(0).size());
        const bool fits = state.isCarried()
                              ? mayVary && state.axis == 0 && state.outer == lead.outer
                              : !step.input(slot) ||
                                    (name != "past" && (!isOfEachSample || step.spread(slot, 0)));
        if (!fits)
            return step.block(formatted("its input {} does not have the batch first", name));
    }
    step.give(lead);
    // This cache has the keys and the values before the samples.
    if (const ValueId cache = step.trace.index.output(step.id, 1);
        cache && schema->output(1)->name == "present")
        step.trace.states[cache].axis = 1;
}

// The weight is packed or comes after scales, and only the last axis is summed.
void followQuantizedProduct(BatchStep &step)
{
    const bool isPacked = findAttribute(step.node, "K").has_value();
    if (step.number("transA", 0) != 0 || (!isPacked && step.extents(3).size() != 2))
        return step.lose();
    followAlong(step, Dims{-1});
}

// Each sample has a grid of its own.
void followGridSample(BatchStep &step)
{
    const BatchState lead = step.state(step.state(0).isCarried() ? 0 : 1);
    for (const std::size_t slot : {0UZ, 1UZ}) {
        const BatchState state = step.state(slot);
        if (state.isCarried() ? state.axis != 0 || state.outer != lead.outer
                              : !step.spread(slot, 0))
            return step.block(formatted("its input {} does not have the batch first", slot));
    }
    step.give(lead);
}

void followEinsum(BatchStep &step)
{
    const auto equation = parseEinsum(
        attributeAs<std::string>(step.node, "equation").value_or(""), step.node.inputCount(),
        [&](std::size_t slot) { return std::ssize(step.extents(slot)); });
    if (!equation)
        return step.lose();
    const std::vector<std::string> &letters = equation->operands;
    std::optional<BatchState> lead;
    char batch = 0;
    for (std::size_t slot = 0; slot < letters.size(); ++slot) {
        const std::string &own = letters[slot];
        const BatchState state = step.state(slot);
        if (own.size() != step.extents(slot).size() ||
            (state.isCarried() && state.axis >= own.size()))
            return step.lose();
        if (!state.isCarried())
            continue;
        if (lead && (own[state.axis] != batch || state.outer != lead->outer))
            return step.block("its inputs have the batch in different places");
        lead = state;
        batch = own[state.axis];
    }
    for (std::size_t slot = 0; slot < letters.size(); ++slot) {
        const std::size_t at = letters[slot].find(batch);
        if (at != letters[slot].rfind(batch) ||
            (at != std::string::npos && !step.state(slot).isCarried() &&
             step.extents(slot)[at] != 1))
            return step.block(
                formatted("its input {} has a size of its own where the batch is", slot));
    }
    const std::size_t axis = equation->result.find(batch);
    if (!lead || axis == std::string::npos)
        return step.block("it sums across the samples");
    step.carry(*lead, axis);
}

} // namespace

BatchRule dataRuleFor(OpKey op)
{
    static const RuleTable<BatchRule> ownRules{
        {"CastLike", [](BatchStep &step) { step.give(step.state(0)); }},
        {"Concat", followConcat},
        {"CumSum", [](BatchStep &step) { followAlong(step, step.integers({}, 1)); }},
        {"DequantizeLinear", followQuantization},
        {"DynamicQuantizeLinear", [](BatchStep &step) { step.block(acrossSamples); }},
        {"Einsum", followEinsum},
        {"Gather", followGather},
        {"GatherElements", followGatherElements},
        {"GridSample", followGridSample},
        {"MeanVarianceNormalization", [](BatchStep &step) { step.block(acrossSamples); }},
        {"Pad", followPerAxis},
        {"QuantizeLinear", followQuantization},
        {"Slice", followSlice},
        {"Squeeze", followReduction},
        {"Tile", followPerAxis},
        {"Transpose", followTranspose},
        {"Trilu", [](BatchStep &step) { followAlong(step, Dims{-2, -1}); }},
        {"Unsqueeze", followUnsqueeze},
        {"QLinearMatMul", followQuantizedProduct},
        {{microsoftDomain, "DequantizeLinear"}, followQuantization},
        {{microsoftDomain, "GatherBlockQuantized"}, followGather},
        {{microsoftDomain, "MatMulBnb4"}, followQuantizedProduct},
        {{microsoftDomain, "MatMulNBits"}, followQuantizedProduct},
        {{microsoftDomain, "QGemm"}, followQuantizedProduct},
        {{microsoftDomain, "QLinearSoftmax"},
         [](BatchStep &step) {
             followAlong(step, Dims{step.number("axis", -1)}, step.number("opset", 13) < 13);
         }},
        {{microsoftDomain, "QuantizeLinear"}, followQuantization},
    };
    if (const BatchRule *rule = ownRules.find(op))
        return *rule;
    const OperatorFacts &facts = factsOf(op);
    for (const auto &[trait, rule] :
         {std::pair<Trait, BatchRule>{Trait::Elementwise, followElementwise},
          {Trait::PerSample, followLayer},
          {Trait::BatchFirst, followSamples},
          {Trait::AlongAxis, followAxis},
          {Trait::FromAxisOn, followAxis},
          {Trait::Reduces, followReduction},
          {Trait::Recurrent, followRecurrence}}) {
        if (facts.has(trait))
            return rule;
    }
    return facts.has(Trait::MultipliesMatrices) ? followMatrixProduct : nullptr;
}

} // namespace smith
