// Gives values other names, and readers other values, by ONNX's scopes.
#pragma once

#include "core/model/paths.h"

#include <absl/container/flat_hash_map.h>

namespace smith {

using NameMap = absl::flat_hash_map<std::string, std::string>;

/// Makes the graph's nodes, and their subgraphs, read other values. Its outputs stay. Fails where a
/// subgraph has a value of its own by a new name.
Result<> redirectReads(Graph &graph, const NameMap &sources);

/// Renames one of the graph's values wherever the name occurs. The new name must be free.
void renameEverywhere(Model &model, const GraphPath &graph, const std::string &from,
                      const std::string &to);

/// At any depth. An outer value of that name would be hidden there.
bool isDefinedInSubgraphs(const Graph &graph, std::string_view name);

} // namespace smith
