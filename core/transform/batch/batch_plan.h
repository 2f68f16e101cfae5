// What it takes to change a batch size that is a number.
//
// The batch is followed from the inputs through the main graph. For each value that carries it, one
// thing is kept true: the part that belongs to a sample is what the model computed for that sample
// before. A node that fixes the old size gets a rewrite that keeps this true; a node that would
// break it blocks the change.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/tensor/tensor_data.h"

namespace smith {

struct BatchInput
{
    ValueId value;
    int axis = 0;
};

struct BatchChange
{
    std::vector<BatchInput> inputs;
    std::int64_t oldSize = 1;
    std::optional<std::int64_t> newSize;
    std::string newName; // if it is no number; empty for an unknown size
    /// If so, an input that is left out and has the new size has it by chance.
    bool isForAllInputs = false;
};

/// A list of sizes, one of which may be a multiple of the new batch size.
struct BatchSizes
{
    Dims sizes;
    std::optional<std::size_t> perSample; // the one that is given for a single sample

    auto operator<=>(const BatchSizes &) const = default;
};

struct BatchRewrite
{
    enum class Kind : std::uint8_t {
        Replace,   // the input, which is a constant, by the sizes
        Scale,     // the input, a list computed for the old batch size, at `perSample`
        Broadcast, // the input, to the sizes
    };

    Kind kind = Kind::Replace;
    NodeId node;
    std::size_t slot = 0;
    BatchSizes sizes;
};

struct BatchPlan
{
    std::vector<BatchRewrite> rewrites;
    std::vector<std::pair<NodeId, std::string>> blockers; // a node, and why
    /// The values after a blocker that the batch could not be followed through.
    std::vector<ValueId> lostValues;
};

/// 1 for the initial state of a recurrent node, which has its directions first; otherwise 0.
int batchAxisOf(const GraphIndex &index, ValueId input);

BatchPlan planBatchChange(const GraphIndex &index, const Analysis &analysis,
                          const BatchChange &change);

} // namespace smith
