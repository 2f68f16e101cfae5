// Shows text of any length, read-only. It lays out the rows that are on screen and no others, where
// a QPlainTextEdit takes seconds for a million lines.
#pragma once

#include "core/model/record.h"
#include "core/model/shared_list.h"

#include <QAbstractScrollArea>

class QTextLayout;

namespace smith {

/// UTF-8, cut into rows. A very long line takes several.
struct RowedText
{
    struct Row
    {
        std::size_t offset = 0;
        std::uint32_t line = 0; // from 1; 0 where a line goes on
        bool startsInString = false;
    };

    explicit RowedText(std::string content);

    std::string_view row(std::size_t index) const;
    std::size_t rowAt(std::size_t offset) const;

    std::string text;
    std::vector<Row> rows;
    std::size_t longestRow = 0;
    std::uint32_t lineCount = 0;
};

class TextViewer : public QAbstractScrollArea
{
    Q_OBJECT

public:
    TextViewer();

    void setText(Ref<RowedText> text, bool keepsPlace);
    const Ref<RowedText> &text() const { return m_text; }

    /// Marks each occurrence that is on screen.
    void setHighlight(const QString &word);
    /// Selects a span of bytes, and scrolls to it.
    void select(TextSpan span);
    std::string_view selectedText() const;
    std::size_t firstVisibleOffset() const;

protected:
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void contextMenuEvent(QContextMenuEvent *event) override;

private:
    int gutterWidth() const;
    int rowHeight() const { return fontMetrics().height() + 2; }
    void layOut(QTextLayout &layout, std::size_t row) const;
    std::size_t offsetAt(QPoint point) const;
    void fitScrollBars();
    void copy() const;
    void selectAll();

    Ref<RowedText> m_text = std::make_shared<RowedText>("");
    QString m_highlight;
    std::size_t m_anchor = 0;
    std::size_t m_cursor = 0;
};

} // namespace smith
