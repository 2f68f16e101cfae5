// The sizes within a type: numbers, names, or neither.
#pragma once

#include <onnx/onnx_pb.h>

#include <functional>

namespace smith {

using Dimension = onnx::TensorShapeProto::Dimension;

/// Converters write such names for sizes that have nothing to do with one another.
bool isPlaceholderName(const std::string &name);

bool isSameSize(const Dimension &a, const Dimension &b);
/// The size keeps its denotation.
void assignSize(Dimension &size, const Dimension &value);

/// Visits the sizes of a tensor, also one within a sequence, an optional or a map.
void forEachDimension(onnx::TypeProto &type, const std::function<void(Dimension &)> &visit);

onnx::TypeProto typeOfTensor(const onnx::TensorProto &tensor);

} // namespace smith
