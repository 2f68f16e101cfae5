#include "core/model/tensor/dequantize.h"

#include "core/model/tensor/constants.h"
#include "core/model/tensor/packed_weights.h"
#include "core/model/tensor/plane.h"

namespace smith {
namespace {

struct Quantization
{
    TensorData values;
    TensorData scale;
    std::optional<TensorData> zeroPoint;
    const ElementType *output = nullptr;
    std::uint64_t inner = 1;    // elements between neighbours on the axis
    std::uint64_t channels = 1; // on the axis; 1 for a single scale
    std::uint64_t blockSize = 0;

    std::uint64_t scaleIndex(std::uint64_t index) const
    {
        const std::uint64_t channel = index / inner % channels;
        if (blockSize == 0)
            return channel;
        const std::uint64_t blocks = (channels + blockSize - 1) / blockSize;
        return (((index / inner / channels * blocks) + (channel / blockSize)) * inner) +
               (index % inner);
    }

    Result<> read(std::uint64_t offset, std::span<char> into) const
    {
        const std::uint64_t width = output->byteCount(1);
        const std::uint64_t first = offset / width;
        std::vector<double> numbers(((offset + into.size() + width - 1) / width) - first);
        TRY(values.readNumbers(first, numbers));
        const auto indices =
            std::views::iota(first, first + numbers.size()) |
            std::views::transform([&](std::uint64_t index) { return scaleIndex(index); }) |
            std::ranges::to<std::vector>();
        const auto [lowest, highest] = std::ranges::minmax(indices);
        std::vector<double> scales(highest - lowest + 1);
        std::vector<double> zeros(scales.size());
        TRY(scale.readNumbers(lowest, scales));
        if (zeroPoint)
            TRY(zeroPoint->readNumbers(lowest, zeros));

        std::string bytes(numbers.size() * width, '\0');
        for (std::size_t at = 0; at < numbers.size(); ++at) {
            const double value =
                (numbers[at] - zeros[indices[at] - lowest]) * scales[indices[at] - lowest];
            storeElement(*output, bytes.data(), at,
                         width == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                    : elementFromDouble(*output, value));
        }
        bytes.copy(into.data(), into.size(), offset - (first * width));
        return {};
    }
};

// Whether the scale has the shape that the node's attributes call for.
bool fitAxis(const Node &node, Quantization &rule)
{
    if (rule.scale.count() == 1)
        return true;
    const std::int64_t rank = std::ssize(rule.values.dims);
    const std::int64_t given = attributeAs<std::int64_t>(node, "axis").value_or(1);
    const std::int64_t blockSize = attributeAs<std::int64_t>(node, "block_size").value_or(0);
    if (given < -rank || given >= rank || blockSize < 0)
        return false;
    const auto axis = static_cast<std::size_t>(given < 0 ? given + rank : given);
    rule.inner = strideOf(rule.values.dims, axis);
    rule.channels = static_cast<std::uint64_t>(rule.values.dims[axis]);
    rule.blockSize = static_cast<std::uint64_t>(blockSize);
    if (blockSize == 0)
        return rule.scale.count() == rule.channels;
    Dims expected = rule.values.dims;
    expected[axis] = (expected[axis] - 1) / blockSize + 1;
    return rule.scale.dims == expected;
}

std::optional<TensorData> dequantizedBy(const Model &model, const NodePath &path)
{
    const Node &node = nodeAt(model, path);
    const auto values = realConstant(model, path, node.input(0));
    const auto scale = realConstant(model, path, node.input(1));
    if (!values || !scale || values->count() == 0)
        return std::nullopt;
    Quantization rule{*values, *scale, realConstant(model, path, node.input(2))};
    rule.output = findElementType(attributeAs<std::int64_t>(node, "output_dtype").value_or(0));
    rule.output = rule.output != nullptr ? rule.output : scale->type;
    if (rule.output->kind != ElementType::Kind::Float || !rule.output->isOrdinary())
        rule.output = &float32Type();
    const bool fitsZeroPoint =
        rule.zeroPoint ? rule.zeroPoint->count() == scale->count() : node.input(2).empty();
    if (!fitsZeroPoint || !fitAxis(node, rule))
        return std::nullopt;
    return TensorData{rule.output, values->dims,
                      std::make_shared<ByteSource>(rule.output->byteCount(values->count()),
                                                   std::bind_front(&Quantization::read, rule))};
}

} // namespace

std::optional<TensorData> dequantized(const Model &model, const TensorPlace &place)
{
    if (place.name.empty())
        return std::nullopt;
    for (const Use &use : findUses(model, place.definition.graph, place.name, 64)) {
        if (use.node && use.slot == 0 && isDequantization(nodeAt(model, {use.graph, *use.node})))
            return dequantizedBy(model, {use.graph, *use.node});
        if (use.node && use.slot == 1 &&
            nodeAt(model, {use.graph, *use.node}).is({microsoftDomain, "MatMulNBits"}))
            return unpackedWeight(model, {use.graph, *use.node});
    }
    return std::nullopt;
}

} // namespace smith
