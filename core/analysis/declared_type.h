// A type that the file declares, held against what inference found.
#pragma once

#include <onnx/onnx_pb.h>

namespace smith {

enum class Mismatch : std::uint8_t { None, Shape, Type };

/// Only numbers contradict numbers: a name may stand for anything.
Mismatch findMismatch(const onnx::TypeProto &declared, const onnx::TypeProto &inferred);

/// Rewrites what has become wrong as inference went from `before` to `now`, and nothing else.
/// It writes numbers and the model's own names; a size that is neither becomes unknown. With
/// `isForAllCalls`, as in a function, every size that it has to touch becomes unknown.
void correctType(onnx::TypeProto &declared, const onnx::TypeProto &before,
                 const onnx::TypeProto &now, bool isForAllCalls);

} // namespace smith
