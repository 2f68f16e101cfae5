// Between the layout of `raw_data` and the fields such as `int32_data`, for numeric types. An entry
// holds one number, or one byte of those that are narrower.
#pragma once

#include "core/model/bytes/byte_source.h"
#include "core/model/tensor/element_type.h"

namespace smith {

int typedFieldNumber(const ElementType &type);

/// The entries of a message, as raw bytes.
std::string rawFromEntries(const ElementType &type, const onnx::TensorProto &proto);

/// Raw data for typed entries that stayed in the source file. They are decoded as far as they are
/// read, and reading fails where they turn out not to make `size` bytes.
Ref<ByteSource> rawFromStoredEntries(const ElementType &type, const Tensor &tensor,
                                     std::uint64_t size);

/// The body of the packed field. Where entries vary in length, this reads all of `raw` once.
Result<Ref<ByteSource>> packedEntries(const ElementType &type, const Ref<ByteSource> &raw);

} // namespace smith
