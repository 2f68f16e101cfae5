// Asks how another model is to come after this one.
#pragma once

#include "ui/editing/edit_request.h"

class QWidget;

namespace smith {

/// Reads the file first. If `openInstead` is given, that is on offer too.
void joinFile(const Path &path, Document &document, QWidget *parent,
              const std::function<void()> &openInstead = {});

} // namespace smith
