// Between the nodes of one snapshot and the addresses by which an edit names them.
#pragma once

#include "core/model/paths.h"
#include "proto/edits.pb.h"

namespace smith {

proto::Target targetOf(const Model &model, std::span<const NodePath> nodes);

/// The nodes in the file's order. Fails if one is missing or ambiguous.
Result<std::vector<NodePath>> resolveTarget(const Model &model, const proto::Target &target);

} // namespace smith
