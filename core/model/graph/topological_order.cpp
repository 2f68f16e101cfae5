#include "core/model/graph/topological_order.h"

#include <queue>

namespace smith {
namespace {

using Edge = std::pair<std::size_t, std::size_t>; // the places of a producer and its reader

// Kahn's algorithm, always taking the first node that is ready.
TopologicalOrder sorted(const std::vector<NodeId> &nodes, std::vector<Edge> edges)
{
    std::ranges::sort(edges);
    std::vector<std::size_t> waitingFor(nodes.size());
    for (const std::size_t reader : edges | std::views::values)
        ++waitingFor[reader];
    std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
    for (std::size_t place = 0; place < nodes.size(); ++place) {
        if (waitingFor[place] == 0)
            ready.push(place);
    }
    TopologicalOrder order{{}, nodes.size()};
    for (std::size_t firstWaiting = 0; order.nodes.size() < nodes.size();) {
        if (ready.empty()) { // only a cycle leaves nothing ready, and its first node goes next
            order.acyclicCount = std::min(order.acyclicCount, order.nodes.size());
            while (waitingFor[firstWaiting] == 0)
                ++firstWaiting;
            waitingFor[firstWaiting] = 0;
            ready.push(firstWaiting);
        }
        const std::size_t place = ready.top();
        ready.pop();
        order.nodes.push_back(nodes[place]);
        for (const auto &[producer, reader] :
             std::ranges::equal_range(edges, place, {}, &Edge::first)) {
            if (waitingFor[reader] == 0)
                continue;
            --waitingFor[reader];
            if (waitingFor[reader] == 0)
                ready.push(reader);
        }
    }
    return order;
}

} // namespace

TopologicalOrder topologicalOrder(const GraphIndex &index, GraphId graph)
{
    std::vector<NodeId> nodes = index.nodes(graph);
    // Positions in the snapshot are the places, unless an editor has added or erased nodes.
    absl::flat_hash_map<NodeId, std::size_t> movedPlaces;
    for (std::size_t place = 0; place < nodes.size(); ++place) {
        if (index.positionOf(nodes[place]) != place)
            movedPlaces.emplace(nodes[place], place);
    }
    std::vector<Edge> edges;
    for (std::size_t place = 0; place < nodes.size(); ++place) {
        for (const ValueId read : index.reads(nodes[place])) {
            const NodeId producer = index.producer(read);
            if (!producer || index.graphOf(read) != graph)
                continue;
            const auto moved = movedPlaces.find(producer);
            edges.emplace_back(
                moved != movedPlaces.end() ? moved->second : index.positionOf(producer), place);
        }
    }
    if (std::ranges::any_of(edges, [](const Edge &edge) { return edge.first >= edge.second; }))
        return sorted(nodes, std::move(edges));
    const std::size_t count = nodes.size();
    return {std::move(nodes), count, true};
}

void Upstream::add(ValueId value)
{
    for (std::vector pending{value}; !pending.empty();) {
        const ValueId next = pending.back();
        pending.pop_back();
        if (!next || m_index.graphOf(next) != m_index.graphOf(value) ||
            std::exchange(m_values[next], true))
            continue;
        if (const NodeId producer = m_index.producer(next);
            producer && !std::exchange(m_nodes[producer], true))
            pending.append_range(m_index.reads(producer));
    }
}

} // namespace smith
