// The one way to change a model, for the window, the command line and recipes alike.
#pragma once

#include "core/analysis/analysis.h"
#include "core/edit/change.h"
#include "proto/edits.pb.h"

namespace smith {

using Edit = proto::Edit;

struct Applied
{
    Ref<Model> model; // the same snapshot if the edit changed nothing
    std::vector<Change> changes;
};

/// Gives the analysis of a snapshot, perhaps from a cache.
using Analyzer = std::function<Result<Ref<Analysis>>(const Ref<Model> &, const Progress &)>;

/// A new model or an error, never half an edit.
///
/// Parameters, metadata, cells and text apply at once. The other edits belong on a job's thread:
/// they walk the graph, and may need its shapes or the worker. Only replacing all of a tensor reads
/// large weights.
Result<Applied> apply(const Ref<Model> &model, const Edit &edit, const Progress &progress = {},
                      const Analyzer &analyzer = {});

} // namespace smith
