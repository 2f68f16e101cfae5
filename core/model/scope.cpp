#include "core/model/scope.h"

namespace smith {
namespace {

bool produces(const Node &node, std::string_view name)
{
    return std::ranges::contains(node.proto().output(), name);
}

bool reads(const Node &node, std::string_view name)
{
    return std::ranges::contains(node.proto().input(), name);
}

std::optional<std::size_t> findProducer(const Graph &graph, std::size_t near, std::string_view name)
{
    // Most values are read just after they are made, which spares the scan.
    constexpr std::size_t reach = 8;
    near = std::min(near, graph.nodes.size());
    for (std::size_t position = near; position > 0 && position + reach > near; --position) {
        if (produces(*graph.nodes[position - 1], name))
            return position - 1;
    }
    const auto found = graph.nodes.positionsWith(
        keyOf(name), [&](const Node &node) { return produces(node, name); }, 1);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

void collectUses(const Model &model, const GraphPath &path, const Graph &graph,
                 std::string_view name, std::size_t limit, std::vector<Use> &uses)
{
    for (const std::size_t position : graph.nodes.positionsWith(
             keyOf(name), [&](const Node &node) { return reads(node, name); }, limit)) {
        const Node &node = *graph.nodes[position];
        for (std::size_t slot = 0; slot < node.inputCount(); ++slot) {
            if (node.input(slot) == name)
                uses.push_back({path, position, slot});
        }
    }
    for (const std::size_t slot : positionsNamed(graph.outputs, name))
        uses.push_back({path, std::nullopt, slot});
    forEachSubgraph(path, graph, [&](const GraphPath &innerPath, const Graph &inner) {
        if (uses.size() < limit && !findLocalDefinition(model, {innerPath, 0}, name))
            collectUses(model, innerPath, inner, name, limit, uses);
    });
}

} // namespace

std::optional<Definition> findLocalDefinition(const Model &model, const NodePath &reader,
                                              std::string_view name)
{
    using Kind = Definition::Kind;
    const GraphPath &path = reader.graph;
    const Graph &graph = graphAt(model, path);
    if (const auto found = positionsNamed(graph.initializers, name); !found.empty())
        return Definition{Kind::Initializer, path, found.back()};
    if (const auto found = positionsNamed(graph.sparseInitializers, name); !found.empty())
        return Definition{Kind::SparseInitializer, path, found.back()};
    if (const auto found = positionsNamed(graph.inputs, name); !found.empty())
        return Definition{Kind::Input, path, found.front()};
    if (path.function && path.steps.empty()) {
        const auto &inputs = model.functions[*path.function]->proto().input();
        if (const auto at = std::ranges::find(inputs, name); at != inputs.end())
            return Definition{Kind::Input, path, static_cast<std::size_t>(at - inputs.begin())};
    }
    if (const auto position = findProducer(graph, reader.position, name))
        return Definition{Kind::Node, path, *position};
    return std::nullopt;
}

bool occursIn(const Graph &graph, std::string_view name)
{
    const auto mentions = [&](const Node &node) {
        return reads(node, name) || produces(node, name);
    };
    const auto listedIn = [&](const auto &...lists) {
        return (... || !positionsNamed(lists, name).empty());
    };
    bool found = listedIn(graph.initializers, graph.sparseInitializers, graph.inputs, graph.outputs,
                          graph.valueInfos) ||
                 !graph.nodes.positionsWith(keyOf(name), mentions, 1).empty();
    forEachSubgraph({}, graph, [&](const GraphPath &, const Graph &inner) {
        found = found || occursIn(inner, name);
    });
    return found;
}

std::optional<Definition> findDefinition(const Model &model, const NodePath &reader,
                                         std::string_view name)
{
    if (name.empty())
        return std::nullopt;
    if (auto local = findLocalDefinition(model, reader, name))
        return local;
    if (reader.graph.steps.empty())
        return std::nullopt;
    return findDefinition(model, reader.graph.owner(), name);
}

std::vector<Use> findUses(const Model &model, const GraphPath &graph, std::string_view name,
                          std::size_t limit)
{
    std::vector<Use> uses;
    if (name.empty())
        return uses;
    collectUses(model, graph, graphAt(model, graph), name, limit, uses);
    if (graph.function && graph.steps.empty()) {
        const auto &outputs = model.functions[*graph.function]->proto().output();
        for (int slot = 0; slot < outputs.size(); ++slot) {
            if (outputs[slot] == name)
                uses.push_back({graph, std::nullopt, static_cast<std::size_t>(slot)});
        }
    }
    return uses;
}

void collectNames(const Graph &graph, NameSet &names)
{
    graph.childFields([&]<class T>(int, const SharedList<T> &list) {
        for (const Ref<T> &record : list) {
            if constexpr (std::is_same_v<T, Node>) {
                names.insert(record->proto().input().begin(), record->proto().input().end());
                names.insert(record->proto().output().begin(), record->proto().output().end());
                record->forEachSubgraph(
                    [&](const Ref<Graph> &inner) { collectNames(*inner, names); });
            } else {
                names.insert(record->name());
            }
        }
    });
}

NameSet trainingNames(const Model &model)
{
    NameSet names;
    for (const Ref<TrainingInfo> &training : model.trainingInfos) {
        if (training->algorithm)
            collectNames(*training->algorithm, names);
        for (const auto *bindings :
             {&training->proto().initialization_binding(), &training->proto().update_binding()}) {
            for (const onnx::StringStringEntryProto &binding : *bindings)
                names.insert({binding.key(), binding.value()});
        }
    }
    return names;
}

const onnx::TypeProto *declaredType(const Graph &graph, std::string_view name)
{
    for (const auto *list : {&graph.inputs, &graph.outputs, &graph.valueInfos}) {
        for (const std::size_t position : positionsNamed(*list, name)) {
            if (const onnx::ValueInfoProto &info = (*list)[position]->proto(); info.has_type())
                return &info.type();
        }
    }
    return nullptr;
}

} // namespace smith
