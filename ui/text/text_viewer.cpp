#include "ui/text/text_viewer.h"

#include "ui/theme/theme.h"
#include "ui/widgets/context_menu.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/syntax.h"

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QKeySequence>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>
#include <QTextLayout>

namespace smith {
namespace {

constexpr std::size_t longestRowBytes = 240;
constexpr int textInset = 8;

int unitsIn(std::string_view text)
{
    return static_cast<int>(toQt(text).size());
}

} // namespace

RowedText::RowedText(std::string content) : text(std::move(content)), rows{{0, 1}}, lineCount(1)
{
    bool isInString = false;
    bool isEscaped = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        const bool isInCharacter = (static_cast<std::uint8_t>(byte) & 0xc0U) == 0x80;
        if (at - rows.back().offset >= longestRowBytes && !isInCharacter && !isEscaped &&
            byte != '\n')
            rows.push_back({at, 0, isInString});
        longestRow = std::max(longestRow, at - rows.back().offset + 1);
        isInString = isInString != (byte == '"' && !isEscaped);
        isEscaped = byte == '\\' && !isEscaped;
        if (byte == '\n' && at + 1 < text.size())
            rows.push_back({at + 1, ++lineCount, isInString});
    }
}

std::string_view RowedText::row(std::size_t index) const
{
    const std::size_t end = index + 1 < rows.size() ? rows[index + 1].offset : text.size();
    const std::string_view whole =
        std::string_view(text).substr(rows[index].offset, end - rows[index].offset);
    return whole.substr(0, whole.size() - (whole.ends_with('\n') ? 1 : 0));
}

std::size_t RowedText::rowAt(std::size_t offset) const
{
    return static_cast<std::size_t>(std::ranges::upper_bound(rows, offset, {}, &Row::offset) -
                                    rows.begin()) -
           1;
}

TextViewer::TextViewer()
{
    setAccessibleName("Text");
    setFrameShape(NoFrame);
    setFont(codeFont());
    viewport()->setCursor(Qt::IBeamCursor);
}

void TextViewer::setText(Ref<RowedText> text, bool keepsPlace)
{
    m_text = std::move(text);
    m_anchor = m_cursor = 0;
    fitScrollBars();
    if (!keepsPlace) {
        verticalScrollBar()->setValue(0);
        horizontalScrollBar()->setValue(0);
    }
    viewport()->update();
}

void TextViewer::setHighlight(const QString &word)
{
    m_highlight = word;
    viewport()->update();
}

int TextViewer::gutterWidth() const
{
    return fontMetrics().horizontalAdvance(QString::number(std::max(m_text->lineCount, 10U))) + 24;
}

void TextViewer::fitScrollBars()
{
    const int page = std::max((viewport()->height() - textInset) / rowHeight(), 1);
    const int character = fontMetrics().horizontalAdvance('0');
    verticalScrollBar()->setRange(0, static_cast<int>(m_text->rows.size()) - page);
    verticalScrollBar()->setPageStep(page);
    horizontalScrollBar()->setRange(0, (static_cast<int>(m_text->longestRow) *
                                        fontMetrics().horizontalAdvance(QString(100, '0')) / 100) +
                                           gutterWidth() + textInset - viewport()->width());
    horizontalScrollBar()->setPageStep(viewport()->width());
    horizontalScrollBar()->setSingleStep(4 * character);
}

void TextViewer::resizeEvent(QResizeEvent * /*event*/)
{
    fitScrollBars();
}

std::size_t TextViewer::firstVisibleOffset() const
{
    return m_text->rows[static_cast<std::size_t>(verticalScrollBar()->value())].offset;
}

void TextViewer::select(TextSpan span)
{
    m_anchor = span.start;
    m_cursor = span.start + span.length;
    const std::size_t row = m_text->rowAt(span.start);
    const auto reveal = [](QScrollBar &bar, int from, int to, int room) {
        if (from < bar.value() || to > bar.value() + room)
            bar.setValue(to <= room ? 0 : from - (room / 3));
    };
    reveal(*verticalScrollBar(), static_cast<int>(row), static_cast<int>(row) + 1,
           verticalScrollBar()->pageStep());
    const auto xOf = [&](std::size_t offset) {
        return fontMetrics().horizontalAdvance(
            toQt(m_text->row(row).substr(0, offset - m_text->rows[row].offset)));
    };
    reveal(*horizontalScrollBar(), xOf(m_anchor), xOf(m_cursor),
           viewport()->width() - gutterWidth() - textInset);
    viewport()->update();
}

std::string_view TextViewer::selectedText() const
{
    const auto [from, to] = std::minmax(m_anchor, m_cursor);
    return std::string_view(m_text->text).substr(from, to - from);
}

void TextViewer::layOut(QTextLayout &layout, std::size_t row) const
{
    const Theme &theme = Theme::current();
    const std::string_view bytes = m_text->row(row);
    const QString line = toQt(bytes);
    QList<QTextLayout::FormatRange> formats = syntaxColors(line, m_text->rows[row].startsInString);
    const auto shade = [&](qsizetype start, qsizetype end, const QColor &color) {
        formats.append({static_cast<int>(start), static_cast<int>(end - start), {}});
        formats.back().format.setBackground(color);
    };
    for (qsizetype at = 0;
         !m_highlight.isEmpty() && (at = line.indexOf(m_highlight, at, Qt::CaseInsensitive)) >= 0;
         at += m_highlight.size())
        shade(at, at + m_highlight.size(), theme.isDark ? 0x5a4a1e : 0xffe9a8);
    const auto positionOf = [&](std::size_t offset) {
        return unitsIn(bytes.substr(0, offset - std::min(offset, m_text->rows[row].offset)));
    };
    shade(positionOf(std::min(m_anchor, m_cursor)), positionOf(std::max(m_anchor, m_cursor)),
          theme.isDark ? 0x39558c : 0xbcd3fb);

    layout.setFont(font());
    layout.setText(line);
    layout.setFormats(formats);
    layout.beginLayout();
    layout.createLine();
    layout.endLayout();
}

void TextViewer::paintEvent(QPaintEvent * /*event*/)
{
    const Theme &theme = Theme::current();
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme.base);
    auto row = static_cast<std::size_t>(verticalScrollBar()->value());
    for (int top = textInset; top < viewport()->height() && row < m_text->rows.size();
         top += rowHeight(), ++row) {
        QTextLayout layout;
        layOut(layout, row);
        painter.setPen(theme.text);
        layout.draw(&painter, QPointF(gutterWidth() - horizontalScrollBar()->value(), top));
        painter.fillRect(0, top, gutterWidth() - 4, rowHeight(), theme.base);
        painter.setPen(theme.faint);
        if (const std::uint32_t line = m_text->rows[row].line; line > 0)
            painter.drawText(QRect(0, top, gutterWidth() - 14, rowHeight()), Qt::AlignRight,
                             QString::number(line));
    }
}

std::size_t TextViewer::offsetAt(QPoint point) const
{
    const int wanted = verticalScrollBar()->value() +
                       qFloor((point.y() - textInset) / static_cast<double>(rowHeight()));
    if (std::cmp_greater_equal(wanted, m_text->rows.size()))
        return m_text->text.size();
    const auto row = static_cast<std::size_t>(std::max(wanted, 0));
    QTextLayout layout;
    layOut(layout, row);
    const int position =
        layout.lineAt(0).xToCursor(point.x() - gutterWidth() + horizontalScrollBar()->value());
    return m_text->rows[row].offset +
           std::min(static_cast<std::size_t>(layout.text().left(position).toUtf8().size()),
                    m_text->row(row).size());
}

void TextViewer::mousePressEvent(QMouseEvent *event)
{
    if (event->button() != Qt::LeftButton)
        return;
    m_cursor = offsetAt(event->position().toPoint());
    if (!event->modifiers().testFlag(Qt::ShiftModifier))
        m_anchor = m_cursor;
    viewport()->update();
}

void TextViewer::mouseMoveEvent(QMouseEvent *event)
{
    const QPoint point = event->position().toPoint();
    if (event->buttons() != Qt::LeftButton)
        return;
    m_cursor = offsetAt(point);
    if (point.y() < 0 || point.y() > viewport()->height())
        verticalScrollBar()->triggerAction(point.y() < 0 ? QScrollBar::SliderSingleStepSub
                                                         : QScrollBar::SliderSingleStepAdd);
    viewport()->update();
}

// A whole name, with its slashes and dots.
void TextViewer::mouseDoubleClickEvent(QMouseEvent *event)
{
    constexpr const char *delimiters = " \n\"(),<>[]{}";
    const std::size_t at = offsetAt(event->position().toPoint());
    m_anchor = at == 0 ? 0 : m_text->text.find_last_of(delimiters, at - 1) + 1;
    m_cursor = std::min(m_text->text.find_first_of(delimiters, at), m_text->text.size());
    viewport()->update();
}

void TextViewer::selectAll()
{
    m_anchor = 0;
    m_cursor = m_text->text.size();
    viewport()->update();
}

void TextViewer::copy() const
{
    if (m_anchor != m_cursor)
        QApplication::clipboard()->setText(toQt(selectedText()));
}

void TextViewer::keyPressEvent(QKeyEvent *event)
{
    if (event->matches(QKeySequence::Copy))
        copy();
    else if (event->matches(QKeySequence::SelectAll))
        selectAll();
    else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End)
        verticalScrollBar()->triggerAction(event->key() == Qt::Key_Home
                                               ? QScrollBar::SliderToMinimum
                                               : QScrollBar::SliderToMaximum);
    else
        QAbstractScrollArea::keyPressEvent(event);
}

void TextViewer::contextMenuEvent(QContextMenuEvent *event)
{
    QMenu &menu = newContextMenu(this);
    menu.addAction("&Copy", QKeySequence::Copy, [this] { copy(); })
        ->setEnabled(m_anchor != m_cursor);
    menu.addAction("Select &All", QKeySequence::SelectAll, [this] { selectAll(); });
    menu.popup(event->globalPos());
}

} // namespace smith
