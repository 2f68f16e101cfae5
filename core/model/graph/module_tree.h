// A graph's nodes grouped by the modules of the original network.
#pragma once

#include "core/model/graph/graph_index.h"

namespace smith {

struct ModuleTree
{
    struct Module
    {
        std::string name; // "a/b" where a holds nothing but b
        std::size_t parent = 0;
        std::size_t nodeCount = 0; // with those of the modules below
    };

    /// Module 0 is the graph itself. Parents come before their children.
    std::vector<Module> modules;
    std::vector<std::size_t> moduleOfNode; // by position
};

/// The innermost that holds both.
std::size_t commonModule(const ModuleTree &tree, std::size_t a, std::size_t b);

/// A node that names no module joins the one that uses it. A module of one node is no module.
ModuleTree buildModuleTree(const GraphIndex &index, GraphId graph);
ModuleTree buildModuleTree(const Model &model, const GraphPath &graph = {});

} // namespace smith
