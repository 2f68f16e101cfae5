// Edits the table's cells through the same properties as the inspector's rows.
#pragma once

#include "ui/document/document.h"
#include "ui/properties/property.h"
#include "ui/table/table_model.h"

namespace smith {

/// Fails, saying why, if the cell cannot be edited.
Result<Property> propertyOfCell(Document &document, const TableModel &model,
                                const QModelIndex &cell);

using CellTexts = std::vector<std::pair<QModelIndex, std::string>>;
/// As one step, or not at all. An empty text unsets a parameter. Cells that hold their text already
/// are left alone, so a block that was copied can be pasted back with a few changes.
Result<> writeCells(Document &document, const TableModel &model, const CellTexts &cells);

} // namespace smith
