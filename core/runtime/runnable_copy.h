// The model as the runtime gets it.
#pragma once

#include "core/model/model.h"

namespace smith {

/// Nodes are named by this tag and their id, which leads back to it from an error or a profile.
constexpr std::string_view nodeTag = "node#";

/// The location by which weights name the model's own file.
constexpr std::string_view sourceLocation = "source";

struct RunnableCopy
{
    Ref<Model> model;
    bool refersToSource = false;
};

/// Data files go by their whole paths, and nodes without a name get a tag, or all nodes do.
Result<RunnableCopy> runnableCopy(const Ref<Model> &model, bool tagsAllNodes);

/// Fails if another program has changed the model's file or a data file, so that the results may
/// rest on other weights.
Result<> verifyFiles(const Model &model);

} // namespace smith
