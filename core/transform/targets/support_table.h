// A vendor's table of operators, with a column that says whether each is supported.
#pragma once

#include "core/base/result.h"

#include <QString>

#include <functional>

namespace smith {

using OperatorTest = std::function<bool(const QString &cell)>;

/// Without what stands under a heading such as "Not supported".
QString withoutUnsupportedSections(QString text);

/// The names in the rows that say yes, one to a line. Nothing if the text is no such table; an
/// error if it is not clear which column counts, or what a row says.
Result<std::optional<QString>> supportedInTable(const QString &text,
                                                const OperatorTest &namesOperator);

} // namespace smith
