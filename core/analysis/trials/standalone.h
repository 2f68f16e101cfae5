// Turns records into messages that hold all their data and name no file.
#pragma once

#include "core/model/model.h"

#include <optional>

namespace smith {

/// Each gives nothing for a record that is too large for a trial, or has a tensor that is sparse or
/// cannot be read.
std::optional<onnx::TensorProto> standaloneMessage(const Tensor &tensor);
std::optional<onnx::AttributeProto> standaloneMessage(const Attribute &attribute);
std::optional<onnx::NodeProto> standaloneMessage(const Node &node);

} // namespace smith
