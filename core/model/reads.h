// What a node reads, with what its subgraphs capture, and so which nodes depend on which.
#pragma once

#include "core/model/model.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

namespace smith {

/// These refer into the records of a model.
using NameSet = absl::flat_hash_set<std::string_view>;
using Producers = absl::flat_hash_map<std::string_view, std::size_t>;

/// Inputs, weights and the outputs of nodes.
NameSet definedNames(const Graph &graph);
/// Initializers, dense and sparse.
NameSet weightNames(const Graph &graph);
/// The position of the node that makes each value.
Producers producersOf(const Graph &graph);

/// A name may come several times.
void forEachRead(const Node &node, const std::function<void(std::string_view)> &visit);
/// Only what its subgraphs take from outside.
void forEachCapture(const Node &node, const std::function<void(std::string_view)> &visit);
void forEachCapture(const Graph &body, const std::function<void(std::string_view)> &visit);

/// The values that depend on no input: weights, and what nodes make of weights alone. Nodes are
/// taken in the file's order. `isOuterConstant` answers for names that the graph does not define.
NameSet constantNames(const Graph &graph,
                      const std::function<bool(std::string_view)> &isOuterConstant = {});

/// The positions of the nodes in an order that works, as near to the file's as can be. Nodes in or
/// after a cycle are left out. `edges` are pairs of reader and producer.
std::vector<std::size_t> workingOrder(std::size_t nodeCount,
                                      std::span<const std::pair<std::size_t, std::size_t>> edges);
std::vector<std::size_t> workingOrder(const Graph &graph);

} // namespace smith
