#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/pruning.h"

namespace smith {
Result<Changes> prune(Model &model)
{
    const Pruned pruned = dropUnneeded(model);
    return Changes{
        deedOf(pruned.isEmpty() ? "There is nothing to prune" : "Pruned " + describePruned(pruned),
               !pruned.isEmpty())};
}

Result<Changes> sortNodes(Model &model)
{
    bool isChanged = false;
    for (const GraphPath &path : graphsInsideOut(model)) {
        TRY_ASSIGN(const bool moved, putInOrder(model, path));
        isChanged = isChanged || moved;
    }
    return Changes{deedOf(isChanged ? "Sorted the nodes" : "The nodes are in order", isChanged)};
}

Result<Changes> nameNodes(Model &model)
{
    std::size_t renamed = 0;
    for (const GraphPath &path : graphsInsideOut(model)) {
        const SharedList<Node> old = graphAt(model, path).nodes;
        std::vector<Ref<Node>> nodes = old | std::ranges::to<std::vector>();
        absl::flat_hash_map<std::string_view, int> lastNumbers(
            nodes.size()); // 0 until a node has the name
        for (const Ref<Node> &node : nodes)
            lastNumbers.try_emplace(node->name());
        const std::size_t before = renamed;
        for (Ref<Node> &node : nodes) {
            const std::string_view stem = node->name();
            if (stem.empty() || ++lastNumbers[stem] == 1)
                continue;
            std::string name = std::format("{}_{}", stem, lastNumbers[stem]);
            while (lastNumbers.contains(name))
                name = std::format("{}_{}", stem, ++lastNumbers[stem]);
            node = changedCopy(*node, [&](Node &copy) { copy.mutableProto().set_name(name); });
            lastNumbers[node->name()] = 1;
            ++renamed;
        }
        if (renamed > before)
            changeGraph(model, path,
                        [&](Graph &graph) { graph.nodes = SharedList<Node>(std::move(nodes)); });
    }
    return Changes{deedOf(renamed > 0
                              ? std::format("Made the names of {} unique", counted(renamed, "node"))
                              : "No two nodes share a name",
                          renamed > 0)};
}

} // namespace smith
