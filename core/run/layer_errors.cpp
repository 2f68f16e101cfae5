#include "core/run/layer_errors.h"

#include "core/base/text.h"
#include "core/graph/topological_order.h"
#include "core/run/runtime.h"

#include <cmath>

namespace smith {
namespace {

double relativeErrorOf(const Comparison &found)
{
    if (found.notFiniteInOne > 0)
        return HUGE_VAL;
    const double squares =
        std::max(found.squaresBefore + found.squaresAfter - (2 * found.dotProduct), 0.0);
    return found.largestError == 0
               ? 0
               : std::sqrt(squares /
                           (found.squaresBefore > 0 ? found.squaresBefore : found.squaresAfter));
}

using Measurements = absl::flat_hash_map<ValueId, Comparison>;

// Returns whether both models ran.
Result<bool> measure(const LayerRun &before, const LayerRun &after, const GraphIndex &index,
                     const FormerNames &names, std::span<const ValueId> values,
                     Measurements &measured, const Progress &progress)
{
    RunOptions olds{.givesOutputs = false, .optimizes = false, .sharesBuffers = false};
    RunOptions news = olds;
    for (const ValueId value : values) {
        olds.probes.push_back({before.model->graph->id, names.at(index.name(value))});
        news.probes.push_back({after.model->graph->id, std::string(index.name(value))});
    }
    TRY_ASSIGN(const RunOutcome now, runModel(after.model, after.inputs, news, progress));
    TRY_ASSIGN(const RunOutcome old,
               now.failure ? now : runModel(before.model, before.inputs, olds, progress));
    for (const auto &[value, was, is] : std::views::zip(values, old.values, now.values)) {
        if (is.value.kind == RunValue::Kind::Tensor &&
            is.value.tensor.type->kind == ElementType::Kind::Float &&
            was.value.tensor.dims == is.value.tensor.dims) {
            TRY_ASSIGN(measured[value], compareValues(was.value, is.value, {}, progress));
        }
    }
    return !old.failure;
}

std::vector<LayerError> layersOf(const GraphIndex &index, std::span<const NodeId> nodes,
                                 const Measurements &measured, const LayerPairing &pairing)
{
    std::vector<LayerError> layers;
    IdMap<ValueId, double> errors;
    for (const NodeId id : nodes) {
        const Node &node = index.node(id);
        const OperatorFacts &facts = factsOf(node.key());
        double inherited = 0;
        for (const ValueId read : facts.has(Trait::ReadsOnlyShape) ? ValueIds() : index.reads(id))
            inherited = std::max(inherited, errors[read]);
        const auto found = measured.find(index.output(id));
        const double error = found != measured.end() ? relativeErrorOf(found->second) : inherited;
        for (const ValueId output : index.outputs(id)) {
            if (output)
                errors[output] = error;
        }
        if (found == measured.end() || found->second.elements == 0)
            continue;
        // It is not known whether the inside of a subgraph or a function is as it was.
        const bool isChanged = pairing.changed.contains(node.id) ||
                               !found->second.mismatch.empty() ||
                               (inherited == 0 && error > 0 && !index.isRandom(id)) ||
                               node.hasSubgraphs() || index.calledFunction(id);
        // A part of a value may be worse than the whole, but not through the node that picks it.
        const bool adds =
            isChanged && error > inherited &&
            (inherited == 0 || !facts.has(Trait::MovesData) || pairing.changed.contains(node.id));
        layers.push_back({node.id, index.label(id), node.op(), found->second.largestError,
                          found->second.cosine(), error, adds ? error - inherited : 0, isChanged});
    }
    return layers;
}

} // namespace

Result<std::vector<LayerError>> compareLayers(const LayerRun &before, const LayerRun &after,
                                              const LayerPairing &pairing, const Progress &progress)
{
    const FormerNames &names = pairing.names;
    const GraphIndex index(*after.model);
    const std::vector<NodeId> nodes = topologicalOrder(index, index.mainGraph()).nodes;
    std::vector<ValueId> values;
    for (const NodeId node : nodes) {
        const ValueId output = index.output(node);
        if (output && index.constancy(output) == Constancy::Varying &&
            names.contains(index.name(output)))
            values.push_back(output);
    }
    // A run keeps all that it gives, so one that fails is tried with fewer.
    Measurements measured;
    std::span<const ValueId> rest = values;
    for (std::size_t size = 4096; !rest.empty() && size > 0;) {
        const auto batch = rest.first(std::min(size, rest.size()));
        TRY_ASSIGN(const bool hasRun,
                   measure(before, after, index, names, batch, measured, {progress.stop}));
        size = hasRun ? size : batch.size() / 4;
        rest = rest.subspan(hasRun ? batch.size() : 0);
        TRY(progress.advance(values.size() - rest.size(), values.size()));
    }

    if (!rest.empty() && !measured.empty())
        return fail(ErrorCode::Refused, "the models do not run far enough to compare {}",
                    inQuotes(index.name(rest.front())));

    return layersOf(index, nodes, measured, pairing);
}

LayerPairing pairingOf(const ModelDiff &diff)
{
    LayerPairing pairing;
    for (const ModelDiff::Counterpart &value : diff.counterparts)
        pairing.names[value.after] = value.before;
    const GraphIndex index(*diff.after);
    absl::flat_hash_set<RecordId> added;
    IdMap<ValueId, bool> isOtherWeight;
    for (const Difference &difference : diff.differences) {
        pairing.changed.insert(difference.node);
        if (difference.kind == Difference::Kind::Added)
            added.insert(difference.node);
        if (const ValueId value = index.find(index.mainGraph(), difference.value);
            value && index.isWeight(value))
            isOtherWeight[value] = true;
    }
    for (const NodeId id : topologicalOrder(index, index.mainGraph()).nodes) {
        const Node &node = index.node(id);
        // A Cast that a change of precision has added is no layer, and counts for the node after
        // it.
        if (node.is("Cast") && added.contains(node.id))
            pairing.names.erase(node.firstOutput());
        if (std::ranges::any_of(index.reads(id), [&](ValueId read) { return isOtherWeight[read]; }))
            pairing.changed.insert(node.id);
        for (const ValueId output : index.outputs(id)) {
            if (output && index.constancy(output) != Constancy::Varying)
                isOtherWeight[output] = pairing.changed.contains(node.id);
        }
    }
    return pairing;
}

FormerNames namesByNode(const Model &before, const Model &after)
{
    absl::flat_hash_map<RecordId, std::string_view> outputs;
    for (const Ref<Node> &node : before.graph->nodes)
        outputs[node->id] = node->firstOutput();
    FormerNames names;
    for (const Ref<Node> &node : after.graph->nodes) {
        if (const auto old = outputs.find(node->id); old != outputs.end() && !old->second.empty())
            names[node->firstOutput()] = old->second;
    }
    return names;
}

} // namespace smith
