// Finds a pattern in a graph, for users' rules and for the known blocks alike.
#pragma once

#include "core/analysis/parameters/tied_type.h"
#include "core/analysis/patterns/pattern.h"
#include "core/model/graph/dead_code.h"
#include "core/model/graph/graph_index.h"

namespace smith {

struct Match
{
    absl::InlinedVector<NodeId, 8> nodes;    // by the pattern's steps
    absl::InlinedVector<ValueId, 12> values; // by the pattern's numbers
    std::vector<Ref<Attribute>> attributes;  // under the names that the pattern refers to
    absl::InlinedVector<NodeId, 2> noOps;    // that lie between the nodes
};

/// Finds a pattern in a graph. It knows commutative operands, default attributes and constants by
/// value, and looks through Identity and through casts that change nothing.
class Matcher
{
public:
    /// A match holds only nodes that `isAllowed`, if that is given.
    explicit Matcher(const GraphIndex &index, NodeTest isAllowed = {})
        : m_index(index), m_isAllowed(std::move(isAllowed)), m_types(index)
    {}

    /// Tries the pattern with this node as its first step.
    std::optional<Match> matchAt(const Pattern &pattern, NodeId anchor);
    /// An Identity, or a Cast to the type that its input provably has.
    bool isNoOp(NodeId node);

private:
    std::optional<Match> extend(const Pattern &pattern, const Match &match, NodeId candidate);
    std::optional<Match> complete(const Pattern &pattern, const Match &match);
    bool bindInput(const Pattern &pattern, Match &match, std::size_t number, ValueId value);
    bool bindAttributes(const Pattern &pattern, Match &match, const Node &wanted,
                        NodeId node) const;
    bool bindConstant(const Pattern &pattern, Match &match, const Node &wanted,
                      ValueId value) const;

    const GraphIndex &m_index;
    NodeTest m_isAllowed;
    TiedTypes m_types;
    std::size_t m_tries = 0;
};

/// The number in a value that holds the same single number in every run.
std::optional<double> scalarOf(const GraphIndex &index, ValueId value);

} // namespace smith
