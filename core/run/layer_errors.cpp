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
    RunOptions olds{.givesOutputs = false, .optimizes = false};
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

} // namespace

Result<std::vector<LayerError>> compareLayers(const LayerRun &before, const LayerRun &after,
                                              const FormerNames &names, const Progress &progress)
{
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

    std::vector<LayerError> layers;
    IdMap<ValueId, double> errors;
    const auto oldNodes = before.model->graph->nodes |
                          std::views::transform([](const Ref<Node> &node) { return node.get(); }) |
                          std::ranges::to<absl::flat_hash_set<const Node *>>();
    for (const NodeId node : nodes) {
        double inherited = 0;
        for (const ValueId read : factsOf(index.node(node).key()).has(Trait::ReadsOnlyShape)
                                      ? ValueIds()
                                      : index.reads(node))
            inherited = std::max(inherited, errors[read]);
        const auto found = measured.find(index.output(node));
        const double error = found != measured.end() ? relativeErrorOf(found->second) : inherited;
        for (const ValueId output : index.outputs(node) | std::views::filter([](ValueId value) {
                                        return static_cast<bool>(value);
                                    }))
            errors[output] = error;
        // A part of a value may be worse than the whole, but not through the node that picks it.
        const bool onlyMoves = inherited > 0 &&
                               factsOf(index.node(node).key()).has(Trait::MovesData) &&
                               oldNodes.contains(&index.node(node));
        if (found != measured.end() && found->second.elements > 0)
            layers.push_back({index.node(node).id, index.label(node), index.node(node).op(),
                              found->second.largestError, found->second.cosine(), error,
                              error > inherited && !onlyMoves ? error - inherited : 0});
    }
    return layers;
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
