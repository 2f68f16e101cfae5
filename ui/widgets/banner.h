// A notice above a document, with buttons, that does not interrupt.
#pragma once

#include <QFrame>

#include <functional>

class QHBoxLayout;
class QLabel;

namespace smith {

class Banner : public QFrame
{
public:
    struct Choice
    {
        QString text;
        std::function<void()> action;
    };

    Banner();

    /// Any button hides the banner.
    void showNotice(const QString &text, const std::vector<Choice> &choices = {});

private:
    QLabel *m_label;
    QHBoxLayout *m_buttons;
};

} // namespace smith
