// What a model is made of: its operators, and its weights by module, by type and by size.
#pragma once

#include "core/model/graph/module_tree.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/tensor_place.h"

namespace smith {

/// One bar of a chart.
struct Portion
{
    std::string label;
    double amount = 0;
    std::vector<RecordId> nodes;
    std::optional<TensorPlace> tensor; // if it stands for one
    std::optional<Category> category;  // if it stands for an operator
    std::vector<Portion> others;       // if it stands for all that are left: those
};

/// Largest first, with those past a dozen as one.
using Portions = std::vector<Portion>;

/// Puts the next two dozen in the place of the bar that stands for all that are left.
void openOthers(Portions &portions, std::size_t index);

/// The size of initializers, Constants and tensor attributes, in all graphs and functions. Reads
/// none.
TensorSize totalWeights(const Model &model);

/// By record id, the number of weights that each node is the first to read, in all graphs.
std::vector<double> weightsByNode(const Model &model);

struct Overview
{
    std::size_t nodeCount = 0;
    TensorSize weights;
    Portions operators;
    Portions parametersByModule;
    Portions bytesByModule;
    Portions parametersByType;
    Portions bytesByType;
    Portions largestTensors;
};

/// A weight counts for the module of the first node that reads it.
Overview overviewOf(const Model &model);

/// Sums amounts that are given by position in the main graph. A module that holds much of the total
/// is shown as its parts.
Portions portionsByModule(const Graph &graph, const ModuleTree &modules,
                          std::span<const double> amounts);

} // namespace smith
