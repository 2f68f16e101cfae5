#include "core/picture/layout/rank_graph.h"

#include <algorithm>

namespace smith {

RankGraph makeRankGraph(const LayoutProblem &problem, const std::vector<Index> &ranks)
{
    RankGraph graph;
    const Index lastRank = ranks.empty() ? 1 : std::ranges::max(ranks) + 1;
    graph.ranks.resize(lastRank + 1);
    graph.vertices.reserve(problem.boxes.size() + 8);
    graph.links.reserve(
        std::ranges::fold_left(problem.nets, std::size_t{8}, [](std::size_t sum, const Net &net) {
            return sum + net.sinks.size();
        }));
    const auto addVertex = [&](Index rank, double width, bool isTrunk) {
        graph.vertices.emplace_back(rank, width, isTrunk);
        return static_cast<Index>(graph.vertices.size() - 1);
    };
    for (std::size_t box = 0; box < problem.boxes.size(); ++box)
        addVertex(ranks[box], problem.boxes[box].outerWidth(), false);

    const auto endAt = [&](const Pin &pin, LayoutBox::Pins LayoutBox::*side,
                           Index boundaryRank) -> RankGraph::End {
        if (pin.box == noIndex)
            return {addVertex(boundaryRank, 0, false)};
        const LayoutBox &box = problem.boxes[pin.box];
        if (box.*side == LayoutBox::Pins::Fixed)
            return {pin.box, 0.9 * pin.offset / box.width, pin.offset};
        // Any rising function that stays within the range will do.
        return {pin.box,
                box.*side == LayoutBox::Pins::Ordered ? (0.8 * pin.offset / (pin.offset + 1)) - 0.3
                                                      : 0,
                box.centreInMargins()};
    };
    std::vector<Index> netCounts(problem.boxes.size());
    for (const Net &net : problem.nets) {
        if (net.source.box != noIndex)
            ++netCounts[net.source.box];
    }
    const auto forks = [&](const Net &net) {
        return net.sinks.size() > 1 || (net.source.box != noIndex && netCounts[net.source.box] > 1);
    };
    for (Index index = 0; index < problem.nets.size(); ++index) {
        const Net &net = problem.nets[index];
        const auto addLink = [&](const RankGraph::End &upper, const RankGraph::End &lower) {
            graph.vertices[upper.vertex].links[Below].push_back(
                static_cast<Index>(graph.links.size()));
            graph.vertices[lower.vertex].links[Above].push_back(
                static_cast<Index>(graph.links.size()));
            const bool joinsTwins = std::max(upper.vertex, lower.vertex) < problem.boxes.size() &&
                                    problem.boxes[upper.vertex] == problem.boxes[lower.vertex];
            // A trunk can be moved in line with an open group later, and a box cannot.
            const auto isOpenGroup = [&](Index vertex) {
                return vertex < problem.boxes.size() &&
                       problem.boxes[vertex].inputs == LayoutBox::Pins::Fixed;
            };
            const bool endsTrunk =
                graph.vertices[upper.vertex].isTrunk != graph.vertices[lower.vertex].isTrunk;
            const bool yields =
                net.isMinor || (endsTrunk && (forks(net) || isOpenGroup(upper.vertex) ||
                                              isOpenGroup(lower.vertex)));
            graph.links.push_back({{upper, lower}, index, yields, joinsTwins});
        };
        std::vector trunk{endAt(net.source, &LayoutBox::outputs, 0)};
        const Index first = graph.vertices[trunk.front().vertex].rank;
        for (const Pin &pin : net.sinks) {
            const RankGraph::End sink = endAt(pin, &LayoutBox::inputs, lastRank);
            const Index span = graph.vertices[sink.vertex].rank - first;
            while (trunk.size() < span) {
                const RankGraph::End next{
                    addVertex(first + static_cast<Index>(trunk.size()), 0, true)};
                addLink(trunk.back(), next);
                trunk.push_back(next);
            }
            addLink(trunk[span - 1], sink);
        }
    }
    return graph;
}

} // namespace smith
