// The elements of a tensor of any size and type, wherever they are stored: raw or typed, in memory,
// in the source file or in a data file. Nothing numeric is read until it is asked for.
#pragma once

#include "core/model/bytes/byte_source.h"
#include "core/model/tensor/element_codec.h"

namespace smith {

using Dims = std::vector<std::int64_t>;

/// Inference follows the elements of tensors up to this size, which is enough for shapes, pads and
/// per-channel constants.
constexpr std::uint64_t maxContentElements = 1024;

/// Nothing if a dimension is negative or the product passes 2^56, which no file can back.
std::optional<std::uint64_t> elementCount(std::span<const std::int64_t> dims);

/// The size of the elements in `raw_data`; nothing for strings, unknown types and bad dims.
std::optional<std::uint64_t> rawSize(const onnx::TensorProto &tensor);

/// Cheap to copy, and safe on any thread.
struct TensorData
{
    const ElementType *type = nullptr;
    Dims dims;
    Ref<ByteSource> bytes;                 // laid out as `raw_data` is; null for strings
    Ref<std::vector<std::string>> strings; // null for numbers
    Ref<TensorData> nonZeros;              // if this is a sparse tensor made dense

    std::uint64_t count() const { return elementCount(dims).value_or(0); }
    /// Gives two numbers for each complex element.
    Result<std::vector<ElementBits>> readBits(std::uint64_t first, std::size_t elements) const;
    /// A complex element gives its magnitude.
    Result<> readNumbers(std::uint64_t first, std::span<double> into) const;
};

/// Fails, with the cause, if the type or the amount of data is wrong, or a data file is missing.
Result<TensorData> dataOf(const Tensor &tensor);

/// Numbers, laid out as `raw_data` is.
std::string packedBits(const ElementType &type, std::span<const ElementBits> numbers);

/// Bit for bit, with type and shape.
Result<bool> haveSameData(const TensorData &a, const TensorData &b, const Progress &progress = {});

DataForm dataFormOf(const Tensor &tensor);

/// `tensor` with other elements, which stay where they are if they are many. Its name and other
/// fields stay; an external tensor moves into the model. Strings are always typed.
Result<Ref<Tensor>> withData(const Tensor &tensor, const TensorData &data, DataForm form);

/// The tensor as a message that holds all the elements.
Result<onnx::TensorProto> protoWithData(const Tensor &tensor, const TensorData &data,
                                        DataForm form);

/// A copy with no elements, and no mention of a data file.
Ref<Tensor> withoutData(const Tensor &tensor);

/// The message of a tensor whose data stayed in the source file, with that data.
Result<onnx::TensorProto> withStoredData(const Tensor &tensor, std::uint64_t mostBytes);

} // namespace smith
