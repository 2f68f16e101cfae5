// What is special to some dialogs, beyond what their edits' messages declare.
#pragma once

#include "ui/editing/edit_request.h"

namespace smith {

/// Fails if the selection does not suit the dialog.
using Amendment = Result<>(EditRequest &request, const Selected &selected,
                           const Document &document);

Amendment amendInsert, amendReplace, amendRewire, amendRename;
Amendment amendBatch, amendSizes, amendInputType, amendFreeze, amendVersion, amendFit;
Amendment amendPattern, amendExpand, amendFuse;

} // namespace smith
