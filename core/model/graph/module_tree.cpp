#include "core/model/graph/module_tree.h"

#include "core/model/modules.h"

#include <absl/container/flat_hash_map.h>

namespace smith {
namespace {

constexpr std::size_t unscoped = SIZE_MAX;

ModuleTree namedModules(const Graph &graph)
{
    ModuleTree tree{{{}}, {}};
    absl::flat_hash_map<std::pair<std::size_t, std::string_view>, std::size_t> known;
    std::optional<std::string_view> lastScope;
    for (const Ref<Node> &node : graph.nodes) {
        // Neighbours mostly share their module.
        const std::string_view scope = modulePrefix(*node);
        const bool goesByName = node->proto().metadata_props().empty();
        if (std::exchange(lastScope, goesByName ? std::optional(scope) : std::nullopt) == scope &&
            goesByName) {
            tree.moduleOfNode.push_back(tree.moduleOfNode.back());
            continue;
        }
        std::size_t module = 0;
        for (const std::string_view name : modulePath(*node)) {
            const auto [entry, isNew] = known.try_emplace({module, name}, tree.modules.size());
            if (isNew)
                tree.modules.push_back({std::string(name), module, 0});
            module = entry->second;
        }
        const bool isScoped = module != 0 || node->name().starts_with('/');
        tree.moduleOfNode.push_back(isScoped ? module : unscoped);
    }
    return tree;
}

void adoptUnscopedNodes(const GraphIndex &index, GraphId graph, ModuleTree &tree)
{
    std::vector<std::size_t> &modules = tree.moduleOfNode;
    if (tree.modules.size() == 1 || !std::ranges::contains(modules, unscoped)) {
        std::ranges::replace(modules, unscoped, 0);
        return;
    }
    // Last to first, so that a node's readers are placed before it is.
    for (const NodeId node : index.nodes(graph) | std::views::reverse) {
        std::size_t &module = modules[index.positionOf(node)];
        if (module != unscoped)
            continue;
        for (const ValueId output : index.outputs(node)) {
            for (const NodeSlot use : index.uses(output)) {
                const std::size_t theirs = index.graphOf(use.node) == graph
                                               ? modules[index.positionOf(use.node)]
                                               : unscoped;
                if (theirs != unscoped)
                    module = module == unscoped ? theirs : commonModule(tree, module, theirs);
            }
        }
        module = module == unscoped ? 0 : module;
    }
}

std::vector<std::size_t> nodeCounts(const ModuleTree &tree)
{
    std::vector<std::size_t> counts(tree.modules.size(), 0);
    for (const std::size_t module : tree.moduleOfNode) {
        if (module != unscoped)
            ++counts[module];
    }
    for (std::size_t index = counts.size(); index-- > 1;)
        counts[tree.modules[index].parent] += counts[index];
    return counts;
}

// Drops modules that only one node names, and joins a module to a parent that holds nothing else.
ModuleTree simplified(ModuleTree tree, std::span<const std::size_t> namingCounts)
{
    const std::vector<std::size_t> counts = nodeCounts(tree);
    for (std::size_t index = 0; index < counts.size(); ++index)
        tree.modules[index].nodeCount = counts[index];

    ModuleTree result{{tree.modules.front()}, {}};
    std::vector<std::size_t> newIndex(tree.modules.size(), 0);
    for (std::size_t index = 1; index < tree.modules.size(); ++index) {
        const ModuleTree::Module &module = tree.modules[index];
        const std::size_t parent = newIndex[module.parent];
        newIndex[index] = parent;
        if (namingCounts[index] < 2)
            continue;
        if (module.nodeCount < result.modules[parent].nodeCount) {
            newIndex[index] = result.modules.size();
            result.modules.push_back({module.name, parent, module.nodeCount});
        } else if (parent != 0) {
            result.modules[parent].name += "/" + module.name;
        }
    }
    for (const std::size_t module : tree.moduleOfNode)
        result.moduleOfNode.push_back(newIndex[module]);
    return result;
}

} // namespace

std::size_t commonModule(const ModuleTree &tree, std::size_t a, std::size_t b)
{
    while (a != b) {
        std::size_t &deeper = a > b ? a : b;
        deeper = tree.modules[deeper].parent;
    }
    return a;
}

ModuleTree buildModuleTree(const GraphIndex &index, GraphId graph)
{
    ModuleTree tree = namedModules(index.graph(graph));
    const std::vector<std::size_t> namingCounts = nodeCounts(tree);
    adoptUnscopedNodes(index, graph, tree);
    return simplified(std::move(tree), namingCounts);
}

ModuleTree buildModuleTree(const Model &model, const GraphPath &graph)
{
    const GraphIndex index(model);
    return buildModuleTree(index, index.graphAt(graph));
}

} // namespace smith
