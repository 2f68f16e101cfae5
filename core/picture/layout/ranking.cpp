#include "core/picture/layout/ranking.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <utility>

namespace smith {

// Every box starts as early as it can. It then sinks wherever that makes the nets no longer, which
// brings a side calculation down to its reader, and rises again on the same terms, which lets
// parallel branches start level.
std::vector<Index> rankBoxes(const LayoutProblem &problem)
{
    const std::size_t count = problem.boxes.size();
    std::vector<absl::InlinedVector<Index, 4>> inputs(count);
    std::vector<absl::InlinedVector<Index, 4>> outputs(count);
    for (Index net = 0; net < problem.nets.size(); ++net) {
        if (const Index source = problem.nets[net].source.box; source != noIndex)
            outputs[source].push_back(net);
        for (const Pin &sink : problem.nets[net].sinks) {
            if (sink.box != noIndex && (inputs[sink.box].empty() || inputs[sink.box].back() != net))
                inputs[sink.box].push_back(net);
        }
    }
    std::vector<Index> ranks(count, 1);
    const auto earliest = [&](std::size_t box) {
        Index rank = 1;
        for (const Index net : inputs[box]) {
            if (const Index source = problem.nets[net].source.box; source != noIndex)
                rank = std::max(rank, ranks[source] + 1);
        }
        return rank;
    };
    Index boundary = 1;
    for (std::size_t box = 0; box < count; ++box) {
        ranks[box] = earliest(box);
        boundary = std::max(boundary, ranks[box] + 1);
    }
    const auto rankOf = [&](const Pin &pin) {
        return pin.box == noIndex ? boundary : ranks[pin.box];
    };
    std::vector<Index> lastRanks;
    for (const Net &net : problem.nets)
        lastRanks.push_back(rankOf(std::ranges::max(net.sinks, {}, rankOf)));

    for (std::size_t box = count; box-- > 0;) {
        Index latest = outputs[box].empty() ? ranks[box] : boundary;
        for (const Index net : outputs[box])
            latest =
                std::min(latest, rankOf(std::ranges::min(problem.nets[net].sinks, {}, rankOf)) - 1);
        std::size_t added = 0;
        for (const Index net : inputs[box])
            added += latest - std::min(latest, lastRanks[net]);
        if (added > outputs[box].size() * (latest - ranks[box]))
            continue;
        ranks[box] = latest;
        for (const Index net : inputs[box])
            lastRanks[net] = std::max(lastRanks[net], latest);
    }
    for (std::size_t box = 0; box < count; ++box) {
        const auto endsHere = [&](Index net) {
            return lastRanks[net] <= ranks[box] || problem.nets[net].sinks.size() == 1;
        };
        const auto forksHere = [&](const Net &net) {
            return net.source.box != noIndex ||
                   std::ranges::any_of(net.sinks, [&](const Pin &pin) { return rankOf(pin) == 1; });
        };
        const bool isBranch = inputs[box].size() == 1 && outputs[box].size() == 1 &&
                              problem.nets[inputs[box].front()].sinks.size() <= 8 &&
                              forksHere(problem.nets[inputs[box].front()]) &&
                              lastRanks[inputs[box].front()] <= earliest(box) + 4;
        if (isBranch || std::cmp_greater_equal(std::ranges::count_if(inputs[box], endsHere),
                                               outputs[box].size()))
            ranks[box] = earliest(box);
    }
    return ranks;
}

} // namespace smith
