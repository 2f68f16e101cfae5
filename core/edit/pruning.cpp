#include "core/edit/pruning.h"

#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/operators/operator_schema.h"

namespace smith {
namespace {

NameSet neededNames(const Model &model, const GraphPath &path, const Graph &graph,
                    std::span<const std::string> outputs)
{
    std::multimap<std::string_view, std::string_view> annotations;
    for (const auto &annotation : graph.proto().quantization_annotation()) {
        for (const auto &entry : annotation.quant_parameter_tensor_names())
            annotations.emplace(annotation.tensor_name(), entry.value());
    }
    NameSet needed(graph.nodes.size());
    std::vector<std::string_view> pending;
    const std::function<void(std::string_view)> need = [&](std::string_view name) {
        if (needed.insert(name).second)
            pending.push_back(name);
    };
    std::ranges::for_each(outputs, need);
    // A subgraph's inputs go by position, whatever their defaults.
    for (const Ref<ValueInfo> &input : path.isMain() ? SharedList<ValueInfo>() : graph.inputs)
        need(input->name());
    for (const std::string_view name :
         path.isMain() && !model.trainingInfos.empty() ? definedNames(graph) : NameSet()) {
        if (isUsedInTraining(model, name))
            need(name);
    }

    const Producers producers = producersOf(graph);
    const auto nodes =
        graph.nodes | std::views::transform(&Ref<Node>::get) | std::ranges::to<std::vector>();
    while (!pending.empty()) {
        const std::string_view name = pending.back();
        pending.pop_back();
        if (const auto producer = producers.find(name); producer != producers.end())
            forEachRead(*nodes[producer->second], need);
        for (auto [entry, end] = annotations.equal_range(name); entry != end; ++entry)
            need(entry->second);
    }
    return needed;
}

void pruneGraph(Model &model, const GraphPath &path, Pruned &pruned)
{
    const Graph graph = graphAt(model, path);
    const std::vector<std::string> outputs = outputNames(model, path);
    const NameSet needed = neededNames(model, path, graph, outputs);
    Graph kept = graph;
    NameSet gone;
    const std::size_t nodes = kept.nodes.eraseIf([&](const Node &node, std::size_t) {
        const auto &names = node.proto().output();
        if (std::ranges::any_of(names,
                                [&](const std::string &name) { return needed.contains(name); }))
            return false;
        gone.insert(names.begin(), names.end());
        return true;
    });
    const auto isUnneeded = [&](const auto &weight, std::size_t) {
        if (!needed.contains(weight.name()))
            gone.insert(weight.name());
        return gone.contains(weight.name());
    };
    const std::size_t weights =
        kept.initializers.eraseIf(isUnneeded) + kept.sparseInitializers.eraseIf(isUnneeded);
    if (nodes + weights == 0)
        return;
    pruned.nodes += nodes;
    pruned.weights += weights;
    changeGraph(model, path, [&](Graph &copy) {
        copy.nodes = kept.nodes;
        copy.initializers = kept.initializers;
        copy.sparseInitializers = kept.sparseInitializers;
        copy.inputs.eraseIf(
            [&](const ValueInfo &input, std::size_t) { return gone.contains(input.name()); });
        forgetValues(copy, gone);
    });
}

std::size_t pruneFunctions(Model &model)
{
    // The algorithms of training may call any.
    if (model.functions.empty() || !model.trainingInfos.empty())
        return 0;
    std::multimap<std::optional<std::size_t>, std::size_t> calls;
    forEachNode(model, [&](const GraphPath &graph, std::size_t, const Node &node) {
        if (const auto callee = findCalledFunction(model, node))
            calls.emplace(graph.function, *callee);
    });
    std::set<RecordId> reached;
    for (std::vector<std::optional<std::size_t>> pending{std::nullopt}; !pending.empty();) {
        const auto [first, end] = calls.equal_range(pending.back());
        pending.pop_back();
        for (const auto &[caller, callee] : std::ranges::subrange(first, end)) {
            if (reached.insert(model.functions[callee]->id).second)
                pending.emplace_back(callee);
        }
    }
    return std::erase_if(model.functions, [&](const Ref<Function> &function) {
        return !reached.contains(function->id);
    });
}

} // namespace

Pruned dropUnneeded(Model &model)
{
    Pruned pruned;
    for (const GraphPath &path : graphsInsideOut(model))
        pruneGraph(model, path, pruned);
    pruned.functions = pruneFunctions(model);
    return pruned;
}

std::string describePruned(const Pruned &pruned)
{
    std::vector<std::string> parts;
    for (const auto &[count, noun] : {std::pair{pruned.nodes, "node"},
                                      {pruned.weights, "weight"},
                                      {pruned.functions, "function"}}) {
        if (count > 0)
            parts.push_back(counted(count, noun));
    }
    if (parts.size() < 2)
        return parts.empty() ? "nothing" : parts.front();
    return joined(std::span(parts).first(parts.size() - 1), ", ") + " and " + parts.back();
}

} // namespace smith
