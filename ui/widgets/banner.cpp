#include "ui/widgets/banner.h"

#include "ui/theme/icons.h"
#include "ui/widgets/plain_text.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace smith {

Banner::Banner() : m_label(wrappingLabel()), m_buttons(new QHBoxLayout)
{
    setObjectName("banner");
    auto *dismiss = new QToolButton;
    dismiss->setIcon(icon("close"));
    dismiss->setToolTip("Dismiss");
    dismiss->setAccessibleName("Dismiss");
    connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 6, 8, 6);
    layout->addWidget(m_label, 1);
    layout->addLayout(m_buttons);
    layout->addWidget(dismiss);
    hide();
}

void Banner::showNotice(const QString &text, const std::vector<Choice> &choices)
{
    m_label->setText(text);
    for (QPushButton *old : findChildren<QPushButton *>()) {
        old->hide();
        old->deleteLater();
    }
    for (const Choice &choice : choices) {
        auto *button = new QPushButton(choice.text);
        m_buttons->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, action = choice.action] {
            hide();
            action();
        });
    }
    show();
}

} // namespace smith
