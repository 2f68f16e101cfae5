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

    /// Counted from 0.
    void setFirstLine(std::size_t line);

    /// Takes pasted text that is too long for one editor.
    std::function<void(const QString &)> onLongPaste;

protected:
    void insertFromMimeData(const QMimeData *source) override;
    bool eventFilter(QObject *watched, QEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;

private:
    void layOutGutter();
    void paintGutter();

    QWidget *m_gutter;
    std::size_t m_firstLine = 0;
};

} // namespace smith
