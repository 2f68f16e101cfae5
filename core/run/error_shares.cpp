#include "core/run/error_shares.h"

#include "core/operators/operator_facts.h"

#include <cmath>

namespace smith {
namespace {

// One that is not finite outweighs all others.
double squared(double error)
{
    return std::pow(std::fmin(error, 1e100), 2);
}

ValueIds sourcesOfError(const GraphIndex &index, NodeId node)
{
    return factsOf(index.node(node).key()).has(Trait::ReadsOnlyShape) ? ValueIds()
                                                                      : index.reads(node);
}

// Their inputs count by size, so that a small branch adds little to a large sum.
bool addsOrJoins(const Node &node)
{
    return std::ranges::contains(std::to_array<OpKey>({"Add", "Concat", "Mean", "Sub", "Sum"}),
                                 node.key());
}

} // namespace

IdMap<NodeId, double> sharesOfError(const GraphIndex &index, std::span<const NodeId> nodes,
                                    const absl::flat_hash_map<ValueId, ValueError> &measured)
{
    IdMap<NodeId, ValueError> errors;
    const auto errorOf = [&](ValueId value) {
        return std::as_const(errors)[index.producer(value)];
    };
    for (const NodeId node : nodes) {
        ValueError inherited;
        for (const ValueId source : sourcesOfError(index, node))
            inherited = std::ranges::max(inherited, errorOf(source), {}, &ValueError::relative);
        const auto found = measured.find(index.output(node));
        errors[node] = found != measured.end()
                           ? found->second
                           : ValueError{inherited.relative, 0, inherited.length};
    }

    IdMap<NodeId, double> shares;
    // Returns whether any of the values has an error.
    const auto handOn = [&](double share, std::span<const ValueId> values,
                            double ValueError::*weight) {
        double total = 0;
        for (const ValueId value : values)
            total += squared(errorOf(value).*weight);
        for (const ValueId value : values) {
            if (const double part = squared(errorOf(value).*weight); part > 0)
                shares[index.producer(value)] += share * part / total;
        }
        return total > 0;
    };
    handOn(1, index.declaredValues(index.mainGraph(), Role::Output), &ValueError::relative);
    for (const NodeId node : nodes | std::views::reverse) {
        const ValueError error = errors[node];
        const double inherited =
            error.own < error.relative
                ? shares[node] * (1 - (squared(error.own) / squared(error.relative)))
                : 0;
        if (handOn(inherited, sourcesOfError(index, node),
                   addsOrJoins(index.node(node)) ? &ValueError::length : &ValueError::relative))
            shares[node] -= inherited;
        if (index.isRandom(node))
            shares[node] = 0;
    }
    return shares;
}

} // namespace smith
