#include "ui/theme/icons.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace smith {
namespace {

class ThemedIconEngine : public QIconEngine
{
public:
    ThemedIconEngine(QString name, QColor Theme::*color) : m_name(std::move(name)), m_color(color)
    {}

    QIconEngine *clone() const override { return new ThemedIconEngine(m_name, m_color); }

    void paint(QPainter *painter, const QRect &rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(
            rect, scaledPixmap(rect.size(), mode, state, painter->device()->devicePixelRatio()));
    }

    QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State state) override
    {
        return scaledPixmap(size, mode, state, 1);
    }

    QPixmap scaledPixmap(const QSize &size, QIcon::Mode mode, QIcon::State /*state*/,
                         qreal scale) override
    {
        const Theme &theme = Theme::current();
        const QString color = (mode == QIcon::Disabled ? theme.handle : theme.*m_color).name();
        const QString key = QString("%1 %2 %3 %4").arg(m_name, color).arg(size.width()).arg(scale);
        QPixmap result;
        QFile file(":/icons/" + m_name + ".svg");
        if (QPixmapCache::find(key, &result) || !file.open(QFile::ReadOnly))
            return result;
        result = QPixmap(size * scale);
        result.fill(Qt::transparent);
        {
            QPainter painter(&result);
            QSvgRenderer(file.readAll().replace("currentColor", color.toLatin1())).render(&painter);
        }
        result.setDevicePixelRatio(scale);
        QPixmapCache::insert(key, result);
        return result;
    }

private:
    QString m_name;
    QColor Theme::*m_color;
};

} // namespace

QIcon icon(const QString &name, QColor Theme::*color)
{
    return QIcon(new ThemedIconEngine(name, color));
}

QIcon severityIcon(bool isError)
{
    return isError ? icon("error", &Theme::error) : icon("warning", &Theme::warning);
}

} // namespace smith
