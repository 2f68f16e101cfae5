// The dialogs that get a model ready for where it has to run.
#pragma once

#include "core/transform/catalog/catalog.h"
#include "ui/editing/edit_dialog.h"

namespace smith {

EditRequest fitRequest(const Document &document);
/// These measure on the document's inputs.
EditRequest precisionRequest(const Selected &selected, const Document &document);
EditRequest quantizeRequest(const Selected &selected, const Document &document);

} // namespace smith
