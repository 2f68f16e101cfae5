// The one way to change a model, for the window and the command line alike.
#pragma once

#include "core/base/progress.h"
#include "core/edit/change.h"
#include "core/model/model.h"
#include "proto/edits.pb.h"

namespace smith {

using Edit = proto::Edit;

struct Applied
{
    Ref<Model> model; // the same snapshot if the edit changed nothing
    std::vector<Change> changes;
};

/// A new model or an error, never half an edit. Only one that replaces all of a tensor
/// reads large weights, and so takes time.
Result<Applied> apply(const Ref<Model> &model, const Edit &edit, const Progress &progress = {});

} // namespace smith
