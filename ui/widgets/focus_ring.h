// Shows which of the widgets that paint themselves has the keyboard, once that is used to move
// around.
#pragma once

#include "ui/theme/theme.h"

#include <QPainter>
#include <QWidget>

namespace smith {

inline void paintFocusRing(const QWidget &widget, QPainter &painter)
{
    if (!widget.hasFocus() || !widget.window()->testAttribute(Qt::WA_KeyboardFocusChange))
        return;

    painter.setPen(Theme::current().accent);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(QRectF(widget.rect()).adjusted(0.5, 0.5, -0.5, -0.5));
}

} // namespace smith
