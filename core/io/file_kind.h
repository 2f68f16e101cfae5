// Keeps an output from replacing a file of another kind, as after a slip in a command line.
#pragma once

#include "core/base/system/files.h"

namespace smith {

enum class FileKind : std::uint8_t { Model, Recipe, Figure, Picture, Tensor };

/// Figures and recipes both start with a version, so this comment tells them apart.
constexpr std::string_view figureHeading = "# An Onnxsmith figure";

/// Fails if the path holds a file of another kind, going by its content, or if a model's name
/// promises a format that we do not write.
Result<> checkKind(const Path &destination, FileKind kind);

} // namespace smith
