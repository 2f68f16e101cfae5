// Single questions about a value, answered by a scan: where it comes from and who reads it. A
// subgraph sees the values of the graphs around it, and a function sees only its own. For many
// questions, and in any edit, use a GraphIndex.
#pragma once

#include "core/model/paths.h"

#include <absl/container/flat_hash_set.h>

namespace smith {

/// The set refers into the records of a model.
using NameSet = absl::flat_hash_set<std::string_view>;

struct Definition
{
    enum class Kind : std::uint8_t { Input, Initializer, SparseInitializer, Node };

    Kind kind = Kind::Input;
    GraphPath graph;
    std::size_t position = 0; // in the graph's list of that kind, or among a function's inputs

    NodePath node() const { return {graph, position}; }
};

struct Use
{
    GraphPath graph;
    std::optional<std::size_t> node; // none if the value is an output of the graph
    std::size_t slot = 0;
};

/// The positions of the records called `name` in a list of tensors or value infos.
template <class T>
std::vector<std::size_t> positionsNamed(const SharedList<T> &list, std::string_view name)
{
    return list.positionsWith(keyOf(name), [&](const T &record) { return record.name() == name; });
}

/// What `name` means to `reader`, whose position may be anything. An initializer that is also
/// listed as an input counts as an initializer.
std::optional<Definition> findDefinition(const Model &model, const NodePath &reader,
                                         std::string_view name);

/// Finds a name's definition within the reader's own graph.
std::optional<Definition> findLocalDefinition(const Model &model, const NodePath &reader,
                                              std::string_view name);

/// Every use of a value of `graph`, in its subgraphs too, except where they define the name anew.
/// The search may stop once it has `limit` of them.
std::vector<Use> findUses(const Model &model, const GraphPath &graph, std::string_view name,
                          std::size_t limit = SIZE_MAX);

/// Whether the graph, or one inside it, defines, reads or declares the name.
bool occursIn(const Graph &graph, std::string_view name);

/// Adds every name for which `occursIn` holds.
void collectNames(const Graph &graph, NameSet &names);

/// The names in the model's training information, which shares the main graph's values.
NameSet trainingNames(const Model &model);

/// The type that a graph declares for one of its values, or null.
const onnx::TypeProto *declaredType(const Graph &graph, std::string_view name);

} // namespace smith
