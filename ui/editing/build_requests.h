// The dialogs that put something before a model or after it.
#pragma once

#include "core/transform/catalog/catalog.h"
#include "ui/editing/edit_dialog.h"

namespace smith {

EditRequest preprocessRequest(const Selected &selected);
EditRequest postprocessRequest(const Selected &selected);
EditRequest joinRequest(const Model &first, const OpenedModel &second);

/// Reads the file, and asks how it is to be joined. If `openInstead` is given, that is on offer
/// too.
void joinFile(const Path &path, Document &document, QWidget *parent,
              const std::function<void()> &openInstead = {});

} // namespace smith
