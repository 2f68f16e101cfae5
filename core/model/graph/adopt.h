// The one way to copy nodes between models or scopes, as pasting, joining and inlining do.
#pragma once

#include "core/model/graph/graph_editor.h"

namespace smith {

/// From values of the source to values of the editor.
using ValueMap = absl::flat_hash_map<ValueId, ValueId>;

/// Copies nodes of one graph of `source` to `place`, and returns the copies.
///
/// `values` says what they are to read in place of values that they do not make, and gains their
/// outputs. Stored constants that it does not name come along, and so do subgraphs, called
/// functions and imports. The copies get new ids and fresh names; weights stay in their own files.
/// Fails if a read is left open, or if an operator means something else at the editor's opset.
Result<std::vector<NodeId>> adopt(GraphEditor &editor, Place place, const GraphIndex &source,
                                  std::span<const NodeId> nodes, ValueMap &values);

} // namespace smith
