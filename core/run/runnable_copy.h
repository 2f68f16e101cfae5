// The model as the runtime gets it.
#pragma once

#include "core/model/model.h"

namespace smith {

/// With this before its id, a node's name leads back to it from an error or a profile.
constexpr std::string_view nodeTag = "node#";

/// Data files go by their whole paths, and nodes without a name get a tag, or all nodes do.
Result<Ref<Model>> runnableCopy(const Ref<Model> &model, bool tagsAllNodes);

/// Fails if another program has changed one, so that the results may rest on other weights.
Result<> verifyDataFiles(const Model &model);

} // namespace smith
