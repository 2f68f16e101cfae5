// Copying, cutting, duplicating and pasting nodes. The clipboard holds a model, and its text.
#pragma once

#include "ui/document/document.h"

namespace smith {

constexpr const char *onnxMimeType = "application/x-onnx";

enum class AfterCopy : std::uint8_t { Nothing, Remove, Duplicate };

/// In the background. A duplicate reads what its original does, and leaves the clipboard alone.
void copySelection(Document &document, AfterCopy then, QWidget *parent);

/// Onto the selected wire if it fits there. Otherwise it asks what the inputs are to read, in the
/// selection's graph or else in `shown`.
void pasteInto(Document &document, const GraphPath &shown, QWidget *parent);

} // namespace smith
