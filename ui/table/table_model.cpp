#include "ui/table/table_model.h"

#include "core/base/text.h"
#include "core/runtime/profile.h"
#include "ui/theme/icons.h"
#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

QString shownText(const TableColumn &column, const std::string &text)
{
    if (text.empty())
        return {};
    if (column.kind == TableColumn::Kind::Count)
        return text == "0" ? QString() : toQt(grouped(toQt(text).toULongLong()));
    if (column.kind == TableColumn::Kind::Seconds)
        return toQt(durationText(toQt(text).toDouble()));
    return displayName(elided(text, 300));
}

bool holdsNumbers(const TableColumn &column)
{
    return column.kind == TableColumn::Kind::Count || column.kind == TableColumn::Kind::Seconds;
}

} // namespace

std::vector<std::uint32_t> TableModel::shownRows(const Table &table) const
{
    std::vector<std::uint32_t> rows(
        std::from_range, std::views::iota(0U, static_cast<std::uint32_t>(table.rows.size())));
    for (const TableColumn &column : table.columns) {
        if (const auto hidden = m_hidden.find(column.title); hidden != m_hidden.end())
            std::erase_if(rows, [&](std::uint32_t row) {
                return hidden->second.contains(column.textAt(row));
            });
    }
    const auto sorted = std::ranges::find(table.columns, m_sortedTitle, &TableColumn::title);
    if (sorted == table.columns.end())
        return rows;
    // Empty cells come last in both directions, as in a spreadsheet.
    std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) {
        const std::uint32_t rank = sorted->rankOf(sorted->valueAt(row));
        return m_order == Qt::AscendingOrder ? rank - 1 : UINT32_MAX - rank;
    });
    return rows;
}

void TableModel::setTable(Ref<Table> table)
{
    std::erase_if(m_hidden, [&](const auto &filter) {
        return !std::ranges::contains(table->columns, filter.first, &TableColumn::title);
    });
    std::vector<std::uint32_t> rows = shownRows(*table);
    const auto isSameRow = [&](std::uint32_t now, std::uint32_t before) {
        return table->rows[now].node == m_table->rows[before].node &&
               (table->rows[now].node != 0 || now == before);
    };
    // After an edit the cells are mostly where they were, and then an open editor stays open.
    const bool isSameGrid = !rows.empty() && std::ranges::equal(rows, m_rows, isSameRow) &&
                            std::ranges::equal(table->columns, m_table->columns, {},
                                               &TableColumn::title, &TableColumn::title);
    if (!isSameGrid)
        beginResetModel();
    m_table = std::move(table);
    m_rows = std::move(rows);
    if (isSameGrid)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    else
        endResetModel();
}

void TableModel::reorder()
{
    beginResetModel();
    m_rows = shownRows(*m_table);
    endResetModel();
}

void TableModel::sort(int column, Qt::SortOrder order)
{
    m_sortedTitle = column >= 0 && column < columnCount() ? columnAt(column).title : "";
    m_order = order;
    reorder();
}

int TableModel::sortedColumn() const
{
    const auto found = std::ranges::find(m_table->columns, m_sortedTitle, &TableColumn::title);
    return found != m_table->columns.end() ? static_cast<int>(found - m_table->columns.begin())
                                           : -1;
}

std::set<std::string> TableModel::hiddenValues(int column) const
{
    const auto found = m_hidden.find(columnAt(column).title);
    return found != m_hidden.end() ? found->second : std::set<std::string>();
}

void TableModel::hideValues(int column, std::set<std::string> values)
{
    if (values.empty())
        m_hidden.erase(columnAt(column).title);
    else
        m_hidden[columnAt(column).title] = std::move(values);
    reorder();
}

void TableModel::clearFilters()
{
    m_hidden.clear();
    reorder();
}

void TableModel::showSelection(Selection selection)
{
    m_selection = std::move(selection);
    if (!m_rows.empty())
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1),
                           {Qt::BackgroundRole});
}

bool TableModel::isSelected(int row) const
{
    const Subject &subject = subjectAt(row);
    if (subject.node != 0)
        return std::ranges::binary_search(m_selection.nodes, subject.node);
    return subject.graph == m_selection.graph &&
           (subject.value == m_selection.value ||
            std::ranges::contains(m_selection.values, subject.value));
}

const std::string &TableModel::textAt(const QModelIndex &cell) const
{
    return columnAt(cell.column()).textAt(m_rows[static_cast<std::size_t>(cell.row())]);
}

int TableModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int TableModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_table->columns.size());
}

QVariant TableModel::data(const QModelIndex &cell, int role) const
{
    const TableColumn &column = columnAt(cell.column());
    const std::uint32_t row = m_rows[static_cast<std::size_t>(cell.row())];
    const bool isDefault = column.stateAt(row) == TableColumn::State::Default;
    switch (role) {
    case Qt::DisplayRole:
        return shownText(column, column.textAt(row));
    case Qt::ToolTipRole:
        return asToolTip(
            shownText(column, column.textAt(row)) +
            (isDefault && cell.column() > 0 ? "\nNot set, so this is the default." : "") +
            (column.isOddAt(row) ? "\nNearly all others of this operator differ." : ""));
    case Qt::ForegroundRole:
        return isDefault ? Theme::current().faint : Theme::current().text;
    case Qt::BackgroundRole:
        return isSelected(cell.row()) ? Theme::current().hover : QVariant();
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignVCenter |
                                (holdsNumbers(column) ? Qt::AlignRight : Qt::AlignLeft));
    case oddRole:
        return column.isOddAt(row);
    default:
        return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section >= columnCount())
        return {};
    const TableColumn &column = columnAt(section);
    switch (role) {
    case Qt::DisplayRole:
        return column.title == "macs" ? "MACs" : displayName(column.title);
    case Qt::DecorationRole:
        return m_hidden.contains(column.title) ? icon("search", &Theme::accent) : QVariant();
    case Qt::ToolTipRole:
        return "Click to sort. Right-click to filter.";
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignVCenter |
                                (holdsNumbers(column) ? Qt::AlignRight : Qt::AlignLeft));
    default:
        return {};
    }
}

} // namespace smith
