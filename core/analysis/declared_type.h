// A type that the file declares, held against what inference found.
#pragma once

#include "core/model/tensor/dimensions.h"

#include <onnx/onnx_pb.h>

namespace smith {

struct Inferred;

enum class Mismatch : std::uint8_t { None, Sizes, Type };

/// Only numbers contradict numbers: a name may stand for anything.
Mismatch findMismatch(const onnx::TypeProto &declared, const onnx::TypeProto &inferred);

/// Whether it declares a number for a size that follows one of the inputs' open sizes.
bool fixesVaryingSize(const onnx::TypeProto &declared, const onnx::TypeProto &inferred);

/// The inferred type as a file can have it, with the declared names where it has gaps.
onnx::TypeProto typeToDeclare(const Inferred &inferred, const onnx::TypeProto &declared);

using SizeFilter = std::function<bool(const Dimension &)>;

/// Rewrites what has become wrong as inference went from `before` to `now`, and nothing else. A
/// size that `mayWrite` rejects becomes unknown.
void correctType(onnx::TypeProto &declared, const onnx::TypeProto &before,
                 const onnx::TypeProto &now, const SizeFilter &mayWrite);

/// Writes each size that inference knows as a number, where the declaration leaves it open.
void declareNumbers(onnx::TypeProto &declared, const onnx::TypeProto &inferred);

} // namespace smith
