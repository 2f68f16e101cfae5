// Connects the catalog's menu items to a document.
#pragma once

#include "ui/document/document.h"
#include "ui/editing/edit_request.h"

#include <QWidget>

namespace smith {

bool isAvailable(const MenuItem &item, const Document &document);
/// For an item that opens an EditDialog.
Result<EditRequest> requestFor(const MenuItem &item, const Selected &selected,
                               const Document &document);

/// Submits the item's edit, or opens its dialog.
void trigger(const MenuItem &item, Document &document, QWidget *parent);

} // namespace smith
