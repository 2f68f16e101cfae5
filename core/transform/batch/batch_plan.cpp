#include "core/transform/batch/batch_plan.h"

#include "core/base/text.h"
#include "core/model/graph/topological_order.h"
#include "core/model/tensor/constants.h"
#include "core/transform/batch/batch_step.h"

namespace smith {
namespace {

void follow(BatchStep &step)
{
    using Kind = BatchState::Kind;
    const Node &node = step.node;
    bool readsData = false;
    bool readsLost = false;
    bool readsSizes = false;
    bool readsBatchSize = false;
    const ValueIds reads = step.trace.index.reads(step.id);
    for (const ValueId read : reads) {
        const BatchState &state = step.trace.stateOf(read);
        readsData = readsData || state.kind == Kind::Carried;
        readsLost = readsLost || state.kind == Kind::Lost;
        readsSizes = readsSizes || state.kind == Kind::Sizes;
        readsBatchSize = readsBatchSize || (state.kind == Kind::Sizes && state.dependsOnBatch());
    }
    const bool isStandard = node.key().domain.empty();
    const BatchRule shaping = shapingRuleFor(node.key());
    const bool makesData =
        node.is("Range") || (shaping != nullptr &&
                             (step.result().size() > 1 || (!node.is("Reshape") && readsBatchSize)));
    if (isStandard && !readsLost && !node.hasSubgraphs() &&
        (node.is("Shape") || (readsSizes && !readsData && !makesData))) {
        followSizes(step);
    } else if (readsData || readsLost || readsBatchSize) {
        const BatchRule rule =
            !step.trace.index.calledFunction(step.id) && readsData && !readsLost && !readsBatchSize
                ? dataRuleFor(node.key())
                : nullptr;
        if (shaping != nullptr || rule != nullptr)
            (shaping != nullptr ? shaping : rule)(step);
        else
            step.lose();
    }
    for (const ValueId read : reads)
        step.trace.wasRead[read] = true;
}

} // namespace

int batchAxisOf(const GraphIndex &index, ValueId input)
{
    constexpr std::size_t mostValues = 64;
    constexpr std::size_t firstStateSlot = 5;
    // The states of several layers come as one input, and are taken apart first.
    std::vector reached{input};
    for (std::size_t next = 0; next < std::min(reached.size(), mostValues); ++next) {
        for (const NodeSlot use : index.uses(reached[next])) {
            const Node &node = index.node(use.node);
            if (factsOf(node.key()).has(Trait::Recurrent) && use.slot >= firstStateSlot)
                return attributeAs<std::int64_t>(node, "layout").value_or(0) == 0 ? 1 : 0;
            if (use.slot == 0 &&
                (node.is("Slice") || node.is("Split") || node.is("Identity") || node.is("Cast")))
                std::ranges::copy_if(index.outputs(use.node), std::back_inserter(reached),
                                     [](ValueId output) { return static_cast<bool>(output); });
        }
    }
    return 0;
}

BatchPlan planBatchChange(const GraphIndex &index, const Analysis &analysis,
                          const BatchChange &change)
{
    BatchTrace trace(index, analysis, change);
    for (const auto &[input, axis] : change.inputs)
        trace.states[input] = {BatchState::Kind::Carried, static_cast<std::size_t>(axis)};
    for (const NodeId node : topologicalOrder(index, index.mainGraph()).nodes) {
        BatchStep step(trace, node);
        follow(step);
    }
    // Merging the batch into another axis would work, but nobody expects the samples of an output
    // to run into one another.
    for (const ValueId output : index.declaredValues(index.mainGraph(), Role::Output)) {
        if (const BatchState &state = trace.stateOf(output); state.isCarried() && state.mergedBy)
            trace.plan.blockers.emplace_back(
                state.mergedBy, formatted("it leaves the batch no axis of its own in the output {}",
                                          printable(index.name(output))));
    }
    return std::move(trace.plan);
}

} // namespace smith
