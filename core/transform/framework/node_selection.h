// Between the nodes of one snapshot and the addresses by which an edit names them.
#pragma once

#include "core/model/graph/graph_index.h"
#include "core/model/paths.h"
#include "core/model/tensor/tensor_place.h"
#include "core/transform/framework/addresses.pb.h"
#include "core/transform/framework/edit.h"

namespace smith {

proto::NodeSelection selectionOf(const Model &model, std::span<const NodePath> nodes);

/// The nodes in the file's order. Fails if one is missing or ambiguous.
Result<std::vector<NodeId>> resolveNodes(const GraphIndex &index,
                                         const proto::NodeSelection &target);
Result<NodeId> resolveOneNode(const GraphIndex &index, const proto::NodeSelection &target);

/// Nothing stands for all nodes.
using ChosenNodes = std::optional<absl::flat_hash_set<NodeId>>;

/// The nodes of an edit's optional `select`, with those in their subgraphs.
Result<ChosenNodes> chosenBy(const GraphIndex &index, const auto &edit)
{
    if (!edit.has_select())
        return std::nullopt;
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(index, edit.select()));
    ChosenNodes chosen(std::in_place, nodes.begin(), nodes.end());
    for (const NodeId node : nodes) {
        for (const NodeId inner : index.nodesWithin(node))
            chosen->insert(inner);
    }
    return chosen;
}

/// Turns the targets of one edit that go by `at:N` into identities.
void pinPositions(const Model &model, Edit &edit);

/// The address of a graph has no node identity.
proto::NodeAddress addressOf(const Model &model, const GraphPath &graph);
Result<GraphId> resolveGraph(const GraphIndex &index, const proto::NodeAddress &address);

proto::TensorAddress addressOf(const Model &model, const TensorPlace &place);
Result<TensorPlace> resolveTensor(const GraphIndex &index, const proto::TensorAddress &address);

} // namespace smith
