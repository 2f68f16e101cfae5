#include "ui/widgets/lazy_panel.h"

#include "ui/theme/icons.h"

#include <QBoxLayout>
#include <QFrame>
#include <QToolButton>

namespace smith {

void LazyPanel::invalidate()
{
    m_isStale = !isVisible();
    if (!m_isStale)
        refresh();
}

void LazyPanel::showEvent(QShowEvent * /*event*/)
{
    if (std::exchange(m_isStale, false))
        refresh();
}

QHBoxLayout *makeBar()
{
    auto *bar = new QFrame;
    bar->setObjectName("bar");
    auto *layout = new QHBoxLayout(bar);
    layout->setContentsMargins(10, 5, 8, 5);
    layout->setSpacing(8);
    return layout;
}

QToolButton *makeToolButton(const QString &iconName, const QString &text,
                            const std::function<void()> &run)
{
    auto *button = new QToolButton;
    button->setIcon(icon(iconName));
    button->setText(text);
    button->setToolTip(text);
    button->setAccessibleName(text);
    QObject::connect(button, &QToolButton::clicked, button, run);
    return button;
}

} // namespace smith
