// The places besides inputs, outputs and declarations where ONNX names a value.
#pragma once

#include "core/model/scope.h"

namespace smith {

/// Gives a value's present name for the one that it had.
using Renaming = std::function<std::string(const std::string &)>;

void renameShardedValue(Node &node, std::string_view from, std::string_view to);
void renameInGradient(Node &gradient, const Renaming &renamed);
/// Drops the quantisation annotations of values that are gone, and renames the others.
void updateAnnotations(onnx::GraphProto &graph, const NameSet &gone, const Renaming &renamed);
/// The algorithm shares the main graph's names; the initialization has its own.
Ref<TrainingInfo> withRenamedValues(const TrainingInfo &training, const Renaming &renamed);

/// A copy of a graph or a node in which every mention of a value, at any depth, is renamed.
Ref<Graph> withRenamedValues(const Graph &graph, const Renaming &renamed);
Ref<Node> withRenamedValues(const Node &node, const Renaming &renamed);

/// The scales and zero points that quantisation annotations name, in all graphs.
NameSet annotationParameters(const Model &model);

} // namespace smith
