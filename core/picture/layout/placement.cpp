// Placement after Brandes and Köpf. Four times, from each corner, vertices are aligned with a
// median neighbour into vertical blocks, and the blocks are packed; each vertex then takes the mean
// of its two middle results, which keeps the spacing and centres a fork over its branches.
//
// Two departures. Blocks are packed by longest paths in the graph of their constraints, which
// avoids the classes that the paper's erratum is about. And links have priorities, so that a trunk
// and the main path beside it both stay straight, and it is the skip connection that bends.
#include "core/picture/layout/rank_graph.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace smith {
namespace {

constexpr double boxGap = 26;
constexpr double wireToBoxGap = 18;
constexpr double wireGap = 11;

// The vertices of chains that start from nothing, such as a constant's preparation. They must not
// pull the path that they join sideways.
std::vector<bool> sideChains(const RankGraph &graph)
{
    std::vector<bool> isAside(graph.vertices.size());
    for (const std::vector<Index> &rank : graph.ranks | std::views::drop(1)) {
        for (const Index index : rank) {
            const auto &[above, below] = graph.vertices[index].links;
            isAside[index] =
                below.size() == 1 &&
                (above.empty() ||
                 (above.size() == 1 && isAside[graph.links[above.front()].ends[Above].vertex]));
        }
    }
    return isAside;
}

// A link may be made straight if neither of its ends has a better claim, and it crosses no trunk.
std::vector<bool> alignableLinks(const RankGraph &graph)
{
    const std::vector<bool> isAside = sideChains(graph);
    const auto priority = [&](Index index) {
        const RankGraph::Link &link = graph.links[index];
        const bool above = graph.vertices[link.ends[Above].vertex].isTrunk;
        const bool below = graph.vertices[link.ends[Below].vertex].isTrunk;
        if (above && below)
            return 2;
        return link.yields || isAside[link.ends[Above].vertex] ? 0 : 1;
    };
    std::vector<bool> isAlignable(graph.links.size(), true);
    for (const RankGraph::Vertex &vertex : graph.vertices) {
        for (const auto &links : vertex.links) {
            const int best = links.empty() ? 0 : priority(std::ranges::max(links, {}, priority));
            for (const Index link : links)
                isAlignable[link] = isAlignable[link] && priority(link) == best;
        }
    }
    const auto markCrossing = [&](auto &&rank, double sign) {
        double reach = -1e18; // of the trunks passed so far
        for (const Index vertex : rank) {
            for (const Index link : graph.vertices[vertex].links[Above]) {
                const double place = sign * graph.placeOf(link, Above);
                if (priority(link) == 2)
                    reach = std::max(reach, place);
                else if (place < reach)
                    isAlignable[link] = false;
            }
        }
    };
    for (const std::vector<Index> &rank : graph.ranks) {
        markCrossing(rank, 1);
        markCrossing(rank | std::views::reverse, -1);
    }
    return isAlignable;
}

struct Blocks
{
    std::vector<Index> root;
    std::vector<double> shift; // of each vertex from its root
};

// `sign` is 1 to start from the left, and -1 from the right.
Blocks alignVertices(const RankGraph &graph, const std::vector<bool> &isAlignable, Side towards,
                     double sign)
{
    Blocks blocks{std::vector<Index>(graph.vertices.size()),
                  std::vector<double>(graph.vertices.size())};
    std::ranges::iota(blocks.root, 0U);
    std::vector<Index> candidates;
    for (std::size_t step = 0; step < graph.ranks.size(); ++step) {
        const std::vector<Index> &rank =
            graph.ranks[towards == Above ? step : graph.ranks.size() - 1 - step];
        double taken = -1e18;
        for (std::size_t at = 0; at < rank.size(); ++at) {
            const Index vertex = rank[sign > 0 ? at : rank.size() - 1 - at];
            candidates.assign_range(
                graph.vertices[vertex].links[towards] |
                std::views::filter([&](Index link) { return isAlignable[link]; }));
            if (candidates.empty())
                continue;
            for (const std::size_t median : {(candidates.size() - 1) / 2, candidates.size() / 2}) {
                std::ranges::nth_element(
                    candidates, candidates.begin() + static_cast<std::ptrdiff_t>(median), {},
                    [&](Index one) { return std::pair(sign * graph.placeOf(one, towards), one); });
                const RankGraph::Link &link = graph.links[candidates[median]];
                const auto &ends = link.ends;
                const Index other = ends[towards].vertex;
                if (sign * graph.vertices[other].position <= taken)
                    continue;
                taken = sign * graph.vertices[other].position;
                blocks.root[vertex] = blocks.root[other];
                blocks.shift[vertex] =
                    blocks.shift[other] +
                    (link.joinsTwins ? 0 : ends[towards].shift - ends[opposite(towards)].shift);
                break;
            }
        }
    }
    return blocks;
}

std::vector<double> packBlocks(const RankGraph &graph, const Blocks &blocks, double sign)
{
    const std::size_t count = graph.vertices.size();
    std::vector<absl::InlinedVector<std::pair<Index, double>, 1>> followers(count);
    std::vector<Index> waitingFor(count, 0);
    for (const std::vector<Index> &rank : graph.ranks) {
        for (std::size_t at = 1; at < rank.size(); ++at) {
            const Index first = rank[sign > 0 ? at - 1 : at];
            const Index second = rank[sign > 0 ? at : at - 1];
            const double distance = separation(graph.vertices[first], graph.vertices[second]) +
                                    (sign * (blocks.shift[first] - blocks.shift[second]));
            followers[blocks.root[first]].emplace_back(blocks.root[second], distance);
            ++waitingFor[blocks.root[second]];
        }
    }
    std::vector<Index> order;
    std::vector<double> place(count, -1e18);
    for (Index vertex = 0; vertex < count; ++vertex) {
        if (blocks.root[vertex] == vertex && waitingFor[vertex] == 0) {
            order.push_back(vertex);
            place[vertex] = 0;
        }
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const auto &[follower, distance] : followers[order[next]]) {
            place[follower] = std::max(place[follower], place[order[next]] + distance);
            if (--waitingFor[follower] == 0)
                order.push_back(follower);
        }
    }
    // Closes the gaps that packing to one side leaves.
    for (const Index block : order | std::views::reverse) {
        if (!followers[block].empty())
            place[block] =
                std::ranges::min(followers[block] | std::views::transform([&](const auto &next) {
                                     return place[next.first] - next.second;
                                 }));
    }
    std::vector<double> xs(count);
    for (std::size_t vertex = 0; vertex < count; ++vertex)
        xs[vertex] = (sign * place[blocks.root[vertex]]) + blocks.shift[vertex];
    return xs;
}

} // namespace

double separation(const RankGraph::Vertex &a, const RankGraph::Vertex &b)
{
    const double besideWire = a.width > 0 || b.width > 0 ? wireToBoxGap : wireGap;
    return ((a.width + b.width) / 2) + (a.width > 0 && b.width > 0 ? boxGap : besideWire);
}

double placeVertices(RankGraph &graph)
{
    if (graph.vertices.empty())
        return 0;
    const std::vector<bool> isAlignable = alignableLinks(graph);
    std::array<std::vector<double>, 4> results;
    for (std::size_t corner = 0; corner < results.size(); ++corner) {
        const double sign = corner % 2 == 0 ? 1 : -1;
        std::vector<double> &xs = results[corner];
        xs = packBlocks(graph, alignVertices(graph, isAlignable, corner < 2 ? Above : Below, sign),
                        sign);
        // Laid over one another by their centres of mass, which outliers move less than the edges.
        const double centre = std::reduce(xs.begin(), xs.end()) / static_cast<double>(xs.size());
        std::ranges::for_each(xs, [&](double &x) { x -= centre; });
    }
    double left = 1e18;
    double right = -1e18;
    for (std::size_t index = 0; index < graph.vertices.size(); ++index) {
        RankGraph::Vertex &vertex = graph.vertices[index];
        std::array xs{results[0][index], results[1][index], results[2][index], results[3][index]};
        std::ranges::sort(xs);
        vertex.x = (xs[1] + xs[2]) / 2;
        left = std::min(left, vertex.x - (vertex.width / 2));
        right = std::max(right, vertex.x + (vertex.width / 2));
    }
    for (RankGraph::Vertex &vertex : graph.vertices)
        vertex.x -= left;
    return right - left;
}

} // namespace smith
