#include "core/model/graph/readable_values.h"

namespace smith {
namespace {

IdMap<NodeId, bool> nodesAfter(const GraphIndex &index, std::vector<NodeId> pending)
{
    IdMap<NodeId, bool> isAfter;
    while (!pending.empty()) {
        const NodeId node = pending.back();
        pending.pop_back();
        if (!node || std::exchange(isAfter[node], true))
            continue;
        pending.push_back(index.ownerOf(index.graphOf(node)));
        for (const ValueId output : index.outputs(node))
            pending.append_range(index.uses(output) | std::views::transform(&NodeSlot::node));
    }
    return isAfter;
}

// In steps along wires, in either direction, and from 1. A constant leads nowhere.
IdMap<ValueId, std::size_t> distancesFrom(const GraphIndex &index, std::span<const ValueId> start)
{
    IdMap<ValueId, std::size_t> distances;
    IdMap<NodeId, bool> isVisited;
    std::vector<ValueId> queue;
    const auto reach = [&](const auto &values, std::size_t distance) {
        for (const ValueId value : values) {
            if (value && distances[value] == 0) {
                distances[value] = distance;
                queue.push_back(value);
            }
        }
    };
    reach(start, 1);
    for (std::size_t next = 0; next < queue.size();) {
        const ValueId value = queue[next++];
        std::vector around{index.producer(value)};
        if (index.constancy(value) == Constancy::Varying)
            around.append_range(index.uses(value) | std::views::transform(&NodeSlot::node));
        for (const NodeId node : around) {
            if (node && !std::exchange(isVisited[node], true)) {
                reach(index.reads(node), distances[value] + 1);
                reach(index.outputs(node), distances[value] + 1);
            }
        }
    }
    return distances;
}

} // namespace

std::vector<ValueId> readableValues(const GraphIndex &index, GraphId graph,
                                    std::span<const NodeId> readers, std::span<const ValueId> near)
{
    std::vector<NodeId> blocked(std::from_range, readers);
    blocked.push_back(index.ownerOf(graph));
    const IdMap<NodeId, bool> isAfter = nodesAfter(index, std::move(blocked));
    std::vector<ValueId> values;
    for (GraphId scope = graph; scope; scope = index.parentOf(scope)) {
        std::ranges::copy_if(index.values(scope), std::back_inserter(values), [&](ValueId value) {
            return !isAfter[index.producer(value)] &&
                   (scope == graph || index.find(graph, index.name(value)) == value);
        });
    }
    const IdMap<ValueId, std::size_t> distances = distancesFrom(index, near);
    std::ranges::stable_sort(values, {}, [&](ValueId value) {
        return std::tuple(index.constancy(value) != Constancy::Varying, distances[value] == 0,
                          distances[value]);
    });
    return values;
}

} // namespace smith
