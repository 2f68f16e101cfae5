#include "ui/table/table_view.h"

#include "core/base/text.h"
#include "core/model/literals/cell_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/context_menu.h"
#include "ui/widgets/plain_text.h"

#include <QApplication>
#include <QClipboard>
#include <QCompleter>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace smith {
namespace {

constexpr int cellIndent = 7;

// Painted by hand, since a style sheet takes several times as long for each cell.
class CellDelegate : public QStyledItemDelegate
{
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter *painter, const QStyleOptionViewItem &option,
               const QModelIndex &cell) const override
    {
        const Theme &theme = Theme::current();
        const QVariant tint = cell.data(Qt::BackgroundRole);
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, theme.selection);
        else if (tint.isValid())
            painter->fillRect(option.rect, tint.value<QColor>());
        const bool isOdd = cell.data(TableModel::oddRole).toBool();
        if (isOdd)
            painter->fillRect(option.rect.adjusted(2, 2, -2, -2), theme.notice);
        if (option.state.testFlag(QStyle::State_HasFocus)) {
            painter->setPen(theme.accent);
            painter->drawRect(option.rect.adjusted(0, 0, -1, -1));
        }
        const QString text = cell.data().toString();
        if (text.isEmpty() && !isOdd)
            return;
        const QRect room = option.rect.adjusted(cellIndent, 0, -cellIndent, 0);
        painter->setFont(option.font);
        painter->setPen(isOdd ? theme.warning : cell.data(Qt::ForegroundRole).value<QColor>());
        painter->drawText(
            room, cell.data(Qt::TextAlignmentRole).toInt() | Qt::TextSingleLine,
            option.fontMetrics.elidedText(text.isEmpty() ? "not set" : text,
                                          cell.column() == 0 ? Qt::ElideLeft : Qt::ElideRight,
                                          room.width() + 1));
    }
};

std::vector<int> numbersIn(const QItemSelection &selection,
                           int (QItemSelectionRange::*first)() const,
                           int (QItemSelectionRange::*last)() const)
{
    std::vector<int> numbers;
    for (const QItemSelectionRange &range : selection)
        numbers.append_range(std::views::iota((range.*first)(), (range.*last)() + 1));
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
    return numbers;
}

} // namespace

TableView::TableView(Document &document, TableModel &model)
    : m_document(document), m_model(model), m_pinnedTitle(new QLabel("name", horizontalHeader()))
{
    setObjectName("table");
    setAccessibleName("Cells");
    setFont(codeFont());
    setModel(&model);
    setItemDelegate(new CellDelegate(this));
    setEditTriggers(NoEditTriggers);
    setHorizontalScrollMode(ScrollPerPixel);
    setTabKeyNavigation(false);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 8);
    horizontalHeader()->setFont(scaledFont(0.92));
    horizontalHeader()->setHighlightSections(false);
    m_pinnedTitle->setObjectName("pinnedTitle");
    m_pinnedTitle->setFont(horizontalHeader()->font());
    m_pinnedTitle->hide();
    // A click on a title sorts, and does not select every cell below it as well.
    horizontalHeader()->disconnect(SIGNAL(sectionPressed(int)));
    horizontalHeader()->disconnect(SIGNAL(sectionEntered(int)));
    connect(this, &QTableView::doubleClicked, this, [this] { beginEditing(); });
    connect(&model, &TableModel::modelAboutToBeReset, this, &TableView::endEditing);
}

void TableView::fitColumns()
{
    constexpr int mostMeasured = 200;
    const int digit = fontMetrics().horizontalAdvance('0');
    for (int place = 0; place < m_model.columnCount(); ++place) {
        const TableColumn &column = m_model.columnAt(place);
        qsizetype longest = column.kind == TableColumn::Kind::Parameter ? 7 : 0;
        for (int row = 0; row < std::min(m_model.rowCount(), mostMeasured); ++row)
            longest = std::max(longest, m_model.index(row, place).data().toString().size());
        for (const std::string &value : column.values() | std::views::take(mostMeasured))
            longest = std::max<qsizetype>(longest, std::ssize(value));
        const int content = (static_cast<int>(std::min<qsizetype>(
                                 longest, column.kind == TableColumn::Kind::Parameter ? 48 : 32)) *
                             fontMetrics().horizontalAdvance("0000000000") / 10) +
                            digit;
        setColumnWidth(
            place,
            std::max(content + (2 * cellIndent),
                     horizontalHeader()->fontMetrics().horizontalAdvance(toQt(column.title)) + 34));
    }
}

std::vector<int> TableView::selectedRowNumbers() const
{
    return numbersIn(selectionModel()->selection(), &QItemSelectionRange::top,
                     &QItemSelectionRange::bottom);
}

void TableView::copy(TableFormat format)
{
    std::vector<std::uint32_t> rows(std::from_range,
                                    selectedRowNumbers() | std::views::transform([this](int row) {
                                        return m_model.rows()[static_cast<std::size_t>(row)];
                                    }));
    std::vector<std::size_t> columns(std::from_range, numbersIn(selectionModel()->selection(),
                                                                &QItemSelectionRange::left,
                                                                &QItemSelectionRange::right));
    if (format != TableFormat::Cells && rows.size() * columns.size() <= 1) {
        rows.assign_range(m_model.rows());
        columns.assign_range(std::views::iota(0UZ, m_model.table().columns.size()));
    }
    QApplication::clipboard()->setText(toQt(formatTable(m_model.table(), rows, columns, format)));
    Q_EMIT reported(formatted("Copied {} of {}", counted(rows.size(), "row"),
                              counted(columns.size(), "column")));
}

bool TableView::write(const CellTexts &cells)
{
    const Result<> written = writeCells(m_document, m_model, cells);
    Q_EMIT reported(written.transform([] { return std::string(); }));
    return written.has_value();
}

void TableView::fillDown()
{
    CellTexts cells;
    for (const QItemSelectionRange &range : selectionModel()->selection()) {
        // As in a spreadsheet, one row takes what is above it.
        const int source = range.height() == 1 ? range.top() - 1 : range.top();
        for (const QModelIndex &cell : source >= 0 ? range.indexes() : QModelIndexList()) {
            if (m_model.columnAt(cell.column())
                    .stateAt(m_model.rows()[static_cast<std::size_t>(cell.row())]) !=
                TableColumn::State::None)
                cells.emplace_back(cell, m_model.textAt(cell.siblingAtRow(source)));
        }
    }
    write(cells);
}

void TableView::paste()
{
    const CellRows block = parsePastedText(QApplication::clipboard()->text().toStdString());
    const QItemSelection selection = selectionModel()->selection();
    if (block.empty() || selection.isEmpty())
        return;
    CellTexts cells;
    if (block.size() == 1 && block.front().size() == 1) {
        for (const QModelIndex &cell : selection.indexes())
            cells.emplace_back(cell, block.front().front());
        write(cells);
        return;
    }
    const QModelIndex corner = selection.front().topLeft();
    for (int row = corner.row(); const std::vector<std::string> &line : block) {
        for (int column = corner.column(); const std::string &text : line) {
            if (!m_model.hasIndex(row, column)) {
                Q_EMIT reported(
                    fail(ErrorCode::BadValue,
                         "{} × {} cells do not fit: from here there is room for {} × {}",
                         block.size(), line.size(), m_model.rowCount() - corner.row(),
                         m_model.columnCount() - corner.column()));
                return;
            }
            cells.emplace_back(m_model.index(row, column++), text);
        }
        ++row;
    }
    write(cells);
}

void TableView::unset()
{
    CellTexts cells;
    for (const QModelIndex &cell : selectedIndexes()) {
        if (m_model.columnAt(cell.column()).kind == TableColumn::Kind::Parameter)
            cells.emplace_back(cell, "");
    }
    write(cells);
}

// The editor is the view's own and not a delegate's, since it has to stay open on bad text.
void TableView::beginEditing(const QString &firstText)
{
    if (!currentIndex().isValid() || m_editor)
        return;
    const Result<Property> property = propertyOfCell(m_document, m_model, currentIndex());
    if (!property) {
        Q_EMIT reported(Failure(property.error()));
        return;
    }
    if (!property->write) {
        Q_EMIT reported(property->whyReadOnly.toStdString());
        return property->open ? property->open() : void();
    }
    m_edited = currentIndex();
    m_editor = new QLineEdit(viewport());
    m_editor->setObjectName("cellEditor");
    m_editor->setFont(codeFont());
    m_editor->setMaxLength(INT_MAX);
    m_editor->setText(toQt(property->text));
    m_editor->selectAll();
    m_editor->installEventFilter(this);
    connect(m_editor, &QLineEdit::textEdited, this,
            [this, read = property->read](const QString &text) {
                const Result<std::string> reading =
                    text.isEmpty() ? "An empty parameter is unset" : read(text.toStdString());
                setTone(*m_editor, reading ? "" : "error");
                Q_EMIT reported(reading);
            });
    scrollTo(m_edited);
    placeEditor();
    m_editor->show();
    m_editor->setFocus();
    Q_EMIT reported(property->description.toStdString());
    if (!firstText.isEmpty())
        m_editor->insert(firstText);
    if (property->choices.isEmpty())
        return;
    auto *choices = new QCompleter(property->choices, m_editor);
    choices->setCaseSensitivity(Qt::CaseInsensitive);
    choices->setCompletionMode(QCompleter::UnfilteredPopupCompletion);
    choices->setMaxVisibleItems(12);
    choices->popup()->setObjectName("completions");
    choices->popup()->setFont(codeFont());
    m_editor->setCompleter(choices);
    choices->setCompletionPrefix(m_editor->text());
    choices->complete(
        QRect(0, 0, std::max(m_editor->width(), choices->popup()->sizeHintForColumn(0) + 24),
              m_editor->height()));
    connect(
        choices, qOverload<const QString &>(&QCompleter::activated), this,
        [this, editor = m_editor](const QString &choice) {
            if (editor != m_editor)
                return;
            m_editor->setText(choice);
            m_editor->setModified(true);
            commit();
        },
        Qt::QueuedConnection);
}

void TableView::placeEditor()
{
    if (m_editor)
        m_editor->setGeometry(visualRect(m_edited).adjusted(-1, -1, 1, 1));
}

void TableView::updateGeometries()
{
    QTableView::updateGeometries();
    placeEditor();
}

void TableView::scrollContentsBy(int dx, int dy)
{
    QTableView::scrollContentsBy(dx, dy);
    placeEditor();
    m_pinnedTitle->setGeometry(0, 0, pinnedWidth(), horizontalHeader()->height() - 1);
    m_pinnedTitle->setVisible(pinnedWidth() > 0);
    if (dx != 0)
        viewport()->update();
}

int TableView::pinnedWidth() const
{
    return horizontalOffset() > 0 ? std::min(columnWidth(0), viewport()->width() / 3) : 0;
}

void TableView::scrollTo(const QModelIndex &cell, ScrollHint hint)
{
    QTableView::scrollTo(cell, hint);
    if (const int covered = pinnedWidth() - visualRect(cell).left(); cell.isValid() && covered > 0)
        horizontalScrollBar()->setValue(horizontalScrollBar()->value() - covered);
}

void TableView::paintEvent(QPaintEvent *event)
{
    QTableView::paintEvent(event);
    if (pinnedWidth() == 0)
        return;
    QPainter painter(viewport());
    painter.fillRect(0, 0, pinnedWidth(), viewport()->height(), Theme::current().base);
    QStyleOptionViewItem option;
    initViewItemOption(&option);
    for (int row = rowAt(0);
         row >= 0 && row < m_model.rowCount() && rowViewportPosition(row) < viewport()->height();
         ++row) {
        option.rect = QRect(0, rowViewportPosition(row), pinnedWidth(), rowHeight(row) - 1);
        itemDelegate()->paint(&painter, option, m_model.index(row, 0));
    }
    painter.fillRect(pinnedWidth() - 1, 0, 1, viewport()->height(), Theme::current().border);
}

void TableView::endEditing()
{
    QLineEdit *editor = std::exchange(m_editor, nullptr);
    if (editor == nullptr)
        return;
    editor->disconnect(this);
    editor->setCompleter(nullptr);
    if (editor->hasFocus())
        setFocus();
    editor->hide();
    editor->deleteLater();
    Q_EMIT editingEnded();
}

bool TableView::hasDraft() const
{
    return m_editor && m_editor->text().toStdString() != m_model.textAt(m_edited) &&
           (m_editor->isModified() || m_editor->completer() != nullptr);
}

bool TableView::commit()
{
    if (hasDraft())
        return commitTo({m_edited});
    endEditing();
    return true;
}

bool TableView::commitTo(const QModelIndexList &cells)
{
    CellTexts texts;
    for (const QModelIndex &cell : cells)
        texts.emplace_back(cell, m_editor->text().trimmed().toStdString());
    const bool isWritten = write(texts);
    if (isWritten)
        endEditing();
    else
        setTone(*m_editor, "error");
    return isWritten;
}

void TableView::currentChanged(const QModelIndex &current, const QModelIndex &previous)
{
    QTableView::currentChanged(current, previous);
    if (m_editor && current != m_edited && !commit())
        m_editor->setFocus();
}

bool TableView::eventFilter(QObject *watched, QEvent *event)
{
    if (watched != m_editor)
        return QTableView::eventFilter(watched, event);
    if (event->type() == QEvent::FocusOut) {
        const Qt::FocusReason reason = static_cast<QFocusEvent *>(event)->reason();
        if (reason != Qt::PopupFocusReason && reason != Qt::ActiveWindowFocusReason)
            commit();
    }
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return false;
    const auto &press = static_cast<const QKeyEvent &>(*event);
    const bool isEnter = press.key() == Qt::Key_Return || press.key() == Qt::Key_Enter;
    // The window has a shortcut of its own for Ctrl+Enter.
    if (event->type() == QEvent::ShortcutOverride) {
        event->setAccepted(isEnter);
        return isEnter;
    }
    const std::map<int, QPoint> steps{{Qt::Key_Return, {0, 1}}, {Qt::Key_Enter, {0, 1}},
                                      {Qt::Key_Down, {0, 1}},   {Qt::Key_Up, {0, -1}},
                                      {Qt::Key_Tab, {1, 0}},    {Qt::Key_Backtab, {-1, 0}}};
    if (press.key() == Qt::Key_Escape) {
        endEditing();
        Q_EMIT reported("");
    } else if (isEnter && press.modifiers().testFlag(Qt::ControlModifier)) {
        commitTo(selectedIndexes());
    } else if (const auto step = steps.find(press.key()); step != steps.end()) {
        const QPoint next = QPoint(m_edited.column(), m_edited.row()) + step->second;
        if (commit() && m_model.hasIndex(next.y(), next.x()))
            selectionModel()->setCurrentIndex(m_model.index(next.y(), next.x()),
                                              QItemSelectionModel::ClearAndSelect);
    } else {
        return false;
    }
    return true;
}

bool TableView::event(QEvent *event)
{
    // These keys mean something else on the canvas.
    if (event->type() == QEvent::ShortcutOverride) {
        const QKeyCombination keys = static_cast<QKeyEvent *>(event)->keyCombination();
        event->setAccepted(keys == (Qt::CTRL | Qt::Key_D) ||
                           keys == QKeyCombination(Qt::Key_Backspace));
        return event->isAccepted();
    }
    return QTableView::event(event);
}

void TableView::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    // Keys that were typed before the editor had the focus are its own.
    if (m_editor && !event->text().isEmpty() && event->text().front().isPrint())
        m_editor->insert(event->text());
    else if (event->matches(QKeySequence::Copy))
        copy(TableFormat::Cells);
    else if (event->matches(QKeySequence::Paste))
        paste();
    else if (event->keyCombination() == (Qt::CTRL | Qt::Key_D))
        fillDown();
    else if (key == Qt::Key_Delete || key == Qt::Key_Backspace)
        unset();
    else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_F2)
        beginEditing();
    else if (!event->text().trimmed().isEmpty() && event->text().front().isPrint() &&
             !event->modifiers().testFlag(Qt::ControlModifier))
        beginEditing(event->text());
    else
        QTableView::keyPressEvent(event);
}

void TableView::contextMenuEvent(QContextMenuEvent *event)
{
    QMenu &menu = newContextMenu(this);
    menu.addAction("&Edit", Qt::Key_F2, this, [this] { beginEditing(); });
    menu.addAction("Fill &Down", Qt::CTRL | Qt::Key_D, this, &TableView::fillDown);
    menu.addAction("&Unset", Qt::Key_Delete, this, &TableView::unset);
    menu.addSeparator();
    menu.addAction("&Copy", QKeySequence::Copy, this, [this] { copy(TableFormat::Cells); });
    menu.addAction("&Paste", QKeySequence::Paste, this, &TableView::paste);
    menu.addSeparator();
    menu.addAction("Show in the &Graph", this, [this] { Q_EMIT m_document.tabRequested("Graph"); });
    menu.popup(event->globalPos());
}

} // namespace smith
