// The dialogs that get a model ready for where it has to run.
#pragma once

#include "core/catalog/catalog.h"
#include "ui/editing/edit_dialog.h"

namespace smith {

EditRequest fitRequest(const Document &document);
/// These measure on the document's inputs.
EditRequest precisionRequest(const Selected &selected, const Document &document);
EditRequest quantizeRequest(const Selected &selected, const Document &document);

/// Whether the last step changed the precision or quantised, and nodes are selected.
bool canKeepSelection(const Document &document);
/// Makes that step again, without those nodes.
void keepSelection(Document &document);

} // namespace smith
