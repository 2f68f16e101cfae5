// Replaces the symbolic sizes that a whole model shares.
#pragma once

#include "core/model/tensor/dimensions.h"
#include "core/transform/framework/edit_context.h"

namespace smith {

Result<Dimension> parseOneSize(std::string_view text);
/// In every declaration. Returns how often each name occurred, replaced or not.
std::map<std::string, std::size_t> replaceSizes(GraphEditor &editor,
                                                const std::map<std::string, Dimension> &sizes);

} // namespace smith
