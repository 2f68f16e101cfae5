#include "core/runtime/compare/picks.h"

#include "core/model/operators/picking.h"
#include "core/runtime/piecewise_run.h"

namespace smith {

Result<bool> differOnlyByPicks(const Ref<Model> &before, const Ref<Model> &after,
                               const NamedValues &inputs, std::span<const std::string> values,
                               bool optimizes, const Progress &progress)
{
    const GraphIndex olds(*before);
    const GraphIndex news(*after);
    std::vector<std::string_view> picked;
    std::vector<std::string_view> oldNames;
    std::vector<std::string_view> newNames;
    for (const NodeId now : news.nodes(news.mainGraph())) {
        const Node &node = news.node(now);
        const NodeId old = olds.producer(olds.find(olds.mainGraph(), node.firstOutput()));
        if (!picksOrRounds(node) || !old || olds.node(old).id != node.id ||
            !olds.node(old).is(node.key()) || olds.node(old).attributes != node.attributes ||
            olds.outputs(old).size() != news.outputs(now).size())
            continue;
        for (const auto &[was, is] : std::views::zip(olds.inputs(old), news.inputs(now))) {
            if (olds.producer(was) && news.producer(is)) {
                oldNames.push_back(olds.name(was));
                newNames.push_back(news.name(is));
            }
        }
        for (const ValueId output : news.outputs(now)) {
            if (output && olds.find(olds.mainGraph(), news.name(output)))
                picked.push_back(news.name(output));
        }
    }
    if (picked.empty())
        return false;
    for (const std::string &name : values) {
        oldNames.emplace_back(name);
        newNames.emplace_back(name);
    }
    const std::size_t compared = oldNames.size();
    oldNames.append_range(picked);
    const RunOutcome old = runWithSubstitutes({before, inputs}, {}, oldNames, progress)
                               .value_or(RunOutcome{RunFailure()});
    if (old.failure)
        return progress.advance(0, 0).transform([] { return false; });
    const NamedValues picks(std::from_range, old.values | std::views::drop(compared));
    const RunOutcome now = runWithSubstitutes({after, inputs}, picks, newNames, progress, optimizes)
                               .value_or(RunOutcome{RunFailure()});
    TRY(progress.advance(0, 0));
    TRY_ASSIGN(ComparedRun run, compareRuns(old, now, roundingOfWhole(news)));
    std::erase_if(run.values, [&](const ComparedValue &value) {
        return std::ranges::contains(picked, value.name);
    });
    return !now.failure && run.firstDifference() == nullptr;
}

} // namespace smith
