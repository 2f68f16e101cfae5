#include "core/runtime/compare/added_edge_steps.h"

#include "core/model/edge_steps.h"
#include "core/model/graph/graph_index.h"

namespace smith {

AddedEdgeSteps addedEdgeSteps(const ModelDiff &diff)
{
    const GraphIndex before(*diff.before);
    const GraphIndex after(*diff.after);
    const auto isPreprocessed = [](const GraphIndex &index, std::string_view input) {
        const NodeId last = index.producer(
            index.find(index.mainGraph(), formatted("{}{}", input, preprocessedSuffix)));
        return last && index.node(last).name().starts_with(preprocessModule);
    };
    AddedEdgeSteps steps;
    for (const std::string_view input : diff.inputs | std::views::values) {
        if (isPreprocessed(after, input) && !isPreprocessed(before, input))
            steps.preprocessedInputs.insert(input);
    }
    for (const auto &[old, now] : diff.outputs) {
        const ValueId inner = old != now ? after.find(after.mainGraph(), old) : ValueId();
        const bool isPostprocessed = std::ranges::any_of(after.uses(inner), [&](NodeSlot use) {
            return after.node(use.node).name().starts_with(postprocessModule);
        });
        steps.outputs.emplace_back(old, isPostprocessed ? old : now);
        if (isPostprocessed && !now.empty())
            steps.outputs.emplace_back("", now);
    }
    return steps;
}

} // namespace smith
