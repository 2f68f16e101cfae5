#include "core/runtime/compare/batch_slices.h"

#include "core/model/summary.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/plane.h"

namespace smith {
namespace {

Result<TensorData> sliceAlong(const TensorData &data, std::size_t axis, std::int64_t first,
                              std::int64_t count)
{
    const std::uint64_t stride = strideOf(data.dims, axis);
    const std::uint64_t length = stride * static_cast<std::uint64_t>(count);
    const std::uint64_t period = stride * static_cast<std::uint64_t>(data.dims[axis]);
    std::vector<ElementBits> numbers;
    std::vector<std::string> strings;
    for (std::uint64_t start = stride * static_cast<std::uint64_t>(first); start < data.count();
         start += period) {
        if (data.strings) {
            strings.append_range(std::span(*data.strings).subspan(start, length));
        } else {
            TRY_ASSIGN(const auto part, data.readBits(start, length));
            numbers.append_range(part);
        }
    }
    TensorData slice{data.type, data.dims};
    slice.dims[axis] = count;
    if (data.strings)
        slice.strings = std::make_shared<std::vector<std::string>>(std::move(strings));
    else
        slice.bytes = bytesInMemory(packedBits(data.type->part(), numbers));
    return slice;
}

} // namespace

BatchPairing pairBatches(const Model &before, const Model &after)
{
    BatchPairing pairing;
    for (const auto &[old, now] :
         std::views::zip(realInputs(*before.graph), realInputs(*after.graph))) {
        const auto &olds = old->proto().type().tensor_type().shape().dim();
        const auto &news = now->proto().type().tensor_type().shape().dim();
        const auto [oldSize, newSize] =
            std::ranges::mismatch(olds, news, [](const Dimension &a, const Dimension &b) {
                return isSameSize(a, b) || (a.dim_value() <= 0 && b.value_case() == 0);
            });
        if (oldSize == olds.end() || newSize == news.end())
            continue;
        pairing.axes[now->name()] = static_cast<std::size_t>(oldSize - olds.begin());
        const std::int64_t oldNumber = std::clamp<std::int64_t>(oldSize->dim_value(), 1, INT32_MAX);
        pairing.newSize = newSize->dim_value() > 0 ? newSize->dim_value() : (2 * oldNumber) + 1;
        pairing.oldSize = oldSize->dim_value() > 0 ? oldSize->dim_value() : pairing.newSize;
    }
    return pairing;
}

Result<NamedValues> samplesOfInputs(NamedValues inputs, const BatchPairing &pairing,
                                    std::int64_t first, std::int64_t count)
{
    for (NamedValue &input : inputs) {
        if (const auto axis = pairing.axes.find(input.name); axis != pairing.axes.end()) {
            TRY_ASSIGN(input.value.tensor,
                       sliceAlong(input.value.tensor, axis->second, first, count));
        }
    }
    return inputs;
}

Result<RunValue> samplesOfOutput(const RunValue &all, const RunValue &some, std::int64_t first,
                                 std::int64_t count, std::int64_t total)
{
    RunValue part = all;
    if (all.kind == RunValue::Kind::Sequence && std::ssize(all.items) == total &&
        std::ssize(some.items) == count) {
        part.items.assign_range(all.items | std::views::drop(first) | std::views::take(count));
        return part;
    }
    for (auto &&[item, other] : std::views::zip(part.items, some.items)) {
        TRY_ASSIGN(item, samplesOfOutput(item, other, first, count, total));
    }
    const auto [large, small] = std::ranges::mismatch(all.tensor.dims, some.tensor.dims);
    if (large != all.tensor.dims.end() && small != some.tensor.dims.end() && *large % total == 0 &&
        *large / total * count == *small) {
        TRY_ASSIGN(part.tensor,
                   sliceAlong(all.tensor, static_cast<std::size_t>(large - all.tensor.dims.begin()),
                              *large / total * first, *small));
    }
    return part;
}

} // namespace smith
