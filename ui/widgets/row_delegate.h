// Paints the rows of every tree and list: an icon or an operator's colour, a name, a dim detail,
// and marks at the right.
#pragma once

#include <QStyledItemDelegate>

namespace smith {

enum RowRole : std::uint16_t {
    DetailRole = Qt::UserRole, // dim text after the name
    TrailerRole,               // dim text at the right edge
    CategoryRole,              // a Category, shown in place of an icon
    EditedRole,                // true shows the mark of an edit
    BadgeRole,                 // an icon at the right edge
    IndentRole,                // levels, in lists
    ToneRole,                  // a RowTone
    TellingRole, // the parts of the detail, or else of the name, that elision keeps; see elision.h
    LastColumnRole, // dim text of a fixed width, after the trailer
};

enum class RowTone : std::uint8_t { Normal, Heading, Dim, Link, Error, Changed };

class RowDelegate : public QStyledItemDelegate
{
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    static int lastColumnWidth(const QFontMetrics &metrics)
    {
        return metrics.horizontalAdvance("000 MiB") + 8;
    }
    static int rowHeight(const QFontMetrics &metrics) { return metrics.height() + 8; }

    void paint(QPainter *painter, const QStyleOptionViewItem &option,
               const QModelIndex &index) const override;
    QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const override;
};

} // namespace smith
