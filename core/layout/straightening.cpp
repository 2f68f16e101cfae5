// Placement aligns one wire with each box. An open group has many fixed pins, so the trunks that
// end at the others are moved in line with them afterwards, wherever there is room.
#include "core/layout/rank_graph.h"

#include <cmath>
#include <optional>

namespace smith {
namespace {

bool hasRoomAt(const RankGraph &graph, Index index, double x)
{
    const RankGraph::Vertex &vertex = graph.vertices[index];
    const std::vector<Index> &rank = graph.ranks[vertex.rank];
    const auto isClearOf = [&](std::size_t position, double sign) {
        const RankGraph::Vertex *other =
            position < rank.size() ? &graph.vertices[rank[position]] : nullptr;
        return other == nullptr || sign * (other->x - x) >= separation(vertex, *other) - 0.01;
    };
    return isClearOf(std::size_t{vertex.position} - 1, -1) &&
           isClearOf(std::size_t{vertex.position} + 1, 1);
}

// Returns whether it moved. `link` joins the trunk, which lies on `side`, to a box.
bool straighten(RankGraph &graph, const RankGraph::Link &link, Side side)
{
    const RankGraph::End &pin = link.ends[opposite(side)];
    const double x = graph.vertices[pin.vertex].x + pin.shift;
    const double before = graph.vertices[link.ends[side].vertex].x;
    if (std::abs(before - x) < 0.01 ||
        graph.vertices[link.ends[side].vertex].links[opposite(side)].size() != 1)
        return false;
    std::vector<Index> trunk;
    for (std::optional<Index> next = link.ends[side].vertex; next;) {
        const RankGraph::Vertex &vertex = graph.vertices[*next];
        if (vertex.width > 0 || std::abs(vertex.x - before) > 0.01)
            break;
        if (!hasRoomAt(graph, trunk.emplace_back(*next), x))
            return false;
        next = vertex.links[side].size() == 1
                   ? std::optional(graph.links[vertex.links[side].front()].ends[side].vertex)
                   : std::nullopt;
    }
    for (const Index vertex : trunk)
        graph.vertices[vertex].x = x;
    return !trunk.empty();
}

} // namespace

void straightenTrunks(RankGraph &graph, const LayoutProblem &problem)
{
    // Several rounds, since one trunk may have to make way for the next.
    for (const Side side : {Below, Above}) {
        bool hasMoved = true;
        for (int round = 0; round < 8 && std::exchange(hasMoved, false); ++round) {
            for (const RankGraph::Link &link : graph.links) {
                const Index box = link.ends[opposite(side)].vertex;
                if (box < problem.boxes.size() &&
                    problem.boxes[box].inputs == LayoutBox::Pins::Fixed)
                    hasMoved = straighten(graph, link, side) || hasMoved;
            }
        }
    }
}

} // namespace smith
