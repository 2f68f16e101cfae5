// Between the nodes of one snapshot and the addresses by which an edit names them.
#pragma once

#include "core/model/paths.h"
#include "core/tensor/tensor_place.h"
#include "proto/edits.pb.h"

namespace smith {

proto::Target targetOf(const Model &model, std::span<const NodePath> nodes);

/// The nodes in the file's order. Fails if one is missing or ambiguous.
Result<std::vector<NodePath>> resolveTarget(const Model &model, const proto::Target &target);

Result<NodePath> resolveOneNode(const Model &model, const proto::Target &target);
/// In another export, `at:N` would quietly mean another node. Such targets become identities.
void pinPositions(const Model &model, google::protobuf::Message &edit);

/// Without an identity.
proto::NodeAddress addressOf(const Model &model, const GraphPath &graph);
Result<GraphPath> resolveGraph(const Model &model, const proto::NodeAddress &address);

proto::TensorAddress addressOf(const Model &model, const TensorPlace &place);
Result<TensorPlace> resolveTensor(const Model &model, const proto::TensorAddress &address);

} // namespace smith
