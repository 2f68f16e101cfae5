// What an edit of several steps has to work with.
#pragma once

#include "core/transform/framework/apply.h"

namespace smith {

using GraphChange = std::function<Result<Report>(GraphEditor &, EditContext &)>;

struct EditSteps
{
    const Progress &progress;
    Analyzer analyzer;

    Result<Ref<Analysis>> analysisOf(const Ref<Model> &model) const
    {
        return analyzer(model, progress);
    }
    /// Runs the change on an editor of its own, and commits that.
    Result<Applied> change(const Ref<Model> &model, const GraphChange &change) const;
    /// Each adds one step to `whole`, or leaves it as it is and fails.
    Result<> add(Applied &whole, const Edit &edit) const;
    Result<> add(Applied &whole, const GraphChange &change) const;
};

/// Returns the snapshot itself, unless a caller can override one of its weights: then those are
/// plain inputs, so that inference proves nothing from them.
Ref<Model> withoutDefaults(const Ref<Model> &model);

} // namespace smith
