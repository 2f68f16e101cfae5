#include "core/model/tensor/packed_weights.h"

#include "core/model/tensor/attributes.h"
#include "core/model/tensor/element_codec.h"

namespace smith {
namespace {

std::uint64_t positiveAttribute(const Node &node, std::string_view name, std::int64_t fallback = 0)
{
    return static_cast<std::uint64_t>(std::clamp<std::int64_t>(
        attributeAs<std::int64_t>(node, name).value_or(fallback), 0, INT32_MAX));
}

// Each row is in blocks, and the numbers of a byte start at its lowest bits.
struct BlockedWeight
{
    std::uint64_t columns = 0;
    std::uint64_t bits = 0;
    std::uint64_t blockSize = 0;
    TensorData codes;
    TensorData scales;
    std::optional<TensorData> zeroPoints;

    std::uint64_t blocksInRow() const { return (columns + blockSize - 1) / blockSize; }
    std::uint64_t codeBytesInRow() const { return blocksInRow() * blockSize * bits / 8; }
    bool hasPackedZeroPoints() const { return zeroPoints && zeroPoints->type->isInteger(); }
    std::uint64_t zeroPointsInRow() const
    {
        return hasPackedZeroPoints() ? ((blocksInRow() * bits) + 7) / 8 : blocksInRow();
    }

    double codeAt(std::span<const double> bytes, std::uint64_t index) const
    {
        const auto byte = static_cast<std::uint64_t>(bytes[index * bits / 8]);
        return static_cast<double>((byte >> (index * bits % 8)) & lowBits(static_cast<int>(bits)));
    }

    Result<std::vector<float>> row(std::uint64_t number) const
    {
        std::vector<double> bytes(codeBytesInRow());
        std::vector<double> factors(blocksInRow());
        std::vector<double> zeros(zeroPointsInRow(), 1U << (bits - 1));
        TRY(codes.readNumbers(number * bytes.size(), bytes));
        TRY(scales.readNumbers(number * factors.size(), factors));
        if (zeroPoints)
            TRY(zeroPoints->readNumbers(number * zeros.size(), zeros));
        std::vector<float> values(columns);
        for (std::uint64_t column = 0; column < columns; ++column) {
            const std::uint64_t block = column / blockSize;
            const double zero = hasPackedZeroPoints() ? codeAt(zeros, block) : zeros[block];
            values[column] = static_cast<float>((codeAt(bytes, column) - zero) * factors[block]);
        }
        return values;
    }

    Result<> read(std::uint64_t offset, std::span<char> into) const
    {
        const std::uint64_t rowBytes = columns * sizeof(float);
        for (std::size_t done = 0; done < into.size();) {
            TRY_ASSIGN(const std::vector<float> values, row((offset + done) / rowBytes));
            const std::string_view bytes(reinterpret_cast<const char *>(values.data()), rowBytes);
            done += bytes.copy(&into[done], into.size() - done, (offset + done) % rowBytes);
        }
        return {};
    }
};

} // namespace

ParameterCounts::ParameterCounts(const Model &model)
{
    if (!std::ranges::contains(model.proto().opset_import(), microsoftDomain,
                               &onnx::OperatorSetIdProto::domain))
        return;
    forEachNode(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        const bool isProduct =
            node.is({microsoftDomain, "MatMulNBits"}) || node.is({microsoftDomain, "MatMulBnb4"});
        if (!isProduct && !node.is({microsoftDomain, "GatherBlockQuantized"}))
            return;
        const auto place = constantPlace(model, {graph, position}, node.input(isProduct ? 1 : 0));
        const auto *tensor = place ? std::get_if<Ref<Tensor>>(&place->tensor) : nullptr;
        const std::uint64_t bits = positiveAttribute(node, "bits", 4);
        if (tensor == nullptr || (*tensor)->proto().data_type() != onnx::TensorProto::UINT8 ||
            bits == 0)
            return;
        // The last block of a row may be padded.
        const std::uint64_t room = smith::sizeOf(place->tensor).bytes * 8 / bits;
        m_packed[tensor->get()] =
            isProduct ? std::min(room, positiveAttribute(node, "K") * positiveAttribute(node, "N"))
                      : room;
    });
}

TensorSize ParameterCounts::sizeOf(const AnyTensor &tensor) const
{
    TensorSize size = smith::sizeOf(tensor);
    const auto *dense = std::get_if<Ref<Tensor>>(&tensor);
    if (const auto packed = m_packed.find(dense != nullptr ? dense->get() : nullptr);
        packed != m_packed.end())
        size.elements = packed->second;
    return size;
}

std::optional<TensorData> unpackedWeight(const Model &model, const NodePath &matMul)
{
    const Node &node = nodeAt(model, matMul);
    const auto codes = realConstant(model, matMul, node.input(1));
    const auto scales = realConstant(model, matMul, node.input(2));
    const bool isReordered = !node.input(4).empty();
    if (!codes || !scales || isReordered || codes->type->code != onnx::TensorProto::UINT8)
        return std::nullopt;
    const BlockedWeight weight{positiveAttribute(node, "K"),
                               positiveAttribute(node, "bits", 4),
                               positiveAttribute(node, "block_size"),
                               *codes,
                               *scales,
                               realConstant(model, matMul, node.input(3))};
    const std::uint64_t rows = positiveAttribute(node, "N");
    if (weight.columns == 0 || weight.bits == 0 || 8 % weight.bits != 0 || weight.blockSize == 0 ||
        weight.blockSize % 8 != 0 || codes->count() != rows * weight.codeBytesInRow() ||
        scales->count() != rows * weight.blocksInRow() ||
        (weight.zeroPoints ? weight.zeroPoints->count() != rows * weight.zeroPointsInRow()
                           : !node.input(3).empty()))
        return std::nullopt;
    return TensorData{&float32Type(),
                      {static_cast<std::int64_t>(rows), static_cast<std::int64_t>(weight.columns)},
                      std::make_shared<ByteSource>(rows * weight.columns * sizeof(float),
                                                   std::bind_front(&BlockedWeight::read, weight))};
}

} // namespace smith
