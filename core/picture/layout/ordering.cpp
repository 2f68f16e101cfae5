// Crossing reduction: from a depth-first order, a fixed number of barycentre sweeps, each followed
// by swaps of neighbours. The best order seen wins. Pins count, so that inputs arrive in order.
#include "core/picture/layout/rank_graph.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace smith {
namespace {

class RankOrdering
{
public:
    explicit RankOrdering(RankGraph &graph) : m_graph(graph) {}

    void run()
    {
        // Fewer for a huge level, so that the time stays in proportion.
        const int sweeps = m_graph.links.size() > 5000 ? 1 : 12;
        for (const Side start : {Below, Above}) {
            orderDepthFirst(start);
            for (int sweep = 0, stale = 0; stale < 5; ++sweep) {
                stale = keepIfBest() ? 0 : stale + 1;
                if (m_fewest == 0 || sweep == sweeps)
                    break;
                sweepTowards((sweep % 2 == 0) == (start == Below) ? Above : Below, sweep % 4 >= 2);
                swapNeighbours(sweep % 4 >= 2);
            }
            if (m_fewest == 0)
                break;
        }
        m_graph.ranks = m_best;
        std::ranges::for_each(m_graph.ranks, [this](const auto &rank) { number(rank); });
    }

private:
    void number(const std::vector<Index> &rank)
    {
        for (Index position = 0; position < rank.size(); ++position)
            m_graph.vertices[rank[position]].position = position;
    }

    void orderDepthFirst(Side direction)
    {
        std::ranges::for_each(m_graph.ranks, &std::vector<Index>::clear);
        std::vector<bool> isPlaced(m_graph.vertices.size());
        std::vector<Index> stack;
        std::vector<Index> links;
        for (Index root = 0; root < m_graph.vertices.size(); ++root) {
            if (m_graph.vertices[root].links[opposite(direction)].empty())
                stack.push_back(root);
            while (!stack.empty()) {
                const Index vertex = stack.back();
                stack.pop_back();
                if (isPlaced[vertex])
                    continue;
                isPlaced[vertex] = true;
                m_graph.ranks[m_graph.vertices[vertex].rank].push_back(vertex);
                links.assign_range(m_graph.vertices[vertex].links[direction]);
                std::ranges::sort(links, {}, [&](Index link) {
                    return std::pair(m_graph.links[link].ends[opposite(direction)].order, link);
                });
                for (const Index link : links | std::views::reverse)
                    stack.push_back(m_graph.links[link].ends[direction].vertex);
            }
        }
        std::ranges::for_each(m_graph.ranks, [this](const auto &rank) { number(rank); });
    }

    void sweepTowards(Side direction, bool flipsTies)
    {
        const Side fixed = opposite(direction);
        std::vector<std::tuple<double, int, Index>> keyed;
        for (std::size_t step = 1; step < m_graph.ranks.size(); ++step) {
            std::vector<Index> &rank =
                m_graph.ranks[direction == Below ? step : m_graph.ranks.size() - 1 - step];
            keyed.clear();
            for (const Index index : rank) {
                const RankGraph::Vertex &vertex = m_graph.vertices[index];
                double sum = 0;
                for (const Index link : vertex.links[fixed])
                    sum += m_graph.placeOf(link, fixed);
                if (const auto count = static_cast<double>(vertex.links[fixed].size()); count > 0)
                    keyed.emplace_back(sum / count,
                                       static_cast<int>(vertex.position) * (flipsTies ? -1 : 1),
                                       index);
            }
            std::ranges::sort(keyed);
            // A vertex with no link on that side keeps its place.
            auto next = keyed.begin();
            for (Index &index : rank) {
                if (!m_graph.vertices[index].links[fixed].empty())
                    index = std::get<2>(*next++);
            }
            number(rank);
        }
    }

    // How many fewer links would cross if the two changed places.
    int gainOfSwap(const RankGraph::Vertex &left, const RankGraph::Vertex &right,
                   bool &hasCrossing) const
    {
        int gain = 0;
        for (const Side side : {Above, Below}) {
            if (left.links[side].size() * right.links[side].size() > 1024)
                return -1;
            for (const Index a : left.links[side]) {
                for (const Index b : right.links[side]) {
                    const double distance = m_graph.placeOf(a, side) - m_graph.placeOf(b, side);
                    gain += (distance > 0 ? 1 : 0) - (distance < 0 ? 1 : 0);
                    hasCrossing = hasCrossing || distance > 0;
                }
            }
        }
        return gain;
    }

    void swapNeighbours(bool flipsTies)
    {
        bool isImproving = true;
        for (int round = 0; round < 6 && std::exchange(isImproving, false); ++round) {
            for (std::vector<Index> &rank : m_graph.ranks) {
                for (std::size_t at = 1; at < rank.size(); ++at) {
                    RankGraph::Vertex &left = m_graph.vertices[rank[at - 1]];
                    RankGraph::Vertex &right = m_graph.vertices[rank[at]];
                    bool hasCrossing = false;
                    const int gain = gainOfSwap(left, right, hasCrossing);
                    if (gain > 0 || (gain == 0 && hasCrossing && flipsTies)) {
                        std::swap(left.position, right.position);
                        std::swap(rank[at - 1], rank[at]);
                        isImproving = isImproving || gain > 0;
                    }
                }
            }
        }
    }

    // Counts inversions while merge-sorting.
    static std::uint64_t inversions(std::span<double> values, std::vector<double> &scratch)
    {
        if (std::ranges::is_sorted(values))
            return 0;
        const std::span left = values.first(values.size() / 2);
        const std::span right = values.subspan(left.size());
        std::uint64_t count = inversions(left, scratch) + inversions(right, scratch);
        std::size_t passed = 0;
        for (const double value : left) {
            while (passed < right.size() && right[passed] < value)
                ++passed;
            count += passed;
        }
        scratch.clear();
        std::ranges::merge(left, right, std::back_inserter(scratch));
        std::ranges::copy(scratch, values.begin());
        return count;
    }

    bool keepIfBest()
    {
        std::uint64_t crossings = 0;
        std::vector<std::pair<double, double>> ends;
        std::vector<double> lower;
        std::vector<double> scratch;
        for (const std::vector<Index> &rank : m_graph.ranks) {
            ends.clear();
            for (const Index vertex : rank) {
                for (const Index link : m_graph.vertices[vertex].links[Below])
                    ends.emplace_back(m_graph.placeOf(link, Above), m_graph.placeOf(link, Below));
            }
            if (!std::ranges::is_sorted(ends))
                std::ranges::sort(ends);
            lower.assign_range(ends | std::views::values);
            crossings += inversions(lower, scratch);
        }
        if (crossings >= m_fewest)
            return false;
        m_fewest = crossings;
        m_best = m_graph.ranks;
        return true;
    }

    RankGraph &m_graph;
    std::uint64_t m_fewest = UINT64_MAX;
    std::vector<std::vector<Index>> m_best;
};

} // namespace

void orderRanks(RankGraph &graph)
{
    RankOrdering(graph).run();
}

} // namespace smith
