#include "core/transform/precision/value_ranges.h"

#include "core/base/parallel.h"
#include "core/model/graph/graph_editor.h"
#include "core/model/summary.h"
#include "core/model/tensor/float_data.h"

#include <cmath>

namespace smith {
namespace {

bool canBeProbed(const GraphIndex &index, GraphId graph)
{
    const NodeId owner = index.ownerOf(graph);
    if (!owner)
        return graph == index.mainGraph();
    const Node &node = index.node(owner);
    return (node.is("If") || node.is("Loop") || node.is("Scan")) &&
           canBeProbed(index, index.graphOf(owner));
}

// Each value is reduced within the run, so that none has to be kept or sent.
Result<std::vector<RunOutcome>> runWithGauges(const Analysis &analysis,
                                              std::span<const NamedValues> samples,
                                              bool entersSubgraphs, Magnitudes &magnitudes,
                                              const Progress &progress)
{
    GraphEditor editor(analysis.model);
    std::vector<ValueId> values;
    for (const GraphId graph : editor.graphs()) {
        if (graph != editor.mainGraph() && !(entersSubgraphs && canBeProbed(editor, graph)))
            continue;
        std::ranges::copy_if(editor.values(graph), std::back_inserter(values), [&](ValueId value) {
            const Inferred *inferred = analysis.inferred(editor, value);
            const NodeId producer = editor.producer(value);
            return inferred != nullptr &&
                   inferred->type.tensor_type().elem_type() == onnx::TensorProto::FLOAT &&
                   !editor.storedTensor(value) &&
                   !(producer && factsOf(editor.node(producer).key()).has(Trait::MovesData));
        });
    }
    RunOptions options{.optimizes = false,
                       .sharesBuffers = false,
                       .time = timeToRun(*analysis.model) * std::ssize(samples)};
    std::vector<Subject> subjects;
    for (const ValueId value : values) {
        const NodeId magnitude =
            editor.create(editor.after(value), {"Abs", {value}, "onnxsmith_magnitude"});
        const NodeId peak =
            editor.create(editor.after(magnitude), {"ReduceMax",
                                                    {editor.output(magnitude)},
                                                    "onnxsmith_peak",
                                                    {makeAttribute("keepdims", std::int64_t{0})}});
        subjects.push_back(editor.subjectOf(value));
        options.probes.push_back(
            {subjects.back().graph, std::string(editor.name(editor.output(peak)))});
    }
    TRY_ASSIGN(const Committed gauged, editor.commit());
    TRY_ASSIGN(std::vector<RunOutcome> outcomes,
               runOnEach(gauged.model, samples, options, progress));
    std::vector<bool> isReached(subjects.size());
    for (RunOutcome &outcome : outcomes) {
        if (outcome.failure)
            continue;
        const std::size_t outputCount = outcome.values.size() - subjects.size();
        for (std::size_t index = 0; index < subjects.size(); ++index) {
            double &known = magnitudes[{subjects[index].graph, subjects[index].value}];
            const TensorData &peaks = outcome.values[outputCount + index].value.tensor;
            isReached[index] = isReached[index] || peaks.count() > 0;
            // An empty value gives minus infinity, and infinity may hide a large finite number.
            TRY(forEachFloatPiece(peaks, {}, [&](std::uint64_t, std::span<const float> piece) {
                for (const double peak : piece)
                    known = std::fmax(known, peak);
            }));
        }
        outcome.values.resize(outputCount);
    }
    // Nothing is known of a branch that no sample takes, so it has to hold any number.
    for (const auto &[subject, wasReached] : std::views::zip(subjects, isReached)) {
        if (!wasReached && !outcomes.front().failure)
            magnitudes[{subject.graph, subject.value}] = HUGE_VAL;
    }
    return outcomes;
}

} // namespace

Result<> addWeightMagnitudes(const Model &model, Magnitudes &magnitudes, const Progress &progress)
{
    std::vector<TensorPlace> places;
    forEachTensorPlace(model, [&](const TensorPlace &place) {
        if (!place.name.empty() && isComputingFloat(elementTypeOf(place.tensor)))
            places.push_back(place);
    });
    std::vector<double> largest(places.size());
    TRY(forEachInParallel(places.size(), progress, [&](std::size_t index) -> Result<> {
        const auto found = dataOf(places[index].tensor).and_then([&](const TensorData &data) {
            return largestMagnitude(data.nonZeros ? *data.nonZeros : data, progress);
        });
        if (!found)
            return failIn(tensorLabel(model, places[index]), found.error());
        largest[index] = *found;
        return {};
    }));
    for (const auto &[place, magnitude] : std::views::zip(places, largest))
        magnitudes[{graphAt(model, place.definition.graph).id, place.name}] = magnitude;
    return {};
}

Result<std::vector<RunOutcome>> runForMagnitudes(const Analysis &analysis,
                                                 std::span<const NamedValues> samples,
                                                 Magnitudes &magnitudes, const Progress &progress)
{
    auto outcomes = runWithGauges(analysis, samples, true, magnitudes, progress);
    TRY(progress.advance(0, 0));
    // Not every subgraph lets a value out.
    if ((!outcomes || outcomes->front().failure) &&
        countNodes(*analysis.model) > analysis.model->graph->nodes.size())
        return runWithGauges(analysis, samples, false, magnitudes, progress);
    return outcomes;
}

} // namespace smith
