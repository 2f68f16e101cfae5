#include "core/transform/basic/cell_block.h"

#include "core/base/text.h"
#include "core/model/literals/cell_text.h"
#include "core/model/literals/number_text.h"

#include <cmath>

namespace smith {
namespace {

constexpr std::uint64_t mostCopiedCells = 1'000'000;
constexpr std::uint64_t mostWrittenCells = 100'000;

Result<proto::SetTensor::Cells> cellsIn(const TensorData &data, const Plane &plane, CellBlock block)
{
    if (block.rows * block.columns > mostWrittenCells)
        return fail(ErrorCode::Refused,
                    "at most {} cells can be changed at once; import an .npy file instead",
                    grouped(mostWrittenCells));
    proto::SetTensor::Cells cells;
    cells.mutable_dims()->Assign(data.dims.begin(), data.dims.end());
    for (std::uint64_t row = 0; row < block.rows; ++row) {
        for (std::uint64_t column = 0; column < block.columns; ++column)
            cells.add_index(plane.indexAt(block.row + row, block.column + column));
    }
    return cells;
}

// `*2`, `/=3`, `+=1` or `-=1`. Without the equals sign, the last two would be numbers.
std::optional<std::pair<char, std::string_view>> arithmeticIn(std::string_view text)
{
    text = trimmed(text);
    const bool hasEquals = text.size() > 1 && text[1] == '=';
    if (text.empty() || !std::string_view(hasEquals ? "*/+-" : "*/").contains(text.front()))
        return std::nullopt;
    return std::pair(text.front(), trimmed(text.substr(hasEquals ? 2 : 1)));
}

Result<std::string> computedCell(const ElementType &type, double old, char sign, double operand)
{
    constexpr double largestExactInteger = 0x1p53;
    const double result =
        sign == '*' ? old * operand
                    : (sign == '/' ? old / operand : old + (sign == '+' ? operand : -operand));
    if (type.isInteger() && std::max(std::abs(old), std::abs(result)) >= largestExactInteger)
        return fail(ErrorCode::BadValue,
                    "integers this large cannot be computed exactly; type the new value");
    return type.isInteger() && result == std::floor(result) ? formatted("{:.0f}", result + 0.0)
                                                            : formatted("{}", result);
}

Result<> addComputedValues(const TensorData &data, char sign, std::string_view operandText,
                           proto::SetTensor::Cells &cells)
{
    const ElementType &wide = *findElementType(onnx::TensorProto::DOUBLE);
    if (!data.type->isInteger() && data.type->kind != ElementType::Kind::Float)
        return fail(ErrorCode::BadValue, "there is no arithmetic on {}", data.type->name);
    TRY_ASSIGN(const ElementBits operandBits, parseLoneElement(wide, operandText));
    const double operand = elementAsDouble(wide, operandBits);
    if (sign == '/' && operand == 0)
        return fail(ErrorCode::BadValue, "that is a division by zero");
    for (const std::uint64_t index : cells.index()) {
        TRY_ASSIGN(const std::vector<ElementBits> old, data.readBits(index, 1));
        TRY_ASSIGN(
            *cells.add_value(),
            computedCell(*data.type, elementAsDouble(*data.type, old.front()), sign, operand));
    }
    return {};
}

} // namespace

Result<std::string> copyCells(const TensorData &data, const Plane &plane, CellBlock block)
{
    if (block.rows * block.columns > mostCopiedCells)
        return fail(ErrorCode::Refused, "at most {} cells can be copied; export the tensor instead",
                    grouped(mostCopiedCells));
    // One column is read in one go too.
    const bool isColumn = block.columns == 1;
    std::string text;
    for (std::uint64_t row = 0; row < (isColumn ? 1 : block.rows); ++row) {
        TRY_ASSIGN(const auto cells, readCells(data, plane.indexAt(block.row + row, block.column),
                                               isColumn ? block.rows : block.columns,
                                               isColumn ? plane.rowStride : plane.columnStride));
        text += joined(cells, isColumn ? "\n" : "\t", [&](const std::string &cell) {
            return data.strings ? spreadsheetField(cell, '\t') : cell;
        });
        text += block.rows > 1 ? "\n" : "";
    }
    return text;
}

Result<proto::SetTensor::Cells> fillCells(const TensorData &data, const Plane &plane,
                                          CellBlock block, const std::string &value)
{
    TRY_ASSIGN(proto::SetTensor::Cells cells, cellsIn(data, plane, block));
    if (const auto arithmetic = data.bytes ? arithmeticIn(value) : std::nullopt)
        TRY(addComputedValues(data, arithmetic->first, arithmetic->second, cells));
    else
        cells.add_value(value);
    return cells;
}

Result<proto::SetTensor::Cells> pasteCells(const TensorData &data, const Plane &plane,
                                           CellBlock block, std::string_view text)
{
    TRY_ASSIGN(const CellRows rows, parsePastedCells(*data.type, text));
    const std::size_t width = rows.front().size();
    const auto mayBeTwo = [](const std::vector<std::string> &row) {
        return row.size() == 1 && row[0].contains(',');
    };
    if (data.bytes && rows.size() > 1 && block.column + 1 < plane.columns &&
        std::ranges::all_of(rows, mayBeTwo))
        return fail(ErrorCode::BadValue,
                    "{} could be one number or two; paste it with decimal points, or with tabs "
                    "between the columns",
                    inQuotes(rows[0][0]));
    if (rows.size() == 1 && width == 1)
        return fillCells(data, plane, block, rows[0][0]);
    for (const auto &[index, row] : rows | std::views::enumerate) {
        if (row.size() != width)
            return fail(ErrorCode::BadValue, "line {} has {}, but the first has {}", index + 1,
                        counted(row.size(), "cell"), width);
    }
    // A list goes down a tensor that is shown as one column.
    const bool isTurned = rows.size() == 1 && plane.columns == 1;
    block.rows = isTurned ? width : rows.size();
    block.columns = isTurned ? 1 : width;
    if (block.rows > plane.rows - block.row || block.columns > plane.columns - block.column) {
        return fail(ErrorCode::BadValue,
                    "{} × {} cells do not fit: from here there is room for {} × {}", block.rows,
                    block.columns, plane.rows - block.row, plane.columns - block.column);
    }
    TRY_ASSIGN(proto::SetTensor::Cells cells, cellsIn(data, plane, block));
    for (const std::string &cell : rows | std::views::join)
        cells.add_value(cell);
    return cells;
}

} // namespace smith
