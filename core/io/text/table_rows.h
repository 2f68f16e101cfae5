// Tables as spreadsheets, Markdown and vendors' pages give them.
#pragma once

#include <QStringList>

#include <vector>

namespace smith {

/// The cells of each line, trimmed and without their quotes. They are parted by the one of `|`,
/// tab, `;` and `,` that most lines have; without any, a line is one cell.
std::vector<QStringList> tableRowsOf(const QStringList &lines);

} // namespace smith
