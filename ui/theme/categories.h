// Operators fall into a few families, each with a colour.
#pragma once

#include "ui/theme/theme.h"

#include <string_view>

namespace smith {

enum class Category : std::uint8_t {
    Layer,
    Activation,
    Pool,
    Normalization,
    Reshaping,
    Data,
    Quantization,
    Control,
    Constant,
    Math, // and all else
};

Category categoryOf(std::string_view op);
QColor categoryColor(Category category, const Theme &theme);

} // namespace smith
