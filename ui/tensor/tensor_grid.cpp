#include "ui/tensor/tensor_grid.h"

#include "core/base/text.h"
#include "core/model/literals/cell_text.h"
#include "core/transform/basic/parameters.pb.h"
#include "ui/theme/theme.h"
#include "ui/widgets/context_menu.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QKeySequence>
#include <QLineEdit>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace smith {
namespace {

constexpr std::uint64_t mostScrollSteps = 1U << 30U;
constexpr int cellPadding = 8;

int charactersFor(const ElementType &type)
{
    using Kind = ElementType::Kind;
    if (type.kind == Kind::String)
        return 28;
    if (type.kind == Kind::Complex)
        return 2 * charactersFor(type.part());
    if (type.kind == Kind::Float)
        return type.bits == 64 ? 23 : (type.bits == 32 ? 14 : (type.bits == 4 ? 4 : 10));
    return type.bits == 64 ? 20 : (type.bits == 32 ? 11 : 6);
}

std::uint64_t lastCorner(std::uint64_t count, std::uint64_t page)
{
    return count - std::min(count, page);
}

// More than one where a scroll bar's 32 bits do not reach.
std::uint64_t cellsPerScrollStep(std::uint64_t count)
{
    return (count / mostScrollSteps) + 1;
}

} // namespace

TensorGrid::TensorGrid() : m_editor(new QLineEdit(viewport()))
{
    setAccessibleName("Values");
    setFrameShape(NoFrame);
    setFont(codeFont());
    m_editor->setObjectName("cellEditor");
    m_editor->setAccessibleName("Cell");
    m_editor->setFont(codeFont());
    m_editor->setMaxLength(INT_MAX);
    m_editor->hide();
    m_editor->installEventFilter(this);
}

void TensorGrid::showPlane(TensorData tensor, const PlaneChoice &choice, Writer writer,
                           std::vector<std::string> columnNames)
{
    closeEditor();
    m_columnNames = std::move(columnNames);
    m_data = std::move(tensor);
    m_writer = std::move(writer);
    const Plane before = std::exchange(m_plane, planeOf(m_data.dims, choice));
    if (before.rows != m_plane.rows || before.columns != m_plane.columns)
        m_corner = m_current = m_anchor = {};
    m_columnDims = choice.columnAxis ? Dims{m_data.dims[*choice.columnAxis]}
                                     : m_data.dims | std::views::drop(choice.rowAxis + 1) |
                                           std::ranges::to<Dims>();

    const QFontMetrics metrics = fontMetrics();
    int titleWidth =
        m_plane.columns > 0 ? metrics.horizontalAdvance(columnTitle(m_plane.columns - 1)) : 0;
    for (std::size_t column = 0; column < m_columnNames.size(); ++column)
        titleWidth = std::max(titleWidth, metrics.horizontalAdvance(columnTitle(column)));
    m_cellSize = {std::max(metrics.horizontalAdvance(
                               QString(m_showsBoth ? (2 * charactersFor(*m_data.type)) + 3
                                                   : charactersFor(*m_data.type),
                                       '0')),
                           titleWidth) +
                      (2 * cellPadding),
                  metrics.height() + 6};
    m_headerWidth =
        metrics.horizontalAdvance(QString::number(std::max<std::uint64_t>(m_plane.rows, 10))) +
        (3 * cellPadding);
    syncScrollBars();
    reportCurrent();
}

void TensorGrid::compareWith(std::optional<TensorData> old, bool showsBoth)
{
    m_old = std::move(old);
    m_showsBoth = m_old && showsBoth;
}

QString TensorGrid::columnTitle(std::uint64_t column) const
{
    if (column < m_columnNames.size())
        return displayName(elided(m_columnNames[column], 30));
    return toQt(joined(coordinatesOf(m_columnDims, column), ",",
                       [](std::int64_t at) { return std::to_string(at); }));
}

TensorGrid::Cell TensorGrid::pageSize() const
{
    return {
        static_cast<std::uint64_t>(std::max((viewport()->height() / m_cellSize.height()) - 1, 1)),
        static_cast<std::uint64_t>(
            std::max((viewport()->width() - m_headerWidth) / m_cellSize.width(), 1))};
}

QRect TensorGrid::cellRect(Cell cell) const
{
    const auto steps = [](std::uint64_t at, std::uint64_t corner) {
        return static_cast<int>(
            std::clamp<std::int64_t>(static_cast<std::int64_t>(at - corner), -2, 4096));
    };
    return {QPoint(m_headerWidth + (steps(cell.column, m_corner.column) * m_cellSize.width()),
                   (steps(cell.row, m_corner.row) + 1) * m_cellSize.height()),
            m_cellSize};
}

TensorGrid::Cell TensorGrid::cellAt(QPoint point) const
{
    const auto along = [](std::uint64_t corner, int pixels, int size) {
        return pixels < 0 ? corner - std::min<std::uint64_t>(corner, 1)
                          : corner + static_cast<std::uint64_t>(pixels / size);
    };
    return {along(m_corner.row, point.y() - m_cellSize.height(), m_cellSize.height()),
            along(m_corner.column, point.x() - m_headerWidth, m_cellSize.width())};
}

CellBlock TensorGrid::selection() const
{
    const auto [top, bottom] = std::minmax(m_anchor.row, m_current.row);
    const auto [left, right] = std::minmax(m_anchor.column, m_current.column);
    return {top, left, bottom - top + 1, right - left + 1};
}

void TensorGrid::syncScrollBars()
{
    const QScopedValueRollback syncing(m_isSyncing, true);
    const auto sync = [](QScrollBar &bar, std::uint64_t &corner, std::uint64_t count,
                         std::uint64_t page) {
        const std::uint64_t step = cellsPerScrollStep(count);
        corner = std::min(corner, lastCorner(count, page));
        bar.setRange(0, static_cast<int>((lastCorner(count, page) + step - 1) / step));
        bar.setPageStep(static_cast<int>(page));
        bar.setValue(static_cast<int>(corner / step));
    };
    sync(*verticalScrollBar(), m_corner.row, m_plane.rows, pageSize().row);
    sync(*horizontalScrollBar(), m_corner.column, m_plane.columns, pageSize().column);
    placeEditor();
    viewport()->update();
}

void TensorGrid::placeEditor()
{
    m_editor->setGeometry(cellRect(m_current).adjusted(-1, -1, 1, 1));
}

void TensorGrid::scrollContentsBy(int dx, int dy)
{
    if (m_isSyncing)
        return;
    if (dy != 0)
        m_corner.row = static_cast<std::uint64_t>(verticalScrollBar()->value()) *
                       cellsPerScrollStep(m_plane.rows);
    if (dx != 0)
        m_corner.column = static_cast<std::uint64_t>(horizontalScrollBar()->value()) *
                          cellsPerScrollStep(m_plane.columns);
    placeEditor();
    viewport()->update();
}

void TensorGrid::resizeEvent(QResizeEvent * /*event*/)
{
    syncScrollBars();
}

void TensorGrid::goTo(Cell cell, bool extendsSelection)
{
    if (m_plane.rows == 0 || !commit())
        return;
    m_current = {std::min(cell.row, m_plane.rows - 1), std::min(cell.column, m_plane.columns - 1)};
    if (!extendsSelection)
        m_anchor = m_current;
    m_corner = {
        std::clamp(m_corner.row, lastCorner(m_current.row + 1, pageSize().row), m_current.row),
        std::clamp(m_corner.column, lastCorner(m_current.column + 1, pageSize().column),
                   m_current.column)};
    syncScrollBars();
    reportCurrent();
}

void TensorGrid::reportCurrent()
{
    if (m_plane.rows == 0) {
        Q_EMIT reported("No elements");
        return;
    }
    const std::uint64_t index = m_plane.indexAt(m_current.row, m_current.column);
    const CellBlock block = selection();
    const auto report =
        readCells(m_data, index, 1).transform([&](const std::vector<std::string> &cells) {
            const std::string old =
                m_old ? readCells(*m_old, index, 1).value_or(cells).front() : cells.front();
            return formatted("{} = {}{}{}", formatCoordinates(m_data.dims, index),
                             elided(cells.front(), 100),
                             old != cells.front() ? ", was " + elided(old, 100) : "",
                             block.rows * block.columns > 1
                                 ? formatted("   ({} × {} selected)", block.rows, block.columns)
                                 : "");
        });
    setAccessibleDescription(toQt(report.value_or("")));
    Q_EMIT reported(report);
}

void TensorGrid::step(std::int64_t rows, std::int64_t columns, bool extendsSelection)
{
    const auto moved = [](std::uint64_t from, std::int64_t by) {
        return static_cast<std::uint64_t>(
            std::max<std::int64_t>(static_cast<std::int64_t>(from) + by, 0));
    };
    goTo({moved(m_current.row, rows), moved(m_current.column, columns)}, extendsSelection);
}

void TensorGrid::selectAll()
{
    if (m_plane.rows == 0)
        return;
    m_anchor = {m_plane.rows - 1, m_plane.columns - 1};
    goTo({}, true);
}

void TensorGrid::keyPressEvent(QKeyEvent *event)
{
    constexpr std::int64_t far = std::int64_t{1} << 60U;
    const bool toEnd = event->modifiers().testFlag(Qt::ControlModifier);
    const auto page = static_cast<std::int64_t>(pageSize().row);
    const std::int64_t stride = toEnd ? far : 1;
    const std::map<int, std::pair<std::int64_t, std::int64_t>> moves{
        {Qt::Key_Up, {-stride, 0}},
        {Qt::Key_Down, {stride, 0}},
        {Qt::Key_Left, {0, -stride}},
        {Qt::Key_Right, {0, stride}},
        {Qt::Key_PageUp, {-page, 0}},
        {Qt::Key_PageDown, {page, 0}},
        {Qt::Key_Home, {toEnd ? -far : 0, -far}},
        {Qt::Key_End, {toEnd ? far : 0, far}}};
    const int key = event->key();
    if (const auto move = moves.find(key); move != moves.end())
        step(move->second.first, move->second.second,
             event->modifiers().testFlag(Qt::ShiftModifier));
    else if (event->matches(QKeySequence::Copy))
        copy();
    else if (event->matches(QKeySequence::Paste))
        paste();
    else if (event->matches(QKeySequence::SelectAll))
        selectAll();
    else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_F2)
        edit(std::nullopt);
    else if (!event->text().isEmpty() && event->text().front().isPrint())
        edit(event->text());
    else
        event->ignore();
}

void TensorGrid::mousePressEvent(QMouseEvent *event)
{
    const QPoint point = event->position().toPoint();
    const Cell cell =
        cellAt({std::max(point.x(), m_headerWidth), std::max(point.y(), m_cellSize.height())});
    if (event->button() == Qt::RightButton && selection().contains(cell.row, cell.column))
        return;
    const bool takesRow = point.x() < m_headerWidth;
    const bool takesColumn = point.y() < m_cellSize.height();
    goTo(cell, event->modifiers().testFlag(Qt::ShiftModifier));
    if ((takesRow || takesColumn) && m_plane.rows > 0 && m_editor->isHidden()) {
        m_anchor = {takesColumn ? m_plane.rows - 1 : m_anchor.row,
                    takesRow ? m_plane.columns - 1 : m_anchor.column};
        goTo({takesColumn ? 0 : cell.row, takesRow ? 0 : cell.column}, true);
    }
}

void TensorGrid::mouseMoveEvent(QMouseEvent *event)
{
    if (event->buttons() == Qt::LeftButton)
        goTo(cellAt(event->position().toPoint()), true);
}

void TensorGrid::mouseDoubleClickEvent(QMouseEvent *event)
{
    if (cellRect(m_current).contains(event->position().toPoint()))
        edit(std::nullopt);
}

void TensorGrid::contextMenuEvent(QContextMenuEvent *event)
{
    QMenu &menu = newContextMenu(this);
    menu.addAction("&Edit", Qt::Key_F2, [this] { edit(std::nullopt); })
        ->setEnabled(m_writer != nullptr);
    menu.addAction("&Copy", QKeySequence::Copy, [this] { copy(); });
    menu.addAction("&Paste", QKeySequence::Paste, [this] { paste(); })
        ->setEnabled(m_writer != nullptr);
    menu.addAction("Select &All", QKeySequence::SelectAll, [this] { selectAll(); });
    menu.popup(event->globalPos());
}

void TensorGrid::edit(const std::optional<QString> &firstText)
{
    if (!m_editor->isHidden()) {
        m_editor->setFocus();
        m_editor->insert(firstText.value_or(""));
        return;
    }
    if (m_plane.rows == 0 || (!m_writer && !write({})))
        return;
    goTo(m_current, true);
    const auto cells = readCells(m_data, m_plane.indexAt(m_current.row, m_current.column), 1);
    m_editor->setText(firstText.value_or(cells ? toQt(cells->front()) : QString()));
    m_editor->setModified(firstText.has_value());
    setTone(*m_editor, {});
    m_editor->show();
    m_editor->setFocus();
    if (!firstText)
        m_editor->selectAll();
    if (const CellBlock block = selection(); block.rows * block.columns > 1)
        Q_EMIT reported(
            "Enter sets this cell, and Ctrl+Enter all that are selected. *2 and +=1 compute");
}

void TensorGrid::closeEditor()
{
    const bool hadFocus = m_editor->hasFocus();
    m_editor->setModified(false);
    if (hadFocus)
        setFocus();
    m_editor->hide();
}

bool TensorGrid::hasDraft() const
{
    return !m_editor->isHidden() && m_editor->isModified();
}

bool TensorGrid::commit()
{
    return commitTo({m_current.row, m_current.column});
}

Result<> TensorGrid::leave()
{
    const bool isApplied = commit();
    closeEditor();
    return isApplied ? Result<>() : Failure(m_lastError);
}

bool TensorGrid::commitTo(CellBlock block)
{
    if (m_editor->isHidden())
        return true;
    if ((m_editor->isModified() || block.rows * block.columns > 1) &&
        !write(fillCells(m_data, m_plane, block, m_editor->text().toStdString()))) {
        setTone(*m_editor, "error");
        return false;
    }
    closeEditor();
    return true;
}

bool TensorGrid::eventFilter(QObject *watched, QEvent *event)
{
    if (watched == m_editor && event->type() == QEvent::FocusOut && m_editor->isModified() &&
        static_cast<QFocusEvent *>(event)->reason() != Qt::ActiveWindowFocusReason &&
        static_cast<QFocusEvent *>(event)->reason() != Qt::PopupFocusReason)
        commit();
    // The window has a shortcut of its own for Ctrl+Enter.
    if (watched == m_editor && event->type() == QEvent::ShortcutOverride &&
        static_cast<QKeyEvent *>(event)->key() == Qt::Key_Return)
        event->accept();
    if (watched != m_editor || event->type() != QEvent::KeyPress)
        return QAbstractScrollArea::eventFilter(watched, event);
    const auto &press = static_cast<const QKeyEvent &>(*event);
    const int key = press.key();
    const bool isEnter = key == Qt::Key_Return || key == Qt::Key_Enter;
    if (key == Qt::Key_Escape) {
        closeEditor();
        reportCurrent();
    } else if (isEnter && press.modifiers().testFlag(Qt::ControlModifier)) {
        commitTo(selection());
    } else if (isEnter || key == Qt::Key_Down || key == Qt::Key_Up) {
        step(key == Qt::Key_Up ? -1 : 1, 0, false);
    } else if (key == Qt::Key_Tab || key == Qt::Key_Backtab) {
        step(0, key == Qt::Key_Tab ? 1 : -1, false);
    } else {
        return false;
    }
    return true;
}

bool TensorGrid::write(const Result<proto::SetTensor::Cells> &cells)
{
    // A copy, since the edit gives the grid another.
    const Writer writer = m_writer;
    const Result<> written =
        writer ? cells.and_then(writer)
               : fail(ErrorCode::Refused, "these values are computed, and cannot be edited");
    if (!written)
        Q_EMIT reported(Failure(m_lastError = written.error()));
    return written.has_value();
}

void TensorGrid::copy()
{
    if (m_plane.rows == 0)
        return;
    const CellBlock block = selection();
    Q_EMIT reported(copyCells(m_data, m_plane, block).transform([&](const std::string &text) {
        QApplication::clipboard()->setText(toQt(text));
        return "Copied " + counted(block.rows * block.columns, "cell");
    }));
}

void TensorGrid::paste()
{
    if (m_plane.rows > 0)
        write(pasteCells(m_data, m_plane, selection(),
                         QApplication::clipboard()->text().toStdString()));
}

void TensorGrid::paintEvent(QPaintEvent * /*event*/)
{
    const Theme &theme = Theme::current();
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme.base);
    const Cell end{std::min(m_corner.row + pageSize().row + 1, m_plane.rows),
                   std::min(m_corner.column + pageSize().column + 1, m_plane.columns)};
    const CellBlock selected = selection();
    for (std::uint64_t row = m_corner.row; row < end.row; ++row) {
        const std::size_t count = end.column - m_corner.column;
        const auto cells =
            readCells(m_data, m_plane.indexAt(row, m_corner.column), count, m_plane.columnStride)
                .value_or(std::vector<std::string>(count, "?"));
        const auto olds = m_old ? readCells(*m_old, m_plane.indexAt(row, m_corner.column), count,
                                            m_plane.columnStride)
                                      .value_or(cells)
                                : cells;
        for (std::uint64_t column = m_corner.column;
             const auto &[cell, old] : std::views::zip(cells, olds)) {
            const QRect rect = cellRect({row, column});
            painter.fillRect(rect, theme.hover);
            painter.fillRect(rect.adjusted(0, 0, -1, -1),
                             selected.contains(row, column++) ? theme.selection : theme.base);
            if (old != cell)
                painter.fillRect(rect.left(), rect.top(), 3, rect.height() - 1, theme.edited);
            if (old != cell && m_showsBoth) {
                painter.setPen(theme.faint);
                painter.drawText(rect.adjusted(cellPadding, 0, -rect.width() / 2, 0),
                                 Qt::AlignVCenter | Qt::AlignRight, toQt(elided(old, 28)) + " →");
            }
            const bool isOdd = !m_data.strings && (cell.contains("nan") || cell.contains("inf"));
            painter.setPen(isOdd ? theme.error
                                 : (cell == "0" || cell == "false" ? theme.faint : theme.text));
            const QRect inner =
                rect.adjusted(m_showsBoth ? rect.width() / 2 : cellPadding - 2, 0, -cellPadding, 0);
            painter.drawText(inner,
                             static_cast<int>(Qt::AlignVCenter |
                                              (m_data.strings ? Qt::AlignLeft : Qt::AlignRight)),
                             fontMetrics().elidedText(
                                 toQt(elided(cell, 200)),
                                 m_data.strings ? Qt::ElideRight : Qt::ElideMiddle, inner.width()));
        }
    }
    if (hasFocus() && m_plane.rows > 0) {
        painter.setPen(theme.accent);
        painter.drawRect(cellRect(m_current).adjusted(0, 0, -2, -2));
    }
    paintHeaders(painter, end);
}

void TensorGrid::paintHeaders(QPainter &painter, Cell end) const
{
    const Theme &theme = Theme::current();
    painter.fillRect(0, 0, width(), m_cellSize.height(), theme.window);
    painter.fillRect(0, 0, m_headerWidth, height(), theme.window);
    for (std::uint64_t column = m_corner.column; column < end.column; ++column) {
        painter.setPen(column == m_current.column ? theme.accent : theme.faint);
        painter.drawText(QRect({cellRect({0, column}).left(), 0}, m_cellSize)
                             .adjusted(cellPadding, 0, -cellPadding, 0),
                         Qt::AlignVCenter | Qt::AlignRight, columnTitle(column));
    }
    for (std::uint64_t row = m_corner.row; row < end.row; ++row) {
        painter.setPen(row == m_current.row ? theme.accent : theme.faint);
        painter.drawText(
            QRect(0, cellRect({row, 0}).top(), m_headerWidth - cellPadding, m_cellSize.height()),
            Qt::AlignVCenter | Qt::AlignRight, QString::number(row));
    }
}

} // namespace smith
