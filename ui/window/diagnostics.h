// What a bug report can say: the versions, the machine, and what the program did last. None of it
// is a name or a value of a model, or a path.
#pragma once

#include "core/base/system/path_text.h"

#include <QString>

namespace smith {

/// From now on the program's own entries go to this file, so that they outlive a crash. An empty
/// path ends that.
void keepLogIn(const Path &file);

QString diagnosticsText();

} // namespace smith
