#include "ui/charts/picture_chart.h"

#include <QPainter>
#include <QStyle>

namespace smith {

void PictureChart::setPicture(QImage picture)
{
    m_picture = std::move(picture);
    setMessage({});
}

void PictureChart::paintOver(QPainter &painter)
{
    const QRect room = rect().adjusted(8, 8, -8, -8);
    const QSize size = m_picture.size().scaled(room.size(), Qt::KeepAspectRatio);
    // Enlarged pixels stay sharp, so that one sees what the model does.
    painter.setRenderHint(QPainter::SmoothPixmapTransform, size.width() < 3 * m_picture.width());
    painter.drawImage(QStyle::alignedRect(Qt::LeftToRight, Qt::AlignCenter, size, room), m_picture);
}

} // namespace smith
