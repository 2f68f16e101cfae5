// Converts or quantises a model, measures what that costs, and keeps what has to stay.
#include "core/analysis/overview.h"
#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/model/tensor/float_data.h"
#include "core/transform/expand/expand.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"
#include "core/transform/framework/test_inputs.h"
#include "core/transform/opset/set_version.h"
#include "core/transform/precision/accuracy.h"
#include "core/transform/precision/fewest_kept.h"
#include "core/transform/precision/float_conversion.h"
#include "core/transform/precision/fused_products.h"
#include "core/transform/precision/original_runs.h"
#include "core/transform/precision/precision.pb.h"
#include "core/transform/precision/weight_quantization.h"

namespace smith {
namespace {

constexpr const char *noFloatOutput = "no output has finite floats to compare";

struct Variant
{
    Applied applied;
    PrecisionSummary summary;
    Ref<Model> runnable; // the same model, unless that has to be simulated
    Accuracy accuracy;
};

class PrecisionChange
{
public:
    PrecisionChange(const Ref<Model> &model, const proto::ChangePrecision &edit,
                    const ElementType &type, const EditSteps &steps)
        : m_start(model),
          m_edit(edit),
          m_type(type),
          m_steps(steps),
          m_quiet{steps.progress.stop},
          m_base{model},
          m_quantizer(type, edit.block())
    {}

    Result<Applied> run() &&
    {
        m_base.replayable = m_edit;
        TRY(findKeptNodes());
        TRY(isQuantizing() ? raiseOpset() : prepareFloats());
        TRY(m_steps.progress.advance(1, 5));
        if (m_edit.has_inputs() || !isQuantizing() || m_quantizer.opsetFor(*m_start, m_kept))
            TRY(runOriginal());
        TRY(m_steps.progress.advance(2, 5));
        TRY_ASSIGN(Variant variant, firstVariantThatRuns());
        if (variant.applied.model == m_base.model)
            return unchanged(variant.summary);
        TRY(m_steps.progress.advance(3, 5));
        TRY(disregardRandomOutputs(variant));
        if (m_edit.has_tolerance() && !variant.accuracy.hasMeasured && !variant.accuracy.failure &&
            variant.accuracy.changedShape.empty())
            return fail(ErrorCode::Refused, "no tolerance can be met, since {}",
                        m_whyUnmeasured.empty() ? noFloatOutput : m_whyUnmeasured);
        if (m_edit.has_tolerance() && !meetsTolerance(variant.accuracy)) {
            TRY_ASSIGN(variant, keepForTolerance(variant));
        }
        TRY(judge(variant));
        return finish(std::move(variant));
    }

private:
    bool isQuantizing() const { return m_type.isInteger(); }

    Result<> findKeptNodes()
    {
        const GraphIndex index(*m_start);
        for (const proto::NodeSelection &target : m_edit.keep()) {
            TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(index, target));
            for (const NodeId node : nodes) {
                if (!isQuantizing() && index.pathOf(index.graphOf(node)).function)
                    return fail(ErrorCode::Refused,
                                "{} is inside a function; keep a call of that, or expand it first",
                                index.label(node));
                m_kept[index.node(node).id] = stays::asked;
                for (const NodeId inner : index.nodesWithin(node))
                    m_kept[index.node(inner).id] = stays::asked;
            }
        }
        return {};
    }

    Result<> raiseOpset()
    {
        const auto needed = m_quantizer.opsetFor(*m_start, m_kept);
        if (needed > opsetVersion(*m_start, {}, ""))
            TRY(m_steps.add(m_base, opsetEdit(needed.value_or(0))));
        if (needed && m_type.bits == 4 &&
            m_base.model->proto().ir_version() < irVersionOfType(m_type.code))
            TRY(m_steps.add(m_base, irVersionEdit(irVersionOfType(m_type.code))));
        return {};
    }

    // Each call of a function has ranges of its own, so the calls give way to their nodes.
    Result<Report> inlineCalls(GraphEditor &editor, EditContext &context) const
    {
        std::vector<NodeId> calls = editor.allNodes();
        std::erase_if(calls, [&](NodeId node) {
            return !editor.calledFunction(node) || editor.pathOf(editor.graphOf(node)).function ||
                   m_kept.contains(editor.node(node).id);
        });
        if (calls.empty())
            return Report();
        TRY_ASSIGN(Report report, expandNodes(editor, calls, context));
        context.followUp = nullptr;
        return report;
    }

    // Cast takes bfloat16 from 13 on, most operators from 16, and convolutions and pools from 22.
    std::int64_t leastOpset() const
    {
        if (m_type.code != onnx::TensorProto::BFLOAT16)
            return 7;
        bool needsLatest = false;
        forEachNode(*m_base.model, [&](const GraphPath &, std::size_t, const Node &node) {
            const OperatorFacts &facts = factsOf(node.key());
            needsLatest =
                needsLatest || facts.has(Trait::SlidesWindow) || facts.has(Trait::Recurrent);
        });
        return m_edit.weights_only() ? 13 : (needsLatest ? 22 : 16);
    }

    Result<> prepareFloats()
    {
        TRY_ASSIGN(m_analysis, m_steps.analysisOf(m_base.model));
        for (const Problem &problem : m_analysis->problems) {
            if (problem.rule == ProblemKind::Recursion || problem.rule == ProblemKind::Worker)
                return fail(ErrorCode::Refused, "the model cannot be converted: {}",
                            problem.message);
        }
        for (Ref<Model> last;
             !m_base.model->functions.empty() && std::exchange(last, m_base.model) != m_base.model;)
            TRY(m_steps.add(m_base, [this](GraphEditor &editor, EditContext &context) {
                return inlineCalls(editor, context);
            }));
        const std::int64_t opset = leastOpset();
        if (opsetVersion(*m_base.model, {}, "").value_or(opset) < opset)
            TRY(m_steps.add(m_base, opsetEdit(opset)));
        TRY_ASSIGN(m_analysis, m_steps.analysisOf(m_base.model));
        return m_type.bits < 32 ? addWeightMagnitudes(*m_base.model, m_magnitudes, m_quiet)
                                : Result<>();
    }

    Result<> runOriginal()
    {
        proto::ChangePrecision &replayable = m_base.replayable.as<proto::ChangePrecision>();
        if (m_edit.skips_runs()) {
            replayable.clear_inputs();
            m_whyUnmeasured = "that was skipped";
            return {};
        }
        TRY_ASSIGN(const Samples given, samplesOf(m_edit.inputs()));
        if (!given.skipped.empty())
            m_base.report.push_back(remark(describeSkipped(given.skipped)));
        const bool findsRanges =
            m_type.code == onnx::TensorProto::FLOAT16 && !m_edit.weights_only();
        const OriginalRequest request{m_start, given.choices, m_edit.inputs().ByteSizeLong() > 0,
                                      findsRanges ? m_analysis.get() : nullptr};
        TRY_ASSIGN(OriginalRuns runs, runOriginalModel(request, m_magnitudes, m_quiet));
        m_references = std::move(runs.references);
        m_conditions = runs.conditions;
        m_whyUnmeasured = runs.whyNone;
        m_hasOwnInputs = std::ranges::all_of(
            runs.asked, [](const RunInputs &made) { return made.randomCount == 0; });
        for (const RunInputs &made : runs.asked) {
            for (const Path &file : made.files | std::views::values)
                m_base.filesRead.add(file);
        }
        if (m_edit.has_inputs())
            pinTestInputs(*replayable.mutable_inputs(), runs.asked, m_base.attachments);
        return {};
    }

    Result<Variant> build(const KeptNodes &kept, Arithmetic arithmetic)
    {
        Variant variant{{m_base.model}};
        TRY(m_steps.add(
            variant.applied, [&](GraphEditor &editor, const EditContext &) -> Result<Report> {
                const FloatRequest request{m_type, m_edit.converts_io(), kept, m_magnitudes};
                TRY_ASSIGN(variant.summary,
                           isQuantizing()
                               ? m_quantizer.quantize(editor, kept, m_quiet)
                               : convertFloats(editor, *m_analysis, request, arithmetic));
                return Report();
            }));
        variant.runnable = variant.applied.model;
        return variant;
    }

    // The runtime's CPU computes float16 in float32, and has next to no kernels for bfloat16.
    bool isSimulated() const
    {
        return !isQuantizing() && m_type.bits < 32 && !m_edit.weights_only();
    }

    // Runs the variant with the optimiser on, as users load it. What the optimiser does to the
    // original as well is not the edit's fault.
    Result<std::optional<RunFailure>> failureAsLoaded(const Variant &variant) const
    {
        if (m_references.empty() || (isSimulated() && m_type.code == onnx::TensorProto::BFLOAT16))
            return std::nullopt;
        const auto first = std::span(m_references).first(1);
        TRY_ASSIGN(Accuracy optimized,
                   measureAccuracy(variant.applied.model, first, allowedLoss(), m_quiet, true));
        if (!optimized.failure && (optimized.isFinite || !variant.accuracy.isFinite))
            return std::nullopt;
        TRY_ASSIGN(const Accuracy plain,
                   measureAccuracy(variant.applied.model, first, allowedLoss(), m_quiet));
        if (plain.failure || !plain.isFinite)
            return plain.failure;
        TRY_ASSIGN(const Accuracy original,
                   measureAccuracy(m_start, first, allowedLoss(), m_quiet, true));
        if (original.failure || !original.isFinite)
            return std::nullopt;
        RunFailure failure = optimized.failure.value_or(RunFailure{"its results are not finite"});
        failure.message += ". That is with the runtime's optimiser on";
        if (realInputs(*m_start->graph).size() < m_start->graph->inputs.size())
            failure.message += "; it may help to take the weights off the inputs";
        failure.isModelsFault = !failure.isOfMachine;
        return failure;
    }

    Result<Variant> measured(const KeptNodes &kept)
    {
        TRY_ASSIGN(Variant variant, build(kept, m_edit.weights_only() ? Arithmetic::Unchanged
                                                                      : Arithmetic::Converted));
        if (isSimulated() && !m_references.empty()) {
            TRY_ASSIGN(const Variant simulation, build(kept, Arithmetic::Simulated));
            variant.runnable = simulation.applied.model;
        }
        if (isQuantizing() && !m_references.empty()) {
            GraphEditor editor(variant.runnable);
            simulateFusedProducts(editor, variant.summary.changedNodes, m_edit.block());
            TRY_ASSIGN(const Committed fused, editor.commit());
            variant.runnable = fused.model;
        }
        TRY_ASSIGN(variant.accuracy,
                   measureAccuracy(variant.runnable, m_references, allowedLoss(), m_quiet));
        // The simulation of products in int8 fails on an empty value.
        if (isQuantizing() && variant.accuracy.failure &&
            variant.runnable != variant.applied.model) {
            variant.runnable = variant.applied.model;
            TRY_ASSIGN(variant.accuracy,
                       measureAccuracy(variant.runnable, m_references, allowedLoss(), m_quiet));
        }
        return variant;
    }

    // Where the runtime fails at a node that has changed, all nodes of its operator stay.
    Result<Variant> firstVariantThatRuns()
    {
        constexpr int mostRetries = 8;
        for (int retry = 0;; ++retry) {
            TRY_ASSIGN(Variant variant, measured(m_kept));
            if (!variant.accuracy.failure && variant.applied.model != m_base.model) {
                TRY_ASSIGN(variant.accuracy.failure, failureAsLoaded(variant));
            }
            const RecordId culprit = variant.accuracy.failure.value_or(RunFailure()).node;
            if (retry == mostRetries ||
                !std::ranges::contains(variant.summary.changedNodes, culprit))
                return variant;
            const Node &failed =
                nodeAt(*m_base.model, locateNodes(*m_base.model, std::array{culprit}).front());
            forEachNode(*m_base.model, [&](const GraphPath &, std::size_t, const Node &node) {
                if (node.is(failed.key()))
                    m_kept.try_emplace(node.id, stays::withoutKernel);
            });
        }
    }

    Loss allowedLoss() const
    {
        return {m_type.bits == 4 ? 0.9 : 0.99,
                m_type.code == onnx::TensorProto::FLOAT16 ? 1.2 : HUGE_VAL};
    }

    bool meetsTolerance(const Accuracy &accuracy) const
    {
        return !accuracy.failure && accuracy.excess.empty() && accuracy.changedShape.empty() &&
               accuracy.error <= m_edit.tolerance();
    }

    // The worst first.
    Result<std::vector<LayerError>> layersByShare(const Variant &variant) const
    {
        const NamedValues &inputs = m_references[variant.accuracy.worstSample].inputs;
        TRY_ASSIGN(const NamedValues newInputs, inputsFor(*variant.runnable, inputs));
        TRY_ASSIGN(std::vector<LayerError> layers,
                   compareLayers({m_base.model, inputs}, {variant.runnable, newInputs},
                                 namesByNode(*m_base.model, *variant.runnable), m_quiet));
        std::ranges::stable_sort(layers, std::greater(), [](const LayerError &layer) {
            return std::pair(layer.share, layer.ownError);
        });
        return layers;
    }

    Result<Variant> keepForTolerance(const Variant &variant)
    {
        TRY_ASSIGN(const std::vector<LayerError> layers, layersByShare(variant));
        std::set<RecordId> unranked(std::from_range, variant.summary.changedNodes);
        std::vector<RecordId> ranked;
        for (const LayerError &layer : layers) {
            if (unranked.erase(layer.node) > 0)
                ranked.push_back(layer.node);
        }
        ranked.append_range(unranked);
        const auto measuredWith = [this](std::span<const RecordId> nodes) {
            KeptNodes kept = m_kept;
            for (const RecordId node : nodes)
                kept.try_emplace(node, stays::forTolerance);
            return measured(kept);
        };
        TRY_ASSIGN(const std::vector<RecordId> fewest,
                   fewestToKeep(ranked, [&](std::span<const RecordId> nodes) {
                       return measuredWith(nodes).transform(
                           [this](const Variant &tried) { return meetsTolerance(tried.accuracy); });
                   }));
        TRY_ASSIGN(Variant best, measuredWith(fewest));
        if (!meetsTolerance(best.accuracy) || best.summary.changedNodes.empty())
            return fail(ErrorCode::Refused,
                        "a tolerance of {:g} leaves nothing that could become {}; with all of it "
                        "changed: {}",
                        m_edit.tolerance(), m_type.name,
                        variant.accuracy.changedShape.empty() ? describeAccuracy(variant.accuracy)
                                                              : variant.accuracy.changedShape);
        return best;
    }

    // A seed may fix an output that random numbers reach, so it is left out only if it fails.
    Result<> disregardRandomOutputs(Variant &variant)
    {
        const Accuracy &accuracy = variant.accuracy;
        if (m_references.empty() || accuracy.failure || !accuracy.isFinite ||
            (accuracy.excess.empty() && (!m_edit.has_tolerance() || meetsTolerance(accuracy))))
            return {};
        std::vector<Reference> steady = withoutRandomOutputs(*m_start, m_references);
        if (steady.front().outputs.size() == m_references.front().outputs.size())
            return {};
        m_references = std::move(steady);
        m_whyUnmeasured = "the model draws random numbers";
        TRY_ASSIGN(variant.accuracy,
                   measureAccuracy(variant.runnable, m_references, allowedLoss(), m_quiet));
        return {};
    }

    Result<> judge(const Variant &variant)
    {
        const Accuracy &accuracy = variant.accuracy;
        if (accuracy.failure && accuracy.failure->isModelsFault)
            return fail(ErrorCode::Refused, "as {} the model would not run: {}", m_type.name,
                        describeFailure(*accuracy.failure));
        if (accuracy.failure)
            m_whyUnmeasured = describeFailure(*accuracy.failure);
        else if (!accuracy.changedShape.empty())
            m_whyUnmeasured = accuracy.changedShape + ", on " + m_conditions;
        else if (!accuracy.hasMeasured && m_whyUnmeasured.empty())
            m_whyUnmeasured = noFloatOutput;
        if (accuracy.excess.empty())
            return {};
        TRY_ASSIGN(const std::vector<LayerError> layers, layersByShare(variant));
        return fail(
            ErrorCode::Refused,
            "as {} the results would {}, on {}{}. Keep such nodes, or give a tolerance",
            m_type.name,
            accuracy.isFinite ? "lose their meaning (" + accuracy.excess + ")" : "not be finite",
            m_conditions,
            layers.empty() ? ""
                           : "; the largest share of the error is from " +
                                 labelIn(*m_start, layers.front().node, layers.front().label));
    }

    Applied unchanged(const PrecisionSummary &summary) const
    {
        Applied applied{
            .model = m_start,
            .report = {remark(formatted("There is nothing that could become {}", m_type.name))},
            .attachments = m_base.attachments,
            .replayable = m_base.replayable};
        if (std::ranges::any_of(m_start->graph->inputs, [](const Ref<ValueInfo> &input) {
                return input->proto().type().tensor_type().elem_type() == onnx::TensorProto::DOUBLE;
            }))
            applied.report.push_back(remark("What is in float64 stays so"));
        applied.report.append_range(describeKept(*m_start, summary, isQuantizing()));
        return applied;
    }

    std::string_view describeSimulation(const Variant &variant) const
    {
        if (isSimulated())
            return ", with the rounding simulated";
        return variant.runnable != m_base.model ? ", with products in int8 as in ONNX Runtime" : "";
    }

    Result<Applied> finish(Variant variant)
    {
        const PrecisionSummary &summary = variant.summary;
        const Ref<Model> result = variant.applied.model;
        const std::string sizes =
            formatted("weights {} → {}", byteSize(totalWeights(*m_start).bytes),
                      byteSize(totalWeights(*result).bytes));
        Report report{
            action(isQuantizing() || m_edit.weights_only()
                       ? formatted("Stored {} as {}: {}", counted(summary.changedWeights, "weight"),
                                   m_type.name, sizes)
                       : formatted("Converted {} to {}, with {}: {}",
                                   counted(summary.changedNodes.size(), "node"), m_type.name,
                                   counted(summary.addedCasts, "Cast"), sizes))};
        for (const ReportLine &line : std::exchange(m_base.report, {}))
            report.push_back(remark(describeLine(line)));
        report.append_range(describeKept(*m_start, summary, isQuantizing()));
        m_base.append(std::move(variant.applied));
        m_base.report = std::move(report);
        m_base.variant = m_type.name;
        m_base.changes.dropErased(m_start->lastId);
        m_base.guarantees.clear(); // the runs above were of the whole
        m_base.verdict = {m_whyUnmeasured.empty() && m_hasOwnInputs ? Verdict::Status::Measured
                                                                    : Verdict::Status::NotVerified,
                          !m_whyUnmeasured.empty()
                              ? m_whyUnmeasured
                              : formatted("{}, on {}{}", describeAccuracy(variant.accuracy),
                                          m_conditions, describeSimulation(variant))};
        m_base.verdict->detail += describeIntegers(variant.accuracy);
        return std::move(m_base);
    }

    const Ref<Model> m_start;
    const proto::ChangePrecision &m_edit;
    const ElementType &m_type;
    const EditSteps &m_steps;
    const Progress m_quiet;
    Applied m_base; // the model with the steps that prepare it
    KeptNodes m_kept;
    Ref<Analysis> m_analysis;
    Magnitudes m_magnitudes;
    WeightQuantizer m_quantizer;
    std::vector<Reference> m_references;
    std::string m_conditions;
    std::string m_whyUnmeasured;
    bool m_hasOwnInputs = false;
};

Result<Applied> changePrecision(const Ref<Model> &model, const proto::ChangePrecision &edit,
                                const EditSteps &steps)
{
    const ElementType *type = findElementType(edit.type());
    if (type == nullptr ||
        (!isComputingFloat(type->code) && type->code != onnx::TensorProto::INT8 &&
         type->code != onnx::TensorProto::INT4))
        return fail(ErrorCode::BadValue,
                    "the types are float16, bfloat16, float32, int8 and int4, not {}",
                    inQuotes(edit.type()));
    if (edit.block() < 2 || edit.block() > 1 << 20)
        return fail(ErrorCode::BadValue, "a block has from 2 to 1,048,576 weights");
    if (edit.has_tolerance() && edit.skips_runs())
        return fail(ErrorCode::Usage, "a tolerance takes runs, so it excludes --no-verify");
    if (edit.converts_io() && edit.weights_only())
        return fail(ErrorCode::Usage,
                    "with only the weights converted, inputs and outputs keep their types");
    return PrecisionChange(model, edit, *type, steps).run();
}
REGISTER_EDIT(changePrecision);

Result<Edit> precisionFromCommand(proto::ChangePrecision edit, const Arguments &given)
{
    const bool quantizes = given.command == "quantize";
    const ElementType *type = findElementType(edit.type());
    if (type == nullptr ||
        type->kind != (quantizes ? ElementType::Kind::Signed : ElementType::Kind::Float))
        return fail(ErrorCode::Usage, "the type is {}, not {}",
                    quantizes ? "int8 or int4" : "float16, bfloat16 or float32",
                    inQuotes(edit.type()));
    if (edit.has_block() && type->bits != 4)
        return fail(ErrorCode::Usage, "--block goes with int4");
    edit.set_type(type->name);
    return edit;
}
REGISTER_FROM_COMMAND(precisionFromCommand);

} // namespace

} // namespace smith
