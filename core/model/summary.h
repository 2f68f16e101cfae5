// The facts about a whole model that `info` and the inspector both show.
#pragma once

#include "core/model/model.h"

namespace smith {

/// The main graph's nodes with those of its subgraphs, but not of function bodies.
std::size_t countNodes(const Model &model);

/// The inputs that a run has to give: those that are not initializers too.
std::vector<Ref<ValueInfo>> realInputs(const Graph &graph);

/// The other inputs: those that have a default.
std::vector<Ref<ValueInfo>> weightInputs(const Graph &graph);
/// Joins the names with commas, and cuts them after `limit` bytes.
std::string listNames(std::span<const Ref<ValueInfo>> infos, std::size_t limit);

/// "pytorch 2.1", or empty.
std::string describeProducer(const Model &model);

/// Names and values, in reading order: producer, versions, opsets, counts. None is empty.
std::vector<std::pair<std::string, std::string>> modelFacts(const Model &model);

} // namespace smith
