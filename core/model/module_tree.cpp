#include "core/model/module_tree.h"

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
        const std::string_view scope =
            std::string_view(node->name()).substr(0, node->name().rfind('/') + 1);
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

std::size_t commonModule(const ModuleTree &tree, std::size_t a, std::size_t b)
{
    while (a != b) {
        std::size_t &deeper = a > b ? a : b;
        deeper = tree.modules[deeper].parent;
    }
    return a;
}

void adoptUnscopedNodes(const Graph &graph, ModuleTree &tree)
{
    absl::flat_hash_map<std::string_view, std::size_t> producers; // unscoped ones only
    std::size_t position = 0;
    for (const Ref<Node> &node : graph.nodes) {
        if (tree.modules.size() > 1 && tree.moduleOfNode[position] == unscoped) {
            for (const std::string &output : node->proto().output())
                producers.emplace(output, position);
        }
        ++position;
    }
    // Last to first, so that a node's readers are placed before it is.
    while (position-- > 0) {
        std::size_t &module = tree.moduleOfNode[position];
        module = module == unscoped ? 0 : module;
        if (producers.empty())
            continue;
        for (const std::string &input : graph.nodes[position]->proto().input()) {
            const auto producer = producers.find(input);
            if (input.empty() || producer == producers.end())
                continue;
            std::size_t &theirs = tree.moduleOfNode[producer->second];
            theirs = theirs == unscoped ? module : commonModule(tree, theirs, module);
        }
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

ModuleTree buildModuleTree(const Graph &graph)
{
    ModuleTree tree = namedModules(graph);
    const std::vector<std::size_t> namingCounts = nodeCounts(tree);
    adoptUnscopedNodes(graph, tree);
    return simplified(std::move(tree), namingCounts);
}

} // namespace smith
