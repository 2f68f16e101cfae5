// The names of a classifier's classes, from the files and the metadata in which people keep them.
#pragma once

#include "core/base/system/path_text.h"
#include "core/model/model.h"

namespace smith {

constexpr std::size_t mostClasses = 1U << 20U;

using ClassLabels = std::vector<std::string>;

/// Takes labels one to a line, with or without its number; a table; the `names` of a YAML file; or
/// a list or a dictionary as JSON or Python writes it.
Result<ClassLabels> parseClassLabels(const std::string &text);
Result<ClassLabels> readClassLabels(const Path &path);
/// From metadata such as `labels`, `names` or `id2label`. Empty if there is none.
ClassLabels classLabelsOf(const Model &model);

/// Exactly `count` labels, or none. Only the count tells whether a line such as "#" or
/// "background" is a class, so comments, blank lines and headers are dropped here.
ClassLabels fittedLabels(ClassLabels labels, std::size_t count);

} // namespace smith
