// Types from the text that `formatType` gives.
#pragma once

#include "core/base/result.h"

#include <onnx/onnx_pb.h>

namespace smith {

/// A size is a number, a name, or `?` (also `-1` and `None`) for an unknown one.
Result<onnx::TypeProto> parseType(std::string_view text);
/// Parses a type, where sizes alone keep the element type of `old`.
Result<onnx::TypeProto> parseTypeOver(const onnx::TypeProto &old, std::string_view text);

} // namespace smith
