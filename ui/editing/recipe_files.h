// Replays a recipe on a document, or writes a document's edits as one.
#pragma once

#include "ui/document/document.h"

#include <QWidget>

namespace smith {

/// Each asks for the file.
void applyRecipe(Document &document, QWidget *parent);
void exportRecipe(Document &document, Job &job, QWidget *parent);

} // namespace smith
