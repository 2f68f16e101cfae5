// Single sizes as users type them, and the symbolic ones that a whole model shares.
#pragma once

#include "core/model/model.h"
#include "core/tensor/dimensions.h"

namespace smith {

Result<Dimension> parseOneSize(std::string_view text);
/// In every declaration. Returns how often each name occurred, replaced or not.
std::map<std::string, std::size_t> replaceSizes(Model &model,
                                                const std::map<std::string, Dimension> &sizes);

} // namespace smith
