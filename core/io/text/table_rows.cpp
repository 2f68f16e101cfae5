#include "core/io/text/table_rows.h"

#include <algorithm>

namespace smith {
namespace {

QStringList cellsOfLine(const QString &line, QChar delimiter)
{
    QStringList cells{QString()};
    bool isQuoted = false;
    for (QChar previous; const QChar character : line) {
        if (character == '"')
            isQuoted = !isQuoted;
        // Two quotes in a row stand for one.
        if (character == delimiter && !isQuoted)
            cells.emplaceBack();
        else if (character != '"' || (isQuoted && previous == '"'))
            cells.back() += character;
        previous = character;
    }
    for (QString &cell : cells)
        cell = cell.trimmed();
    return cells;
}

} // namespace

std::vector<QStringList> tableRowsOf(const QStringList &lines)
{
    const QChar delimiter = std::ranges::max({u'|', u'\t', u';', u','}, {}, [&](QChar one) {
        return std::ranges::count_if(lines,
                                     [&](const QString &line) { return line.contains(one); });
    });
    std::vector<QStringList> rows;
    for (const QString &line : lines)
        rows.push_back(cellsOfLine(line.startsWith('|') ? line.sliced(1) : line, delimiter));
    return rows;
}

} // namespace smith
