// Other ways to write simple operators, for a target that lacks them.
#pragma once

#include "core/transform/expand/expansions.h"

namespace smith {

struct Substitute
{
    std::string_view op;
    std::vector<std::string_view> needs;
    ExpansionRule rule;
};

/// For one operator, the better come first.
std::span<const Substitute> substitutes();

} // namespace smith
