#include "core/model/paths.h"

#include "core/base/text.h"

#include <unordered_set>

namespace smith {
namespace {

void changeBelow(Graph &graph, std::span<const SubgraphStep> steps,
                 const std::function<void(Graph &)> &change)
{
    if (steps.empty()) {
        change(graph);
        return;
    }
    const SubgraphStep step = steps.front();
    auto node = std::make_shared<Node>(*graph.nodes[step.node]);
    auto attribute = std::make_shared<Attribute>(*node->attributes[step.attribute]);
    auto subgraph = std::make_shared<Graph>(*attribute->subgraph(step.graph));
    changeBelow(*subgraph, steps.subspan(1), change);
    attribute->subgraph(step.graph) = std::move(subgraph);
    node->attributes[step.attribute] = std::move(attribute);
    graph.nodes.replace(step.node, std::move(node));
}

void forEachRoot(const Model &model, const GraphVisitor &visit)
{
    visit({}, *model.graph);
    for (std::size_t index = 0; index < model.functions.size(); ++index)
        visit({.function = index, .steps = {}}, model.functions[index]->body);
}

void forEachGraphOf(const GraphPath &path, std::size_t position, const Node &node,
                    const GraphVisitor &visit)
{
    for (std::size_t index = 0; index < node.attributes.size(); ++index) {
        const Attribute &attribute = *node.attributes[index];
        for (std::size_t graph = 0; graph < attribute.subgraphCount(); ++graph)
            visit(path.child({position, index, graph}), *attribute.subgraph(graph));
    }
}

} // namespace

NodePath GraphPath::owner() const
{
    return {{function, {steps.begin(), steps.end() - 1}}, steps.back().node};
}

GraphPath GraphPath::child(SubgraphStep step) const
{
    GraphPath path = *this;
    path.steps.push_back(step);
    return path;
}

const Graph &graphAt(const Model &model, const GraphPath &path)
{
    const Graph *graph = path.function ? &model.functions[*path.function]->body : model.graph.get();
    for (const SubgraphStep &step : path.steps)
        graph = graph->nodes[step.node]->attributes[step.attribute]->subgraph(step.graph).get();
    return *graph;
}

const Node &nodeAt(const Model &model, const NodePath &path)
{
    return *graphAt(model, path.graph).nodes[path.position];
}

void changeGraph(Model &model, const GraphPath &path, const std::function<void(Graph &)> &change)
{
    if (path.function) {
        Ref<Function> &function = model.functions[*path.function];
        function = changedCopy(*function,
                               [&](Function &copy) { changeBelow(copy.body, path.steps, change); });
    } else {
        model.graph =
            changedCopy(*model.graph, [&](Graph &copy) { changeBelow(copy, path.steps, change); });
    }
}

void forEachSubgraph(const GraphPath &path, const Graph &graph, const GraphVisitor &visit)
{
    for (const std::size_t position :
         graph.nodes.positionsWith(Node::subgraphKey, std::mem_fn(&Node::hasSubgraphs)))
        forEachGraphOf(path, position, *graph.nodes[position], visit);
}

void forEachGraph(const Model &model, const GraphVisitor &visit)
{
    const GraphVisitor descend = [&](const GraphPath &path, const Graph &graph) {
        visit(path, graph);
        forEachSubgraph(path, graph, descend);
    };
    forEachRoot(model, descend);
}

std::vector<GraphPath> graphsInsideOut(const Model &model)
{
    std::vector<GraphPath> paths;
    forEachGraph(model, [&](const GraphPath &path, const Graph &) { paths.push_back(path); });
    std::ranges::reverse(paths);
    return paths;
}

void forEachNode(const Model &model, const NodeVisitor &visit)
{
    const GraphVisitor descend = [&](const GraphPath &path, const Graph &graph) {
        std::size_t position = 0;
        for (const Ref<Node> &node : graph.nodes) {
            visit(path, position, *node);
            forEachGraphOf(path, position++, *node, descend);
        }
    };
    forEachRoot(model, descend);
}

std::vector<NodePath> locateNodes(const Model &model, std::span<const RecordId> ids)
{
    const std::unordered_set<RecordId> wanted(ids.begin(), ids.end());
    std::vector<NodePath> paths;
    if (wanted.empty())
        return paths;
    forEachNode(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        if (wanted.contains(node.id))
            paths.push_back({graph, position});
    });
    return paths;
}

std::optional<GraphPath> locateGraph(const Model &model, RecordId id)
{
    std::optional<GraphPath> found;
    forEachGraph(model, [&](const GraphPath &path, const Graph &graph) {
        if (graph.id == id)
            found = path;
    });
    return found;
}

std::string nodeLabel(const Model &model, const NodePath &path)
{
    return nodeLabel(nodeAt(model, path),
                     path.graph.isMain() ? std::optional(path.position) : std::nullopt);
}

std::string nodeLabel(const Node &node, std::optional<std::size_t> positionInMainGraph)
{
    if (!node.name().empty())
        return printable(node.name());
    if (positionInMainGraph)
        return formatted("at:{}", *positionInMainGraph);
    return "out:" + printable(node.firstOutput());
}

} // namespace smith
