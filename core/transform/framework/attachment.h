// What an edit took from a file, which may be gone by the time a recipe is written.
#pragma once

#include "core/io/reader.h"
#include "core/model/tensor/tensor_data.h"

#include <variant>

namespace smith {

/// Values or a model. It is empty for what is neither, such as a sequence.
using Attachment = std::variant<std::monostate, TensorData, OpenedModel>;

} // namespace smith
