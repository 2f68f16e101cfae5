// How each kind of block is written as a standard operator.
#pragma once

#include "core/analysis/known_values.h"
#include "core/analysis/patterns/block.h"
#include "core/model/graph/graph_editor.h"
#include "core/transform/framework/body_builder.h"

namespace smith {

/// One block that is to become one operator.
struct Fusion
{
    const GraphIndex &index;
    const KnownValues &known;
    const Block &block;
    BodyBuilder body;
    ValueIds inputs;
    /// What the operator gives. The block may go on a little after that.
    ValueId output;
    /// What the operator needs and the block did not, if that cannot be proven.
    std::string assumption;

    ValueId part(std::string_view name) const { return block.valueOf(index, name); }
    /// The body's name for a value of the model.
    std::string read(ValueId value)
    {
        inputs.push_back(value);
        return body.input();
    }
    bool isWithin(NodeId node) const { return std::ranges::contains(block.nodes, node); }
    /// The number in a value that holds the same single number in every run.
    std::optional<double> number(ValueId value) const;
};

/// Gives the name of the result. The error says why the operator would not do the same.
using FusionRule = Result<std::string>(Fusion &fusion);
FusionRule fuseNorm, fuseActivation, fuseRope, fuseAttention;

inline Failure cannotFuse(std::string_view cause)
{
    return fail(ErrorCode::Refused, "{}", cause);
}

} // namespace smith
