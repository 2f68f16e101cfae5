// The dialogs that change an operator or a block everywhere.
#pragma once

#include "core/transform/catalog/catalog.h"
#include "ui/editing/edit_dialog.h"

namespace smith {

EditRequest patternRequest(const Selected &selected);
EditRequest expandRequest(const Selected &selected);
EditRequest fuseRequest(const Selected &selected);

} // namespace smith
