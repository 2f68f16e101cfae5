// What ONNX Runtime refuses although ONNX's own backend cases do it.
#pragma once

#include "core/model/op_key.h"

namespace smith {

bool isRuntimeGap(OpKey op, std::string_view message);

} // namespace smith
