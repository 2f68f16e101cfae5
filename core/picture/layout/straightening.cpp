// Placement takes the mean of four results, which leaves some paths with a needless jog, and it
// aligns only one wire with each box. These passes mend both, and never bend a straight link.
#include "core/picture/layout/rank_graph.h"

#include <cmath>
#include <optional>
#include <ranges>
#include <span>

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

// How far the lower end lies to the right of the upper one.
double jogOf(const RankGraph &graph, Index index)
{
    const auto &[upper, lower] = graph.links[index].ends;
    return graph.vertices[lower.vertex].x + lower.shift - graph.vertices[upper.vertex].x -
           upper.shift;
}

bool isPlumb(const RankGraph &graph, Index link)
{
    const RankGraph::Link &one = graph.links[link];
    return std::abs(jogOf(graph, link)) < 0.01 ||
           (one.joinsTwins && std::abs(graph.vertices[one.ends[Above].vertex].x -
                                       graph.vertices[one.ends[Below].vertex].x) < 0.01);
}

// Not one of a fork's or a join's equal branches, which look best symmetric.
bool isMainPath(const RankGraph &graph, Index index)
{
    const RankGraph::Link &link = graph.links[index];
    return !link.yields && !link.joinsTwins &&
           std::ranges::all_of(std::array{Above, Below}, [&](Side side) {
               return std::ranges::all_of(
                   graph.vertices[link.ends[side].vertex].links[opposite(side)],
                   [&](Index other) { return other == index || graph.links[other].yields; });
           });
}

// Moves a vertex with all that straight links tie to it, if they are few and have room.
bool moveColumn(RankGraph &graph, Index start, Index anchor, double distance, double width)
{
    absl::InlinedVector<Index, 16> column{start};
    for (std::size_t next = 0; next < column.size(); ++next) {
        const RankGraph::Vertex &vertex = graph.vertices[column[next]];
        const double x = vertex.x + distance;
        if (column.size() > 16 || column[next] == anchor || x < vertex.width / 2 ||
            x > width - (vertex.width / 2) || !hasRoomAt(graph, column[next], x))
            return false;
        for (const Side side : {Above, Below}) {
            for (const Index link : vertex.links[side]) {
                if (const Index other = graph.links[link].ends[side].vertex;
                    isPlumb(graph, link) && !std::ranges::contains(column, other))
                    column.push_back(other);
            }
        }
    }
    for (const Index vertex : column)
        graph.vertices[vertex].x += distance;
    return true;
}

// Where no link between two ranks is straight, all that follows can slide sideways.
void slideTails(RankGraph &graph, double width)
{
    std::vector<std::pair<double, double>> extents(graph.ranks.size() + 1, {width, 0});
    for (std::size_t rank = graph.ranks.size(); rank-- > 0;) {
        extents[rank] = extents[rank + 1];
        for (const Index index : graph.ranks[rank]) {
            const RankGraph::Vertex &vertex = graph.vertices[index];
            extents[rank] = {std::min(extents[rank].first, vertex.x - (vertex.width / 2)),
                             std::max(extents[rank].second, vertex.x + (vertex.width / 2))};
        }
    }
    double slide = 0;
    for (std::size_t rank = 1; rank < graph.ranks.size(); ++rank) {
        const auto move = [&](double distance) {
            for (const Index vertex : graph.ranks[rank])
                graph.vertices[vertex].x += distance;
        };
        move(slide);
        auto links = graph.ranks[rank] | std::views::transform([&](Index vertex) {
                         return std::span<const Index>(graph.vertices[vertex].links[Above]);
                     }) |
                     std::views::join;
        const auto leads = [&](Index link) { return !graph.links[link].yields; };
        if (std::ranges::count_if(links, leads) != 1 ||
            std::ranges::any_of(links, [&](Index link) { return isPlumb(graph, link); }))
            continue;
        const double distance = -jogOf(graph, *std::ranges::find_if(links, leads));
        if (extents[rank].first + slide + distance >= 0 &&
            extents[rank].second + slide + distance <= width) {
            move(distance);
            slide += distance;
        }
    }
}

} // namespace

void straightenPaths(RankGraph &graph, double width)
{
    slideTails(graph, width);
    for (Index link = 0; link < graph.links.size(); ++link) {
        const auto &[upper, lower] = graph.links[link].ends;
        if (!isPlumb(graph, link) && isMainPath(graph, link) &&
            !moveColumn(graph, upper.vertex, lower.vertex, jogOf(graph, link), width))
            moveColumn(graph, lower.vertex, upper.vertex, -jogOf(graph, link), width);
    }
}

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
