// One line of plain text that shortens itself to fit, with the whole as its tooltip.
#pragma once

#include <QLabel>

namespace smith {

class ElidedLabel : public QLabel
{
public:
    explicit ElidedLabel(const QString &text = {}, const QString &tone = {},
                         Qt::TextElideMode mode = Qt::ElideMiddle);

    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;

private:
    Qt::TextElideMode m_mode;
};

} // namespace smith
