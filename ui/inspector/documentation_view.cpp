#include "ui/inspector/documentation_view.h"

#include <QTextBlock>
#include <QWheelEvent>

namespace smith {

DocumentationView::DocumentationView()
{
    setAccessibleName("Documentation");
    setOpenLinks(false);
    setFocusPolicy(Qt::ClickFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
    setFont(scaledFont(0.95));
    document()->setDocumentMargin(0);
}

int DocumentationView::heightForWidth(int width) const
{
    if (!m_measured)
        return 0;
    if (m_measured->textWidth() != width)
        m_measured->setTextWidth(width);
    return qCeil(m_measured->size().height()) + 4;
}

void DocumentationView::showDocumentation(const Documentation &documentation)
{
    if (documentation == std::exchange(m_shown, documentation))
        return;
    ensurePolished();
    if (documentation.isMarkdown) {
        document()->setMarkdown(documentation.text, QTextDocument::MarkdownFeatures(
                                                        QTextDocument::MarkdownDialectCommonMark) |
                                                        QTextDocument::MarkdownNoHTML);
        restyleMarkdown();
    } else {
        clear();
        setCurrentCharFormat({});
        setPlainText(documentation.text.left(20'000));
    }
    m_measured = std::unique_ptr<QTextDocument>(document()->clone());
    m_measured->setResourceProvider([](const QUrl &) { return QVariant(QImage()); });
    updateGeometry();
}

// Code has to wrap in a narrow column, and links lead nowhere here.
void DocumentationView::restyleMarkdown()
{
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        format.setNonBreakableLines(false);
        cursor.setPosition(block.position());
        cursor.setBlockFormat(format);
        for (QTextLayout::FormatRange range : block.textFormats()) {
            if (range.format.fontFixedPitch() ||
                format.hasProperty(QTextFormat::BlockCodeLanguage)) {
                range.format.setFontFamilies(codeFont().families());
                range.format.setFontPointSize(font().pointSizeF() * 0.92);
            }
            range.format.setAnchor(false);
            range.format.clearForeground();
            cursor.setPosition(block.position() + range.start);
            cursor.setPosition(block.position() + range.start + range.length,
                               QTextCursor::KeepAnchor);
            cursor.setCharFormat(range.format);
        }
    }
    cursor.endEditBlock();
}

void DocumentationView::wheelEvent(QWheelEvent *event)
{
    event->ignore();
}

} // namespace smith
