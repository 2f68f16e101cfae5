// Connects the catalog's menu items to a document.
#pragma once

#include "core/transform/catalog/catalog.h"
#include "ui/document/document.h"

#include <QWidget>

namespace smith {

/// Those of the catalog, section by section.
std::vector<std::vector<const MenuItem *>> menuSections();

bool isAvailable(const MenuItem &item, const Document &document);
/// Submits the item's edit, or opens its dialog.
void trigger(const MenuItem &item, Document &document, QWidget *parent);

} // namespace smith
