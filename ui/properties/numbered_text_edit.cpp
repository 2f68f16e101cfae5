#include "ui/properties/numbered_text_edit.h"

#include "ui/theme/theme.h"

#include <QMimeData>
#include <QPainter>
#include <QTextBlock>

namespace smith {

NumberedTextEdit::NumberedTextEdit() : m_gutter(new QWidget(this))
{
    setFont(codeFont());
    setTabChangesFocus(true);
    m_gutter->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &NumberedTextEdit::layOutGutter);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
}

QString NumberedTextEdit::exactText() const
{
    return document()
        ->toRawText()
        .replace(QChar::ParagraphSeparator, '\n')
        .replace(QChar::LineSeparator, '\n');
}

void NumberedTextEdit::setFirstLine(std::size_t line)
{
    m_firstLine = line;
    layOutGutter();
}

void NumberedTextEdit::insertFromMimeData(const QMimeData *source)
{
    if (const QString text = source->text(); onLongPaste && text.size() > 16'000)
        onLongPaste(text);
    else
        QPlainTextEdit::insertFromMimeData(source);
}

bool NumberedTextEdit::eventFilter(QObject *watched, QEvent *event)
{
    if (watched != m_gutter || event->type() != QEvent::Paint)
        return QPlainTextEdit::eventFilter(watched, event);
    paintGutter();
    return true;
}

void NumberedTextEdit::resizeEvent(QResizeEvent *event)
{
    QPlainTextEdit::resizeEvent(event);
    layOutGutter();
}

void NumberedTextEdit::layOutGutter()
{
    const int width = fontMetrics().horizontalAdvance(
                          QString::number(m_firstLine + static_cast<std::size_t>(blockCount()))) +
                      22;
    if (viewportMargins().left() != width)
        setViewportMargins(width, 0, 0, 0);
    m_gutter->setGeometry(contentsRect().left(), contentsRect().top(), width,
                          contentsRect().height());
}

void NumberedTextEdit::paintGutter()
{
    QPainter painter(m_gutter);
    painter.setFont(font());
    painter.setPen(Theme::current().faint);
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const double top = blockBoundingGeometry(block).translated(contentOffset()).top();
        if (top > m_gutter->height())
            break;
        painter.drawText(
            QRectF(0, top, m_gutter->width() - 12, fontMetrics().height()), Qt::AlignRight,
            QString::number(m_firstLine + static_cast<std::size_t>(block.blockNumber()) + 1));
    }
}

} // namespace smith
