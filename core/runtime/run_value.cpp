#include "core/runtime/run_value.h"

#include "core/base/text.h"
#include "core/model/literals/cell_text.h"
#include "core/model/tensor/type_text.h"
#include "proto/runner.pb.h"

namespace smith {
namespace {

// Nothing unless all are maps of numbers, with the same keys.
Result<std::optional<ValuePart>> tableOfMaps(std::span<const RunValue> maps)
{
    const auto isFlat = [](const RunValue &map) {
        return map.kind == RunValue::Kind::Map && map.items[1].tensor.bytes;
    };
    if (maps.empty() || !std::ranges::all_of(maps, isFlat))
        return std::nullopt;
    const TensorData &keys = maps.front().items[0].tensor;
    std::string bytes;
    for (const RunValue &map : maps) {
        TRY_ASSIGN(const bool hasSameKeys, haveSameData(keys, map.items[0].tensor));
        if (!hasSameKeys)
            return std::nullopt;
        const ByteSource &values = *map.items[1].tensor.bytes;
        TRY_ASSIGN(const std::string row, values.slice({0, values.size()}));
        bytes += row;
    }
    TRY_ASSIGN(auto names, readCells(keys, 0, keys.count()));
    return ValuePart{{},
                     {maps.front().items[1].tensor.type,
                      {std::ssize(maps), std::ssize(names)},
                      bytesInMemory(std::move(bytes))},
                     std::move(names)};
}

Result<> gatherParts(const RunValue &value, const std::string &suffix,
                     std::vector<ValuePart> &parts)
{
    if (value.kind == RunValue::Kind::Tensor) {
        parts.push_back({suffix, value.tensor});
        return {};
    }
    const bool isMap = value.kind == RunValue::Kind::Map;
    TRY_ASSIGN(auto table, tableOfMaps(isMap ? std::span(&value, 1) : std::span(value.items)));
    if (table) {
        parts.emplace_back(*std::move(table)).suffix = suffix;
        return {};
    }
    for (const auto &[index, item] : value.items | std::views::enumerate) {
        const std::string step =
            isMap ? std::array{" keys", " values"}[static_cast<std::size_t>(index)]
                  : formatted("[{}]", index);
        TRY(gatherParts(item, value.kind == RunValue::Kind::Optional ? suffix : suffix + step,
                        parts));
    }
    return {};
}

} // namespace

Result<std::vector<ValuePart>> partsOf(const RunValue &value)
{
    std::vector<ValuePart> parts;
    TRY(gatherParts(value, {}, parts));
    return parts;
}

std::string describeType(const RunValue &value)
{
    if (value.kind == RunValue::Kind::Tensor)
        return formatType(value.tensor.type->code, value.tensor.dims);
    if (value.kind == RunValue::Kind::Map)
        return "map of " + counted(value.items[0].tensor.count(), "key");
    if (value.kind == RunValue::Kind::Optional)
        return value.items.empty() ? "none" : describeType(value.items.front());
    const bool hasMaps = !value.items.empty() && value.items.front().kind == RunValue::Kind::Map;
    return "sequence of " + counted(value.items.size(), hasMaps ? "map" : "tensor");
}

Result<std::string> previewOf(const RunValue &value)
{
    constexpr std::uint64_t mostCells = 6;
    TRY_ASSIGN(const auto parts, partsOf(value));
    if (parts.empty())
        return {};
    const ValuePart &part = parts.front();
    const std::uint64_t inRow =
        part.columnNames.empty() ? part.data.count() : part.columnNames.size();
    TRY_ASSIGN(auto cells, readCells(part.data, 0, std::min(inRow, mostCells)));
    for (auto &&[key, cell] : std::views::zip(part.columnNames, cells))
        cell = formatted("{}: {}", elided(key, 30), cell);
    const bool isWhole = parts.size() == 1 && cells.size() == part.data.count();
    return joined(cells, ", ", [](const std::string &cell) { return elided(cell, 60); }) +
           (isWhole ? "" : ", …");
}

Result<Comparison> compareValues(const RunValue &before, const RunValue &after, Tolerance tolerance,
                                 const Progress &progress)
{
    TRY_ASSIGN(const auto olds, partsOf(before));
    TRY_ASSIGN(const auto news, partsOf(after));
    Comparison comparison;
    if (olds.size() != news.size() || (!olds.empty() && olds.front().suffix != news.front().suffix))
        return Comparison{formatted("{} → {}", describeType(before), describeType(after)), true};
    for (const auto &[old, now] : std::views::zip(olds, news)) {
        if (old.columnNames != now.columnNames)
            comparison.mismatch = "the keys differ";
        TRY(compareTensors(old.data, now.data, tolerance, comparison, progress));
    }
    return comparison;
}

RunValue valueOfOutput(const proto::RunnerValue &header, const Ref<InputFile> &file)
{
    RunValue value{static_cast<RunValue::Kind>(header.kind())};
    for (const proto::RunnerValue &item : header.item())
        value.items.push_back(valueOfOutput(item, file));
    if (value.kind != RunValue::Kind::Tensor)
        return value;
    TensorData &data = value.tensor;
    data = {findElementType(header.element_type()), {header.dims().begin(), header.dims().end()}};
    if (data.type->kind == ElementType::Kind::String)
        data.strings =
            std::make_shared<std::vector<std::string>>(header.text().begin(), header.text().end());
    else
        data.bytes = file ? bytesInFile(file, {header.offset(), data.type->byteCount(data.count())})
                          : bytesInMemory(header.data());
    return value;
}

} // namespace smith
