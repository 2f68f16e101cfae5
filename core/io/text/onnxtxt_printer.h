// ONNX's own text syntax. libonnx's printer rounds floats to six digits, drops the values of most
// types and puts all weights on one line, so this one is ours; the parser is libonnx's.
#pragma once

#include <onnx/onnx_pb.h>

namespace smith {

/// Tensors must be typed, not raw. What libonnx's parser could not read back is left out or, for a
/// graph's name or a subnormal number, changed.
std::string asOnnxtxt(const onnx::ModelProto &model);
std::string asOnnxtxt(const onnx::GraphProto &graph);

} // namespace smith
