// Bodies for operators that are written in ONNX's text syntax, in resources/.
#pragma once

#include "core/transform/expand/expansions.h"

namespace smith {

/// A function that is named after the operator which it computes.
struct Formula
{
    Ref<Function> function;

    OpKey op() const { return {function->proto().domain(), function->proto().name()}; }
    /// The operators of its body, besides Constant.
    std::vector<std::string_view> needs() const;
    Result<std::vector<std::string>> write(Expansion &node) const;
};

std::vector<Formula> loadFormulas(const char *resource);

} // namespace smith
