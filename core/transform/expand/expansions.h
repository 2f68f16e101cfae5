// Our own bodies for operators: those that the standard defines as no function, or in a clumsy way.
#pragma once

#include "core/analysis/known_values.h"
#include "core/transform/framework/body_builder.h"

namespace smith {

/// One node that is to be written in simpler operators.
struct Expansion
{
    const GraphIndex &index;
    const KnownValues &known;
    NodeId id;
    /// The type of the node's first input. In a function that is the first call's, and null if it
    /// is not known.
    const ElementType *type;
    BodyBuilder body;
    /// The body's names for the node's inputs; empty where one is omitted.
    std::vector<std::string> inputs;

    const Node &node() const { return index.node(id); }
    std::string input(std::size_t slot) const { return slot < inputs.size() ? inputs[slot] : ""; }
    double real(std::string_view attribute, float fallback) const
    {
        return attributeAs<float>(node(), attribute).value_or(fallback);
    }
    std::int64_t integer(std::string_view attribute, std::int64_t fallback) const
    {
        return known.integer(id, attribute, fallback);
    }
    Result<std::int64_t> rankOf(std::size_t slot) const;
    /// In the type of the first input.
    std::string number(double value);
    std::string toOwnType(const std::string &value);
};

/// Gives the names of the outputs.
using ExpansionFunction = Result<std::vector<std::string>>(Expansion &expansion);
using ExpansionRule = std::function<ExpansionFunction>;
/// Empty if we have none.
ExpansionRule ownExpansion(OpKey op);

ExpansionFunction expandAttention, expandEinsum;

} // namespace smith
