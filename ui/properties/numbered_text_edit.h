// A plain text editor with a number beside each line.
#pragma once

#include <QPlainTextEdit>

namespace smith {

class NumberedTextEdit : public QPlainTextEdit
{
public:
    NumberedTextEdit();

    /// Unlike toPlainText(), this keeps no-break spaces.
    QString exactText() const;

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;

private:
    void layOutGutter();
    void paintGutter();

    QWidget *m_gutter;
};

} // namespace smith
