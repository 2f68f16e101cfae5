// The files that stand beside a recipe.
#pragma once

#include "core/transform/framework/imports.h"

namespace smith {

/// Writes the import as `RECIPE.DIGEST.onnx`, `.pb` or `.npy`, and returns that name. `model` is
/// the one that was edited.
Result<Path> writeAttachment(const Import &import, const Path &recipe, const Storage &model,
                             const Progress &progress);

} // namespace smith
