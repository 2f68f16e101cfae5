// A few nodes to look for, made from a function.
#pragma once

#include "core/base/result.h"
#include "core/model/model.h"
#include "core/model/tensor/tensor_values.h"

namespace smith {

/// Values go by number: the function's inputs first, and then what its nodes make.
struct Pattern
{
    static constexpr std::size_t omitted = SIZE_MAX;

    struct Step
    {
        Ref<Node> node;
        std::vector<std::size_t> inputs;
        std::vector<std::size_t> outputs;
    };

    Ref<Function> function;
    /// The first is the anchor, and each other shares a value with one before it. Constants are no
    /// steps.
    std::vector<Step> steps;
    std::vector<std::string> valueNames;
    std::vector<std::size_t> outputs;
    /// For each value, the Constant that makes it, or null.
    std::vector<Ref<Node>> constants;
    /// Unless it asks for an Identity or a Cast itself.
    bool looksThroughNoOps = true;
    /// How far a number may be from the pattern's, as a share of it, besides rounding to its type.
    double tolerance = 1e-6;
};

/// An error has the name at fault, if there is one.
Result<Pattern> compilePattern(const Ref<Function> &function);

/// Fails, in the same way, unless each name is defined once and before it is read.
Result<> checkNames(const Function &function);

} // namespace smith
