#include "ui/widgets/row_delegate.h"

#include "ui/theme/categories.h"
#include "ui/widgets/elision.h"

#include <QPainter>

namespace smith {
namespace {

QColor toneColor(RowTone tone, const Theme &theme)
{
    switch (tone) {
    case RowTone::Dim:
        return theme.faint;
    case RowTone::Link:
        return theme.accent;
    case RowTone::Error:
        return theme.error;
    case RowTone::Changed:
        return theme.warning;
    case RowTone::Normal:
    case RowTone::Heading:
        break;
    }
    return theme.text;
}

void paintSymbol(QPainter &painter, QRect &free, const QModelIndex &index)
{
    const QRect place(free.left(), free.center().y() - 7, 16, 16);
    if (const QVariant category = index.data(CategoryRole); category.isValid()) {
        painter.setBrush(categoryColor(static_cast<Category>(category.toInt()), Theme::current()));
        painter.drawRoundedRect(place.adjusted(3, 3, -3, -3), 3, 3);
    } else if (const auto symbol = index.data(Qt::DecorationRole).value<QIcon>();
               !symbol.isNull()) {
        symbol.paint(&painter, place);
    } else {
        return;
    }
    free.setLeft(free.left() + 22);
}

// Takes the room that the text needs, at most `room`, off one side of `free`.
void paintText(QPainter &painter, QRect &free, const QString &text, const QColor &color,
               Qt::Alignment side, int room, Qt::TextElideMode elide)
{
    if (text.isEmpty() || room < 24)
        return;
    const QString fitting = painter.fontMetrics().elidedText(text, elide, room);
    const int width = painter.fontMetrics().horizontalAdvance(fitting) + 8;
    painter.setPen(color);
    painter.drawText(free, static_cast<int>(side | Qt::AlignVCenter) | Qt::TextSingleLine, fitting);
    free.adjust(side == Qt::AlignLeft ? width : 0, 0, side == Qt::AlignLeft ? 0 : -width, 0);
}

} // namespace

void RowDelegate::paint(QPainter *painter, const QStyleOptionViewItem &option,
                        const QModelIndex &index) const
{
    const Theme &theme = Theme::current();
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected))
        painter->fillRect(option.rect, theme.selection);
    else if (option.state.testFlag(QStyle::State_MouseOver) &&
             index.flags().testFlag(Qt::ItemIsEnabled))
        painter->fillRect(option.rect, theme.hover);
    if (option.state.testFlag(QStyle::State_HasFocus))
        painter->fillRect(QRect(0, option.rect.top(), 2, option.rect.height()), theme.accent);

    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(Qt::NoPen);
    QRect free = option.rect.adjusted(4 + (index.data(IndentRole).toInt() * 12), 0, -8, 0);
    paintSymbol(*painter, free, index);
    if (const auto badge = index.data(BadgeRole).value<QIcon>(); !badge.isNull()) {
        badge.paint(painter, free.right() - 13, free.center().y() - 6, 14, 14);
        free.setRight(free.right() - 20);
    }
    if (index.data(EditedRole).toBool()) {
        painter->setBrush(theme.edited);
        painter->drawEllipse(QPointF(free.right() - 3, free.center().y() + 1), 3.5, 3.5);
        free.setRight(free.right() - 14);
    }

    const auto tone = static_cast<RowTone>(index.data(ToneRole).toInt());
    const QString name = index.data().toString();
    const QString detail = index.data(DetailRole).toString();
    painter->setFont(option.font);
    if (const QString last = index.data(LastColumnRole).toString(); !last.isEmpty()) {
        QRect column = free;
        free.setRight(free.right() - lastColumnWidth(option.fontMetrics));
        paintText(*painter, column, last, theme.faint, Qt::AlignRight, column.width(),
                  Qt::ElideRight);
    }
    // The name has the first claim to the room, but leaves the trailer a share.
    const int nameWidth = option.fontMetrics.horizontalAdvance(name) + 10 +
                          std::min(option.fontMetrics.horizontalAdvance(detail), 120);
    const QString trailer = elidedType(
        option.fontMetrics, index.data(TrailerRole).toString(),
        std::max(free.width() - std::max(nameWidth, 34),
                 index.data(LastColumnRole).toString().isEmpty() ? free.width() * 2 / 5 : 0));
    paintText(*painter, free, trailer, theme.faint, Qt::AlignRight, free.width(), Qt::ElideLeft);
    if (tone == RowTone::Heading)
        painter->setFont(scaledFont(1, QFont::DemiBold));
    const std::uint64_t telling = index.data(TellingRole).toULongLong();
    paintText(*painter, free,
              telling != 0 && detail.isEmpty()
                  ? elidedName(painter->fontMetrics(), name, telling, free.width())
                  : name,
              toneColor(tone, theme), Qt::AlignLeft, free.width(), option.textElideMode);
    painter->setFont(option.font);
    paintText(*painter, free, elidedName(option.fontMetrics, detail, telling, free.width()),
              theme.faint, Qt::AlignLeft, free.width(), Qt::ElideLeft);
    painter->restore();
}

QSize RowDelegate::sizeHint(const QStyleOptionViewItem &option, const QModelIndex & /*index*/) const
{
    return {80, rowHeight(option.fontMetrics)};
}

} // namespace smith
