#include "core/runtime/compare/error_shares.h"

#include "core/model/operators/operator_facts.h"

#include <cmath>

namespace smith {
namespace {

// An error that is not finite outweighs all others.
double squared(double error)
{
    return std::pow(std::fmin(error, 1e100), 2);
}

ValueIds sourcesOfError(const GraphIndex &index, NodeId node)
{
    return factsOf(index.node(node).key()).has(Trait::ReadsOnlyShape) ? ValueIds()
                                                                      : index.reads(node);
}

// The inputs of sums and joins count by size, so that a small branch adds little to a large sum.
bool addsOrJoins(const Node &node)
{
    return std::ranges::contains(std::to_array<OpKey>({"Add", "Concat", "Mean", "Sub", "Sum"}),
                                 node.key());
}

} // namespace

IdMap<NodeId, double> sharesOfError(const GraphIndex &index, std::span<const NodeId> nodes,
                                    const absl::flat_hash_map<ValueId, ValueError> &measured)
{
    IdMap<ValueId, ValueError> errors;
    const auto present = std::views::filter([](ValueId value) { return static_cast<bool>(value); });
    for (const NodeId node : nodes) {
        ValueError inherited;
        for (const ValueId source : sourcesOfError(index, node))
            inherited = std::ranges::max(inherited, errors[source], {}, &ValueError::relative);
        inherited.own = 0;
        for (const ValueId output : index.outputs(node) | present)
            errors[output] = measured.contains(output) ? measured.at(output) : inherited;
    }

    IdMap<ValueId, double> carried;
    // Returns whether any of the values has an error.
    const auto handOn = [&](double share, std::span<const ValueId> values,
                            double ValueError::*weight) {
        double total = 0;
        for (const ValueId value : values | present)
            total += squared(errors[value].*weight);
        for (const ValueId value : values | present)
            carried[value] += total > 0 ? share * squared(errors[value].*weight) / total : 0;
        return total > 0;
    };
    handOn(1, index.declaredValues(index.mainGraph(), Role::Output), &ValueError::relative);
    IdMap<NodeId, double> shares;
    for (const NodeId node : nodes | std::views::reverse) {
        double whole = 0;
        double inherited = 0;
        for (const ValueId output : index.outputs(node) | present) {
            const ValueError error = errors[output];
            whole += carried[output];
            if (error.own < error.relative)
                inherited += carried[output] * (1 - std::pow(error.own / error.relative, 2));
        }
        const bool hasSource =
            handOn(inherited, sourcesOfError(index, node),
                   addsOrJoins(index.node(node)) ? &ValueError::length : &ValueError::relative);
        shares[node] = index.isRandom(node) ? 0 : whole - (hasSource ? inherited : 0);
    }
    return shares;
}

} // namespace smith
