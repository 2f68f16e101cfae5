#include "core/analysis/table/table.h"

#include "core/base/natural_order.h"
#include "core/base/text.h"
#include "core/model/literals/cell_text.h"

#include <QRegularExpression>

#include <charconv>
#include <cmath>

namespace smith {
namespace {

std::optional<double> numberIn(std::string_view text)
{
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() && !std::isnan(number)
               ? std::optional(number)
               : std::nullopt;
}

std::string markdownCell(std::string_view text)
{
    // An underscore between two letters or digits starts no emphasis.
    static const QRegularExpression markup(
        R"(([\\|`*<>&~$]|\](?=[(\[])|(?<![[:alnum:]])_|_(?![[:alnum:]])))");
    return QString::fromStdString(printable(text)).replace(markup, R"(\\1)").toStdString();
}

// A list such as "-1, 2" starts as a formula does, but a spreadsheet can compute nothing from it.
std::string spreadsheetCell(std::string_view text, char separator)
{
    if (text.find_first_not_of("0123456789+-.e, ") != std::string_view::npos)
        return spreadsheetField(text, separator);
    return text.contains(separator) ? formatted("\"{}\"", text) : std::string(text);
}

} // namespace

void TableColumn::set(std::size_t row, std::string_view text, State state)
{
    const auto [place, isNew] = m_places.try_emplace(text, m_values.size());
    if (isNew)
        m_values.emplace_back(text);
    m_cells.resize(row + 1);
    m_cells[row] = {place->second, state};
}

void TableColumn::finish(std::size_t rowCount, const TableColumn *groups)
{
    m_cells.resize(rowCount);
    m_places = {};
    const std::vector<std::optional<double>> numbers(std::from_range,
                                                     m_values | std::views::transform(numberIn));
    std::vector<std::uint32_t> order(
        std::from_range, std::views::iota(0U, static_cast<std::uint32_t>(m_values.size())));
    std::ranges::stable_sort(order | std::views::drop(1), [&](std::uint32_t a, std::uint32_t b) {
        if (numbers[a] || numbers[b])
            return numbers[a] && (!numbers[b] || numbers[a] < numbers[b]);
        return isBeforeNaturally(m_values[a], m_values[b]);
    });
    m_ranks.resize(order.size());
    for (std::uint32_t rank = 0; const std::uint32_t value : order)
        m_ranks[value] = rank++;
    if (kind == Kind::Parameter)
        markOddCells(groups);
}

void TableColumn::markOddCells(const TableColumn *groups)
{
    struct Tally
    {
        std::size_t rows = 0;
        std::size_t mostAlike = 0;
    };
    const auto groupOf = [&](std::size_t row) {
        return groups != nullptr ? groups->valueAt(row) : 0;
    };
    absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> counts;
    absl::flat_hash_map<std::uint32_t, Tally> tallies;
    auto filled = std::views::iota(0UZ, m_cells.size()) |
                  std::views::filter([&](std::size_t row) { return stateAt(row) != State::None; });
    for (const std::size_t row : filled) {
        Tally &tally = tallies[groupOf(row)];
        tally = {tally.rows + 1, std::max(tally.mostAlike, ++counts[{groupOf(row), valueAt(row)}])};
    }
    for (const std::size_t row : filled) {
        const Tally tally = tallies[groupOf(row)];
        const std::size_t alike = counts[{groupOf(row), valueAt(row)}];
        m_cells[row].isOdd = 4 * tally.mostAlike >= 3 * tally.rows && alike < tally.mostAlike &&
                             alike <= std::max<std::size_t>(1, tally.rows / 20);
    }
}

std::string formatTable(const Table &table, std::span<const std::uint32_t> rows,
                        std::span<const std::size_t> columns, TableFormat format)
{
    const bool isMarkdown = format == TableFormat::Markdown;
    const char separator = format == TableFormat::Csv ? ',' : '\t';
    std::string text;
    const auto addLine = [&](const auto &textOf) {
        const std::string cells = joined(
            columns, isMarkdown ? " | " : std::string(1, separator), [&](std::size_t column) {
                const std::string_view cell = textOf(table.columns[column]);
                return isMarkdown ? markdownCell(cell) : spreadsheetCell(cell, separator);
            });
        text += isMarkdown ? formatted("| {} |\n", cells) : cells + "\n";
    };
    if (format != TableFormat::Cells)
        addLine([](const TableColumn &column) { return std::string_view(column.title); });
    if (isMarkdown)
        addLine([](const TableColumn &column) {
            return column.kind == TableColumn::Kind::Count ? "--:" : "---";
        });
    for (const std::uint32_t row : rows)
        addLine([row](const TableColumn &column) { return std::string_view(column.textAt(row)); });
    return text;
}

} // namespace smith
