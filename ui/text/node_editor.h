// Opens the one selected node in an editor for protobuf text.
#pragma once

#include "ui/document/document.h"

class QWidget;

namespace smith {

void editNodeAsText(Document &document, QWidget *parent);

} // namespace smith
