// Nodes, inputs and outputs, or weights as rows of text, ready to be sorted, filtered and printed.
#pragma once

#include "core/model/subject.h"

#include <absl/container/flat_hash_map.h>

#include <span>

namespace smith {

/// Most columns repeat a few values, so each is held once.
class TableColumn
{
public:
    enum class Kind : std::uint8_t { Name, Text, Type, Count, Seconds, Parameter };
    enum class State : std::uint8_t {
        None, // the row has no such thing
        Default,
        Set,
    };

    TableColumn(std::string name, Kind what) : title(std::move(name)), kind(what) {}

    std::string title;
    Kind kind;

    /// Rows come in order. Those that are skipped stay empty.
    void set(std::size_t row, std::string_view text, State state = State::Set);
    /// Ranks the values and finds the odd ones out. `groups` says which rows should be alike.
    void finish(std::size_t rowCount, const TableColumn *groups);

    /// The distinct texts. The first is empty.
    std::span<const std::string> values() const { return m_values; }
    std::uint32_t valueAt(std::size_t row) const { return m_cells[row].value; }
    const std::string &textAt(std::size_t row) const { return m_values[valueAt(row)]; }
    State stateAt(std::size_t row) const { return m_cells[row].state; }
    /// Whether nearly all other rows of its group agree on another value.
    bool isOddAt(std::size_t row) const { return m_cells[row].isOdd; }
    /// A value's place in the sorted column. Numbers go by their size.
    std::uint32_t rankOf(std::uint32_t value) const { return m_ranks[value]; }
    bool hasSetValue() const { return std::ranges::contains(m_cells, State::Set, &Cell::state); }

private:
    struct Cell
    {
        std::uint32_t value = 0;
        State state = State::None;
        bool isOdd = false;
    };

    void markOddCells(const TableColumn *groups);

    std::vector<std::string> m_values{""};
    absl::flat_hash_map<std::string, std::uint32_t> m_places{{"", 0}};
    std::vector<std::uint32_t> m_ranks;
    std::vector<Cell> m_cells;
};

struct Table
{
    std::vector<Subject> rows;
    std::vector<TableColumn> columns;
    /// Parameters that got no column, since there were too many.
    std::size_t omittedColumns = 0;
};

enum class TableFormat : std::uint8_t { Csv, Markdown, Cells };

/// `Cells` is what spreadsheets copy: tabs between the cells, and no titles. Names stay text in
/// each format.
std::string formatTable(const Table &table, std::span<const std::uint32_t> rows,
                        std::span<const std::size_t> columns, TableFormat format);

} // namespace smith
