// Single sizes as users type them, and the symbolic ones that a whole model shares.
#pragma once

#include "core/model/model.h"

namespace smith {

using Dimension = onnx::TensorShapeProto::Dimension;

Result<Dimension> parseOneSize(std::string_view text);
/// The denotation stays.
void assignSize(Dimension &size, const Dimension &value);
/// In every declaration. Returns how often each name occurred, replaced or not.
std::map<std::string, std::size_t> replaceSizes(Model &model,
                                                const std::map<std::string, Dimension> &sizes);

} // namespace smith
