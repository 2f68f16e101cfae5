// One thing that an edit did, in words for the user.
#pragma once

#include "core/tensor/tensor_data.h"

namespace smith {

struct Change
{
    RecordId node = 0;   // 0 for the model itself
    std::string subject; // the node's label, or "metadata"
    std::string name;    // of the parameter or key
    std::optional<std::string> before;
    std::optional<std::string> after;
    bool isEffective = true; // false if the value was there already
    std::string note;
    /// What happened, where that is not one value giving way to another.
    std::string deed;
    /// The value that it concerns in place of a node, and the graph that defines it.
    RecordId graph = 0;
    std::string value;
    /// The values that it took from a file, which may be gone when a recipe is written.
    std::optional<TensorData> imported;
};

/// For an edit that is one deed.
inline Change deedOf(std::string deed, bool isEffective = true)
{
    return {.isEffective = isEffective, .deed = std::move(deed)};
}

/// "/fc/Gemm: alpha 1 → 2".
std::string describeChange(const Change &change);

/// One line for all that an edit did, as its undo step is called. A first change that is a deed
/// stands for the others.
std::string summarizeChanges(std::span<const Change> changes);

} // namespace smith
