// The colour of each category of operators.
#pragma once

#include "core/model/operators/operator_facts.h"
#include "ui/theme/theme.h"

#include <string_view>

namespace smith {

QColor categoryColor(Category category, const Theme &theme);

} // namespace smith
