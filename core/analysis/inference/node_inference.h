// The outputs of one node of a known operator: libonnx's checker and inference function, then our
// own rules and the evaluator.
#pragma once

#include "core/analysis/inference/value_facts.h"
#include "core/model/operators/operator_schema.h"

#include <onnx/defs/schema.h>

namespace smith {

struct NodeCall
{
    const onnx::NodeProto &node; // with references to a function's attributes resolved
    std::span<const ValueFacts> inputs;
    /// Infers the subgraph in the named attribute, given its inputs.
    std::function<std::vector<ValueFacts>(const onnx::GraphProto &, std::span<const ValueFacts>)>
        inferSubgraph;
};

struct NodeFault
{
    enum class Kind : std::uint8_t {
        Invalid,  // whatever the shapes are
        Shapes,   // only if the node runs
        Inherited // from a subgraph, which has reported it
    };

    Kind kind = Kind::Shapes;
    std::string message;
};

Operation operationOf(const onnx::NodeProto &node, std::span<const ValueFacts> inputs);

/// An output's type is null where too little is known of the inputs.
std::expected<std::vector<ValueFacts>, NodeFault>
inferNode(const NodeCall &call, const onnx::OpSchema &schema, TypeTable &types);

} // namespace smith
