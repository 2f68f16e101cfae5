// Takes nodes out of the conversion that was just made.
#pragma once

#include "ui/document/document.h"

namespace smith {

/// Whether it changed the precision or quantised.
bool isLastStepAConversion(const Document &document);
/// Makes that step again without the selected nodes, as a further step to undo.
void keepSelection(Document &document);

} // namespace smith
