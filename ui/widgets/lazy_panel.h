// A view that does its work only while it is on screen, and the parts that such views share.
#pragma once

#include <QWidget>

class QHBoxLayout;
class QToolButton;

namespace smith {

class LazyPanel : public QWidget
{
protected:
    /// Has `refresh` called now, or when the panel is next shown.
    void invalidate();
    virtual void refresh() = 0;
    void showEvent(QShowEvent *event) override;

private:
    bool m_isStale = true;
};

/// A strip of controls at the top of a view. Returns its layout, whose parent is the strip.
QHBoxLayout *makeBar();

QToolButton *makeToolButton(const QString &iconName, const QString &text,
                            const std::function<void()> &run);

} // namespace smith
