#include "core/model/tensor/sparse_data.h"

#include "core/base/text.h"
#include "core/model/tensor/type_text.h"

namespace smith {
namespace {

constexpr std::uint64_t mostDenseStrings = 1U << 22U;
constexpr std::uint64_t mostScannedElements = 1U << 28U;
constexpr std::size_t mostNonZeros = 1U << 21U;

bool isZeroElement(const ElementType &type, std::string_view element)
{
    return type.kind == ElementType::Kind::String
               ? element.empty()
               : element.find_first_not_of('\0') == std::string_view::npos;
}

std::string elementIn(const ElementType &type, const std::string &bytes, std::size_t index)
{
    if (type.bits < 8)
        return {static_cast<char>(loadElement(type, bytes.data(), index))};
    return bytes.substr(index * type.byteCount(1), type.byteCount(1));
}

void putElement(const ElementType &type, std::string &bytes, std::size_t index,
                const std::string &element)
{
    if (type.bits < 8)
        storeElement(type, bytes.data(), index, static_cast<std::uint8_t>(element[0]));
    else
        bytes.replace(index * element.size(), element.size(), element);
}

struct StoredElements
{
    TensorData values;
    std::string bytes; // of the values, unless they are strings
    std::vector<std::uint64_t> positions;

    std::string at(std::size_t index) const
    {
        return values.strings ? (*values.strings)[index] : elementIn(*values.type, bytes, index);
    }
};

Result<std::vector<std::uint64_t>> linearPositions(const SparseTensor &tensor, std::uint64_t count)
{
    if (count == 0)
        return {};
    const auto &dims = tensor.proto().dims();
    const auto rank = static_cast<std::size_t>(dims.size());
    TRY_ASSIGN(const TensorData indices, dataOf(tensor.indices ? *tensor.indices : Tensor()));
    const bool isLinear = indices.dims.size() == 1;
    if (!indices.type->isInteger() || indices.count() != count * (isLinear ? 1 : rank))
        return fail(ErrorCode::Unreadable, "its indices do not fit its {}",
                    counted(count, "value"));
    TRY_ASSIGN(const auto numbers, indices.readBits(0, indices.count()));

    std::vector<std::uint64_t> positions = isLinear ? numbers : std::vector<std::uint64_t>(count);
    bool isInside = true;
    for (std::size_t at = 0; !isLinear && at < numbers.size(); ++at) {
        const auto size = static_cast<std::uint64_t>(dims[static_cast<int>(at % rank)]);
        isInside = isInside && numbers[at] < size;
        positions[at / rank] = positions[at / rank] * size + numbers[at];
    }
    if (!isInside || positions.back() >= elementCount(dims) ||
        std::ranges::adjacent_find(positions, std::greater_equal()) != positions.end())
        return fail(ErrorCode::Unreadable, "its indices do not ascend within {}",
                    formatType(tensor));
    return positions;
}

Result<StoredElements> storedElementsOf(const SparseTensor &tensor)
{
    if (!tensor.values || !elementCount(tensor.proto().dims()))
        return fail(ErrorCode::Refused, "{} is no valid type", formatType(tensor));
    StoredElements stored;
    TRY_ASSIGN(stored.values, dataOf(*tensor.values));
    TRY_ASSIGN(stored.positions, linearPositions(tensor, stored.values.count()));
    if (stored.values.bytes) {
        TRY_ASSIGN(stored.bytes, stored.values.bytes->slice({0, stored.values.bytes->size()}));
    }
    return stored;
}

void readDense(const StoredElements &stored, std::uint64_t offset, std::span<char> into)
{
    const ElementType &type = *stored.values.type;
    const auto bits = static_cast<std::uint64_t>(type.bits);
    const std::uint64_t first = offset * 8 / bits;
    const std::uint64_t end = (((offset + into.size()) * 8) + bits - 1) / bits;
    std::string bytes(type.byteCount(end - first), '\0');
    for (auto at = std::ranges::lower_bound(stored.positions, first);
         at != stored.positions.end() && *at < end; ++at)
        putElement(type, bytes, *at - first,
                   stored.at(static_cast<std::size_t>(at - stored.positions.begin())));
    bytes.copy(into.data(), into.size(), offset - (first * bits / 8));
}

// The indices keep their form: linear, or one row of coordinates each.
Result<Ref<SparseTensor>> withOnly(const SparseTensor &tensor, const ElementType &type,
                                   const Dims &dims, const ElementMap &elements)
{
    const bool isLinear = !tensor.indices || tensor.indices->proto().dims_size() != 2;
    std::vector<ElementBits> numbers;
    std::string bytes(type.byteCount(elements.size()), '\0');
    for (const auto &[index, entry] : elements | std::views::enumerate) {
        std::uint64_t rest = entry.first;
        numbers.resize(numbers.size() + (isLinear ? 1 : dims.size()), rest);
        for (std::size_t back = 1; !isLinear && back <= dims.size(); ++back) {
            const auto size = static_cast<std::uint64_t>(dims[dims.size() - back]);
            numbers[numbers.size() - back] = std::exchange(rest, rest / size) % size;
        }
        if (type.kind != ElementType::Kind::String)
            putElement(type, bytes, static_cast<std::size_t>(index), entry.second);
    }
    TensorData values{&type, {std::ssize(elements)}};
    if (type.kind == ElementType::Kind::String)
        values.strings = std::make_shared<std::vector<std::string>>(elements | std::views::values |
                                                                    std::ranges::to<std::vector>());
    else
        values.bytes = bytesInMemory(std::move(bytes));
    const TensorData indices{&int64Type(),
                             isLinear ? values.dims : Dims{std::ssize(elements), std::ssize(dims)},
                             bytesInMemory(packedBits(int64Type(), numbers))};

    const auto refilled = [](const Ref<Tensor> &old, const TensorData &data) {
        return old ? withData(*old, data, dataFormOf(*old))
                   : withData(Tensor(), data, DataForm::Raw);
    };
    auto copy = std::make_shared<SparseTensor>(tensor);
    copy->mutableProto().mutable_dims()->Assign(dims.begin(), dims.end());
    TRY_ASSIGN(copy->values, refilled(tensor.values, values));
    TRY_ASSIGN(copy->indices, refilled(tensor.indices, indices));
    return copy;
}

} // namespace

Result<TensorData> dataOf(const SparseTensor &tensor)
{
    TRY_ASSIGN(StoredElements stored, storedElementsOf(tensor));
    TensorData dense{stored.values.type,
                     {tensor.proto().dims().begin(), tensor.proto().dims().end()}};
    dense.nonZeros = std::make_shared<TensorData>(stored.values);
    if (!stored.values.strings) {
        dense.bytes = std::make_shared<ByteSource>(
            dense.type->byteCount(dense.count()),
            [stored = std::move(stored)](std::uint64_t offset, std::span<char> into) {
                readDense(stored, offset, into);
                return Result<>();
            });
        return dense;
    }
    if (dense.count() > mostDenseStrings)
        return fail(ErrorCode::Refused, "a sparse tensor of more than {} strings cannot be read",
                    grouped(mostDenseStrings));
    auto strings = std::make_shared<std::vector<std::string>>(dense.count());
    for (std::size_t index = 0; index < stored.positions.size(); ++index)
        (*strings)[stored.positions[index]] = stored.at(index);
    dense.strings = strings;
    return dense;
}

Result<Ref<SparseTensor>> withElements(const SparseTensor &tensor, const ElementMap &changed)
{
    TRY_ASSIGN(const StoredElements stored, storedElementsOf(tensor));
    ElementMap elements;
    for (std::size_t index = 0; index < stored.positions.size(); ++index)
        elements.emplace_hint(elements.end(), stored.positions[index], stored.at(index));
    for (const auto &[position, element] : changed) {
        if (isZeroElement(*stored.values.type, element))
            elements.erase(position);
        else
            elements[position] = element;
    }
    return withOnly(tensor, *stored.values.type,
                    {tensor.proto().dims().begin(), tensor.proto().dims().end()}, elements);
}

Result<Ref<SparseTensor>> withData(const SparseTensor &tensor, const TensorData &dense,
                                   const Progress &progress)
{
    constexpr std::uint64_t step = 1U << 16U;
    const ElementType &type = *dense.type;
    const std::uint64_t total = dense.count();
    if (total > mostScannedElements)
        return fail(ErrorCode::Refused,
                    "a sparse tensor of more than {} elements can only be edited cell by cell",
                    grouped(mostScannedElements));
    ElementMap elements;
    for (std::uint64_t first = 0; first < total; first += step) {
        const std::uint64_t count = std::min(step, total - first);
        TRY_ASSIGN(const std::string bytes,
                   dense.bytes ? dense.bytes->slice({type.byteCount(first), type.byteCount(count)})
                               : std::string());
        for (std::uint64_t index = 0; index < count; ++index) {
            std::string element =
                dense.strings ? (*dense.strings)[first + index] : elementIn(type, bytes, index);
            if (!isZeroElement(type, element))
                elements.emplace_hint(elements.end(), first + index, std::move(element));
        }
        if (elements.size() > mostNonZeros)
            return fail(ErrorCode::Refused,
                        "more than {} of the values are not zero, the limit for a sparse tensor",
                        grouped(mostNonZeros));
        TRY(progress.advance(first, total));
    }
    return withOnly(tensor, type, dense.dims, elements);
}

} // namespace smith
