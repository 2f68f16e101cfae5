// Single elements as text, and tables of them as spreadsheets copy and paste them.
#pragma once

#include "core/model/tensor/tensor_data.h"

namespace smith {

/// `count` elements, `stride` apart.
Result<std::vector<std::string>> readCells(const TensorData &data, std::uint64_t first,
                                           std::size_t count, std::uint64_t stride = 1);

/// The element's own bytes in the layout of `raw_data`, or the string.
Result<std::string> parseCell(const ElementType &type, std::string_view text);

/// A string as a field of CSV or of the clipboard. An apostrophe keeps it from being a formula.
std::string spreadsheetField(std::string_view text, char separator);

using CellRows = std::vector<std::vector<std::string>>;

/// Rows of tab-separated cells, without the apostrophes that `spreadsheetField` adds.
CellRows parsePastedText(std::string_view text);
/// Rows of tab-separated cells. Without tabs, a line of numbers may also be a list.
Result<CellRows> parsePastedCells(const ElementType &type, std::string_view text);

} // namespace smith
