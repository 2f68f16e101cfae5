// The sizes within a type: numbers, names, or neither.
#pragma once

#include <onnx/onnx_pb.h>

#include <functional>

namespace smith {

using Dimension = onnx::TensorShapeProto::Dimension;

/// Some exporters write -1 for a size that is open.
inline bool isNumber(const Dimension &size)
{
    return size.has_dim_value() && size.dim_value() >= 0;
}

/// Converters write such names for sizes that have nothing to do with one another.
bool isPlaceholderName(const std::string &name);

bool isSameSize(const Dimension &a, const Dimension &b);
/// The size keeps its denotation.
void assignSize(Dimension &size, const Dimension &value);

/// A tensor keeps its denotations, and its shape if `type` has none.
void assignType(onnx::TypeProto &declared, const onnx::TypeProto &type);
/// Visits the sizes of a tensor, also one within a sequence, an optional or a map.
void forEachDimension(onnx::TypeProto &type, const std::function<void(Dimension &)> &visit);

onnx::TypeProto typeOfTensor(const onnx::TensorProto &tensor);

} // namespace smith
