// Addresses of graphs and nodes in one snapshot, and walks over all of them. A path holds
// positions, so it is good until an edit inserts or removes something; ids outlive that.
#pragma once

#include "core/model/model.h"

#include <functional>
#include <optional>

namespace smith {

struct SubgraphStep
{
    std::size_t node = 0;
    std::size_t attribute = 0;
    std::size_t graph = 0;

    auto operator<=>(const SubgraphStep &) const = default;
};

struct NodePath;

/// From the main graph or a function's body, down through subgraphs.
struct GraphPath
{
    std::optional<std::size_t> function;
    std::vector<SubgraphStep> steps;

    bool isMain() const { return !function && steps.empty(); }
    bool isFunctionBody() const { return function && steps.empty(); }
    /// The node that holds this subgraph. There must be a step.
    NodePath owner() const;
    GraphPath child(SubgraphStep step) const;

    auto operator<=>(const GraphPath &) const = default;
};

struct NodePath
{
    GraphPath graph;
    std::size_t position = 0;

    auto operator<=>(const NodePath &) const = default;
};

// The results refer into the model, but GCC suspects them of referring into a temporary path.
[[gnu::no_dangling]] const Graph &graphAt(const Model &model, const GraphPath &path);
[[gnu::no_dangling]] const Node &nodeAt(const Model &model, const NodePath &path);

/// Replaces the graph, and the records above it, with copies. This is for derived copies of a model
/// that keep its wiring; an edit goes through a GraphEditor.
void changeGraph(Model &model, const GraphPath &path, const std::function<void(Graph &)> &change);

using GraphVisitor = std::function<void(const GraphPath &, const Graph &)>;
using NodeVisitor = std::function<void(const GraphPath &, std::size_t position, const Node &)>;

/// The graphs that the nodes of `graph` hold directly.
void forEachSubgraph(const GraphPath &path, const Graph &graph, const GraphVisitor &visit);
/// The main graph, then the functions' bodies, each followed by its subgraphs.
void forEachGraph(const Model &model, const GraphVisitor &visit);
/// Each before the graph around it, so that changing one leaves the paths after it good.
std::vector<GraphPath> graphsInsideOut(const Model &model);

/// In the file's order, a node coming just before those of its subgraphs.
void forEachNode(const Model &model, const NodeVisitor &visit);

/// In the file's order; ids that the model lacks are left out. Walks every node.
std::vector<NodePath> locateNodes(const Model &model, std::span<const RecordId> ids);
std::optional<GraphPath> locateGraph(const Model &model, RecordId id);

/// A query that finds the node, for messages: its name, else `at:N` or `out:VALUE`.
std::string nodeLabel(const Model &model, const NodePath &path);
std::string nodeLabel(const Node &node, std::optional<std::size_t> positionInMainGraph);

} // namespace smith
