#include "core/model/literals/cell_text.h"

#include "core/base/text.h"
#include "core/model/literals/number_list.h"
#include "core/model/literals/string_text.h"

namespace smith {
namespace {

bool looksLikeFormula(std::string_view text)
{
    const std::size_t first = text.find_first_not_of("' ");
    return first != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[first]);
}

// Spreadsheets put quotes only around a cell that needs them, so a cell may also just start with
// one.
std::string takeField(std::string_view &text)
{
    std::string quoted;
    for (std::size_t at = 1; text.starts_with('"') && at < text.size(); quoted += text[at++]) {
        if (text[at] != '"')
            continue;
        ++at;
        if (at == text.size() || std::string_view("\t\r\n").contains(text[at])) {
            text.remove_prefix(at);
            return quoted;
        }
        if (text[at] != '"')
            break;
    }
    const std::string_view plain = text.substr(0, text.find_first_of("\t\r\n"));
    text.remove_prefix(plain.size());
    return std::string(plain);
}

CellRows splitCells(std::string_view text)
{
    CellRows rows;
    while (!text.empty()) {
        std::vector<std::string> &row = rows.emplace_back();
        for (row.push_back(takeField(text)); text.starts_with('\t'); row.push_back(takeField(text)))
            text.remove_prefix(1);
        text.remove_prefix(std::min<std::size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
    }
    return rows;
}

// `1,234.5` counts as one, and is refused as such.
bool isOneCell(const ElementType &type, std::string_view line)
{
    return parseCell(type, line) ||
           (line.find_first_of(" [(;") == std::string_view::npos &&
            std::ranges::count(line, ',') <= 1 && std::ranges::count(line, '.') <= 1);
}

Result<std::vector<std::string>> listedCells(const ElementType &type, std::string_view line)
{
    const TypedText typed(line);
    // Python prints a table as `[[1, 2],` and ` [3, 4]]`.
    std::string_view list = withoutConstructor(typed.text());
    if (list.starts_with('[') && list.contains(']'))
        list = list.substr(0, list.find(']') + 1).substr(list.rfind('[', list.find(']')));
    if (typed.text().find('[', typed.text().find(']')) != std::string_view::npos)
        return fail(ErrorCode::BadValue, "it holds several lists; put each on a line of its own");
    TRY_ASSIGN(const auto numbers, parseNumberList(type, typed, list));
    std::vector<std::string> cells;
    for (const std::span<const ElementBits> parts : numbers | std::views::chunk(type.partCount()))
        cells.push_back(formatParts(type, parts));
    return cells;
}

} // namespace

Result<std::vector<std::string>> readCells(const TensorData &data, std::uint64_t first,
                                           std::size_t count, std::uint64_t stride)
{
    std::vector<std::string> cells;
    const std::size_t perRead = stride == 1 ? count : 1;
    for (std::size_t at = 0; data.strings && at < count; ++at)
        cells.push_back(formatString((*data.strings)[first + (at * stride)]));
    for (std::size_t at = 0; data.bytes && at < count; at += perRead) {
        TRY_ASSIGN(const auto numbers, data.readBits(first + (at * stride), perRead));
        for (const std::span<const ElementBits> parts :
             numbers | std::views::chunk(data.type->partCount()))
            cells.push_back(formatParts(*data.type, parts));
    }
    return cells;
}

Result<std::string> parseCell(const ElementType &type, std::string_view text)
{
    if (type.kind == ElementType::Kind::String)
        return parseString(text);
    const TypedText typed(text);
    if (type.kind == ElementType::Kind::Complex) {
        TRY_ASSIGN(const auto parts, parseComplex(type, typed.text()));
        return packedBits(type, parts);
    }
    TRY_ASSIGN(const ElementBits bits, parseLoneElement(type, typed.text()));
    return packedBits(type, {&bits, 1});
}

std::string spreadsheetField(std::string_view text, char separator)
{
    std::string field = (looksLikeFormula(text) ? "'" : "") + std::string(text);
    if (!field.empty() && field.find_first_of("\"\r\n\t;") == std::string::npos &&
        !field.contains(separator))
        return field;
    for (std::size_t at = field.find('"'); at != std::string::npos; at = field.find('"', at + 2))
        field.insert(at, 1, '"');
    return '"' + field + '"';
}

Result<CellRows> parsePastedCells(const ElementType &type, std::string_view text)
{
    const bool isStrings = type.kind == ElementType::Kind::String;
    const std::string_view inner = withoutConstructor(trimmed(text));
    CellRows rows =
        isStrings ? parsePastedText(text) : splitCells(inner == trimmed(text) ? text : inner);
    if (!isStrings) {
        while (!rows.empty() && std::ranges::all_of(rows.back(), [](const std::string &cell) {
            return trimmed(cell).empty();
        }))
            rows.pop_back();
    }
    if (rows.empty())
        return fail(ErrorCode::BadValue, "there is no text to paste");
    for (const auto &[index, row] : rows | std::views::enumerate) {
        if (isStrings || text.contains('\t') || isOneCell(type, row[0]))
            continue;
        const auto cells = listedCells(type, row[0]);
        if (!cells)
            return failIn(formatted("line {}", index + 1), cells.error());
        row = *cells;
    }
    return rows;
}

CellRows parsePastedText(std::string_view text)
{
    CellRows rows = splitCells(text);
    for (std::string &cell : rows | std::views::join) {
        if (cell.starts_with('\'') && looksLikeFormula(cell))
            cell.erase(0, 1);
    }
    return rows;
}

} // namespace smith
