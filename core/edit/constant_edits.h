// Steps that several kinds of edit take with constants. Each keeps the model's declarations of
// the constant true.
#pragma once

#include "core/model/scope.h"

namespace smith {

/// Whether more than one slot, an output or the training information reads the constant.
bool isSharedConstant(const Model &model, const Definition &definition, std::string_view name);

/// Corrects what `graph` declares of the constant `name`, which now holds `tensor`.
void fitDeclarations(Model &model, const GraphPath &graph, const std::string &name,
                     const Tensor &tensor);

/// Gives an initializer or a Constant node other values, for all that read it.
void replaceConstant(Model &model, const Definition &definition, const std::string &name,
                     const Ref<Tensor> &tensor);

/// Adds a constant that `reader` can see, and returns its name, which starts with `stem`. Where
/// that takes a Constant node, it goes just before the reader, whose position is then updated.
std::string addConstant(Model &model, NodePath &reader, const std::string &stem,
                        const Tensor &tensor);

struct ConstantName
{
    RecordId graph = 0; // that defines it, or one inside that
    std::string name;
};

/// Removes those of the values that are constants and that nothing reads, then the constants that
/// only they were made from. Returns how many went. Paths from before the call go stale.
std::size_t removeUnusedConstants(Model &model, std::span<const ConstantName> candidates);

/// Makes sure that the model, and the function that the graph is in, import the domain.
void importDomain(Model &model, const GraphPath &graph, const std::string &domain);

} // namespace smith
