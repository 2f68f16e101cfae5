#include "core/passes/batch/batch_plan.h"

#include "core/base/text.h"
#include "core/passes/batch/batch_step.h"
#include "core/tensor/constants.h"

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
    std::vector<std::string_view> freeReads;
    forEachRead(node, [&](std::string_view name) {
        const auto found = step.trace.states.find(name);
        if (found == step.trace.states.end())
            return freeReads.push_back(name);
        readsData = readsData || found->second.kind == Kind::Carried;
        readsLost = readsLost || found->second.kind == Kind::Lost;
        readsSizes = readsSizes || found->second.kind == Kind::Sizes;
        readsBatchSize =
            readsBatchSize || (found->second.kind == Kind::Sizes && found->second.dependsOnBatch());
    });
    const bool isStandard = isDefaultDomain(node.proto().domain());
    const BatchRule shaping = isStandard ? shapingRuleFor(node.op()) : nullptr;
    const bool makesData =
        node.is("Range") || (shaping != nullptr &&
                             (step.result().size() > 1 || (!node.is("Reshape") && readsBatchSize)));
    if (isStandard && !readsLost && !node.hasSubgraphs() &&
        (node.is("Shape") || (readsSizes && !readsData && !makesData))) {
        followSizes(step);
    } else if (readsData || readsLost || readsBatchSize) {
        const BatchRule rule = isStandard && readsData && !readsLost && !readsBatchSize
                                   ? dataRuleFor(node.op())
                                   : nullptr;
        if (shaping != nullptr || rule != nullptr)
            (shaping != nullptr ? shaping : rule)(step);

        else
            step.lose();
    }
    step.trace.seenReads.insert(freeReads.begin(), freeReads.end());
}

} // namespace

BatchPlan planBatchChange(const Analysis &analysis, const BatchChange &change)
{
    BatchTrace trace(analysis, change);
    for (const std::string &input : change.inputs)
        trace.states[input] = {BatchState::Kind::Carried};
    const Graph &graph = *analysis.model->graph;
    const bool isInOrder = std::ranges::none_of(analysis.problems, [](const Problem &problem) {
        return problem.kind == "order" || problem.kind == "cycle";
    });
    const auto nodes =
        graph.nodes | std::views::transform(&Ref<Node>::get) | std::ranges::to<std::vector>();
    for (const std::size_t position :
         isInOrder ? std::views::iota(0UZ, nodes.size()) | std::ranges::to<std::vector>()
                   : workingOrder(graph)) {
        BatchStep step(trace, position, *nodes[position]);
        follow(step);
    }
    // It would work, but nobody expects the samples of an output to run into one another.
    for (const Ref<ValueInfo> &output : graph.outputs) {
        const auto state = trace.states.find(output->name());
        if (state != trace.states.end() && state->second.isCarried() && state->second.mergedBy)
            trace.plan.blockers.emplace_back(
                *state->second.mergedBy,
                std::format("it leaves the batch no axis of its own in the output {}",
                            printable(output->name())));
    }
    return std::move(trace.plan);
}

} // namespace smith
