// A table as the view shows it: sorted, filtered and marked.
#pragma once

#include "core/analysis/table/table.h"
#include "ui/document/selection.h"

#include <QAbstractTableModel>

#include <set>

namespace smith {

class TableModel : public QAbstractTableModel
{
public:
    using QAbstractTableModel::QAbstractTableModel;

    const Table &table() const { return *m_table; }
    /// Keeps the order and the filters, which go by the columns' titles.
    void setTable(Ref<Table> table);
    /// The table's rows as they are shown.
    std::span<const std::uint32_t> rows() const { return m_rows; }
    const Subject &subjectAt(int row) const
    {
        return m_table->rows[m_rows[static_cast<std::size_t>(row)]];
    }
    const TableColumn &columnAt(int column) const
    {
        return m_table->columns[static_cast<std::size_t>(column)];
    }
    /// As it is typed and copied.
    const std::string &textAt(const QModelIndex &cell) const;

    /// -1 is the model's own order.
    void sort(int column, Qt::SortOrder order) override;
    int sortedColumn() const;
    Qt::SortOrder sortOrder() const { return m_order; }
    /// The values whose rows are left out.
    std::set<std::string> hiddenValues(int column) const;
    void hideValues(int column, std::set<std::string> values);
    bool isFiltered() const { return !m_hidden.empty(); }
    void clearFilters();

    /// Its rows are tinted.
    void showSelection(Selection selection);
    bool isSelected(int row) const;

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &cell, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    static constexpr int oddRole = Qt::UserRole;

private:
    std::vector<std::uint32_t> shownRows(const Table &table) const;
    void reorder();

    Ref<Table> m_table = std::make_shared<const Table>();
    std::vector<std::uint32_t> m_rows;
    std::string m_sortedTitle;
    Qt::SortOrder m_order = Qt::AscendingOrder;
    std::map<std::string, std::set<std::string>> m_hidden; // by the column's title
    Selection m_selection;
};

} // namespace smith
