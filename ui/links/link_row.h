// Rows that lead to a node, a value or a command, apart from the widget that lists them.
#pragma once

#include "ui/document/selection.h"
#include "ui/theme/categories.h"
#include "ui/widgets/row_delegate.h"

namespace smith {

struct LinkRow
{
    QString text;
    QString detail;
    QString trailer;
    std::optional<Selection> target;
    std::optional<Category> category;
    QString iconName;
    int indent = 0;
    RowTone tone = RowTone::Normal;
    QString command; // the id of the window's action that it triggers, in place of a target
};

struct LinkSection
{
    QString title;
    std::vector<LinkRow> rows;
};

} // namespace smith
