#include "core/analysis/trials/node_trials.h"

#include "core/analysis/trials/dead_branches.h"
#include "core/analysis/trials/reduced_sizes.h"
#include "core/analysis/trials/runtime_messages.h"
#include "core/analysis/trials/trial_model.h"
#include "core/base/text.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/type_text.h"

namespace smith {
namespace {

constexpr std::uint64_t mostElementsInTrial = 1U << 21U;
constexpr std::size_t mostTrials = 5000;

// The nodes that are alike, and what is known of them.
struct NodeKind
{
    std::uint64_t key = 0;
    std::vector<NodeId> nodes;
    TrialPlan plan;
    ReducedSizes reduced;
    Ref<proto::TrialResult> result;
};

class NodeTrials
{
public:
    NodeTrials(const GraphIndex &index, Analysis &analysis, ShapeOverrides &overrides)
        : m_index(index), m_analysis(analysis), m_overrides(overrides), m_maker(index, analysis)
    {}

    Result<> run(TrialRunner &runner, TrialCache &cache)
    {
        std::vector<NodeKind> kinds = distinctNodes();
        std::vector<NodeKind *> untried;
        std::vector<proto::Trial> trials;
        for (NodeKind &kind : kinds) {
            plan(kind);
            kind.result = cache.find(kind.key);
            if (!kind.result) {
                untried.push_back(&kind);
                trials.push_back(trialOf(kind));
            }
        }
        TRY_ASSIGN(std::vector<proto::TrialResult> results, runner.run(std::move(trials)));
        for (auto &&[kind, result] : std::views::zip(untried, results)) {
            kind->result = std::make_shared<const proto::TrialResult>(std::move(result));
            cache.add(kind->key, kind->result);
        }
        // A trial of several nodes only repeats the fault of one of them. Inner nodes come later.
        for (const NodeKind &kind : kinds) {
            if (companionsOf(kind.nodes.front()).empty())
                judge(kind);
        }
        for (NodeKind &kind : kinds | std::views::reverse) {
            std::erase_if(kind.nodes, [&](NodeId node) {
                return companionsOf(node).empty() || hasFaultyCompanion(node);
            });
            if (!kind.nodes.empty())
                judge(kind);
        }
        return {};
    }

private:
    void plan(NodeKind &kind)
    {
        const Region region = regionOf(kind.nodes.front());
        const Node &node = m_index.node(kind.nodes.front());
        kind.plan = m_maker.planOf(region, mostElementsInTrial);
        if (!kind.plan.settings.empty())
            return;
        kind.reduced = reduceSizes(kind.plan, node, mostElementsInTrial / 8);
        // An edit has few such nodes, so it can afford to run them as they are.
        if (kind.reduced.empty() && std::ranges::any_of(kind.nodes, [&](NodeId id) {
                return !m_index.node(id).pristine;
            })) {
            kind.plan = m_maker.planOf(region, mostElementsInTrial * 32);
            kind.key = absl::HashOf(kind.key, kind.plan.settings);
        }
    }

    // No stand-in can be made for a sequence, so the nodes that make one come along.
    void addMakersOfSequences(NodeId node, Region &region) const
    {
        constexpr std::size_t mostNodes = 32;
        std::vector<NodeId> makers;
        for (std::size_t next = 0; next <= makers.size() && makers.size() < mostNodes; ++next) {
            for (const ValueId input : m_index.reads(next == 0 ? node : makers[next - 1])) {
                const NodeId maker = m_index.producer(input);
                const Inferred *inferred = maker ? m_analysis.inferred(m_index, input) : nullptr;
                if (inferred != nullptr && inferred->type.has_sequence_type() &&
                    m_index.graphOf(maker) == m_index.graphOf(node) &&
                    !m_index.node(maker).hasSubgraphs() && !std::ranges::contains(makers, maker))
                    makers.push_back(maker);
            }
        }
        std::ranges::sort(makers, {}, [&](NodeId maker) { return m_index.positionOf(maker); });
        region.nodes.insert(region.nodes.begin(), makers.begin(), makers.end());
    }

    // The other nodes that its trial runs.
    std::vector<NodeId> companionsOf(NodeId node) const
    {
        std::vector<NodeId> others = m_index.nodesWithin(node);
        others.append_range(regionOf(node).nodes);
        std::erase(others, node);
        return others;
    }

    bool hasFaultyCompanion(NodeId node) const
    {
        return std::ranges::any_of(companionsOf(node), [&](NodeId other) {
            const RecordId id = m_index.node(other).id;
            return m_faulty.contains(id) || !m_analysis.reached(id);
        });
    }

    Region regionOf(NodeId node) const
    {
        Region region{{node}};
        std::ranges::copy_if(m_index.outputs(node), std::back_inserter(region.outputs),
                             [](ValueId output) { return static_cast<bool>(output); });
        addMakersOfSequences(node, region);
        return region;
    }

    bool isWorthTrying(NodeId id) const
    {
        const Node &node = m_index.node(id);
        if (node.is("Constant") || !m_analysis.reached(node.id) || m_faulty.contains(node.id))
            return false;
        // A body's nodes are tried one by one, except for those that take the call's attributes.
        if (m_index.calledFunction(id))
            return !node.attributes.empty() && !m_index.pathOf(m_index.graphOf(id)).function;
        // The runtime imports its own domains unasked, and refuses any other that is not imported.
        return !node.key().domain.empty() || m_index.opset(m_index.graphOf(id)).has_value();
    }

    std::vector<NodeKind> distinctNodes()
    {

        for (const auto *conflicts : {&m_analysis.conflicts, &m_analysis.deadConflicts}) {
            for (const Analysis::Conflict &conflict : *conflicts)
                m_faulty.insert(conflict.node);
        }
        std::vector<NodeKind> kinds;
        absl::flat_hash_map<std::uint64_t, std::size_t> places;
        for (const NodeId node : m_index.allNodes()) {
            const Region region = regionOf(node);
            const auto key = !region.outputs.empty() && isWorthTrying(node) ? m_maker.keyOf(region)
                                                                            : std::nullopt;
            if (!key)
                continue;
            const auto [place, isNew] = places.try_emplace(*key, kinds.size());
            if (isNew)
                kinds.push_back({*key});
            kinds[place->second].nodes.push_back(node);
        }
        if (kinds.size() > mostTrials) {
            std::ranges::stable_partition(kinds, [&](const NodeKind &kind) {
                return std::ranges::any_of(
                    kind.nodes, [&](NodeId node) { return !m_index.node(node).pristine; });
            });
            kinds.resize(mostTrials);
            m_analysis.problems.push_back(
                {Severity::Warning,
                 ProblemKind::Runtime,
                 {},
                 {},
                 formatted("it has more than {} distinct nodes, and ONNX Runtime has tried only "
                           "that many, the edited ones first",
                           grouped(mostTrials))});
        }
        return kinds;
    }

    // Ones go first, since zeros would be divisors. Zeros are the indices that always fit.
    proto::Trial trialOf(const NodeKind &kind)
    {
        proto::Trial trial;
        trial.set_model(m_maker.modelOf(regionOf(kind.nodes.front()), kind.reduced));
        trial.set_may_loop(m_index.node(kind.nodes.front()).hasSubgraphs());
        for (const std::size_t setting : kind.plan.settings) {
            for (const double filler : {1, 0})
                *trial.add_attempt() =
                    kind.plan.attemptAt(setting, [&](const TrialPlan::Input &input) {
                        return patternOf(*input.type, 64, [&] { return filler; });
                    });
        }
        return trial;
    }

    void judge(const NodeKind &kind)
    {
        const proto::TrialResult &result = *kind.result;
        if (result.has_crashed())
            return suspect(kind.nodes, "ONNX Runtime crashes on it");
        if (result.has_load_failure())
            return judgeFailure(kind, result.load_failure(), true);
        if (result.run().empty() ||
            std::ranges::any_of(result.run(), &proto::TrialResult::Run::was_stopped))
            return;
        if (const proto::TrialResult::Run &last = *result.run().rbegin(); last.has_failure())
            return judgeFailure(kind, last.failure(), false);
        for (const NodeId node : kind.nodes) {
            m_analysis.triedWithSuccess.insert(m_index.node(node).id);
            if (kind.plan.isProven && !kind.plan.hasOpenSizes && kind.reduced.empty() &&
                !m_index.node(node).hasSubgraphs())
                compareShapes(node, *result.run().rbegin());
        }
    }

    void judgeFailure(const NodeKind &kind, const proto::TrialResult::Failure &failure,
                      bool isAtLoading)
    {
        const NodeId first = kind.nodes.front();
        const OpKey op = m_index.node(first).key();
        const Refusal refusal = refusalOf(failure);
        for (const NodeId node : kind.nodes)
            m_faulty.insert(m_index.node(node).id);
        if (refusal != Refusal::Invalid && m_index.node(first).hasSubgraphs())
            return;
        if (refusal == Refusal::Unsupported)
            return reportMissingKernel(kind);
        if (refusal == Refusal::UnknownOperator) {
            if (m_index.schema(first))
                reportMissingKernel(kind);
            else if (op.domain.empty() && registeredSchema(op, newestOpset()) != nullptr)
                refuse(kind.nodes, op,
                       formatted("{} does not exist yet at opset {}", op.name,
                                 m_index.opset(m_index.graphOf(first)).value_or(0)));
            return;
        }

        const std::string message =
            plainMessageOf(failure) +
            (kind.reduced.empty() ? "" : ", when tried with " + describeReduction(kind.reduced));
        const Blame blame = blameFor(kind, failure, isAtLoading);
        for (const NodeId node : kind.nodes) {
            const bool alwaysRuns = !m_index.ownerOf(m_index.graphOf(node));
            if (blame == Blame::Certain || (blame == Blame::IfItRuns && alwaysRuns))
                refuse(
                    std::array{node}, op,
                    (isAtLoading ? "ONNX Runtime refuses it: " : "ONNX Runtime fails to run it: ") +
                        message);
            else if (blame != Blame::None)
                suspect(std::array{node},
                        formatted("ONNX Runtime fails to run it{}: {}",
                                  kind.plan.hasOpenSizes ? " at small and large sizes alike" : "",
                                  message));
        }
    }

    // What a failed trial says of the real node. The first row that fits counts.
    //
    //   Certain    The runtime refuses to load the node, whatever its shapes.
    //   IfItRuns   The trial had the node's real shapes. A subgraph may never run, though.
    //   Possible   The shapes or the values were made up.
    //   None       The sizes were made up, and only one setting was tried or they may not fit.
    enum class Blame : std::uint8_t { Certain, IfItRuns, Possible, None };

    Blame blameFor(const NodeKind &kind, const proto::TrialResult::Failure &failure,
                   bool isAtLoading) const
    {
        const NodeId first = kind.nodes.front();
        const bool isAlone = companionsOf(first).empty();
        const RuntimeMessage message = readRuntimeMessage(failure.message());
        if (isAtLoading && !(isAlone ? message.isOfShapeInference : message.isOfInference))
            return Blame::Certain;
        const auto failsAlike = [&](const proto::TrialResult::Run &run) {
            return run.failure().message() == failure.message();
        };
        const bool keepsSizes =
            kind.reduced.empty() || factsOf(m_index.node(first).key()).has(Trait::Elementwise);
        const bool hasRealInputs = isAtLoading
                                       ? hasProvenInputs(first)
                                       : kind.plan.isProven && !kind.plan.hasOpenSizes &&
                                             std::ranges::all_of(kind.result->run(), failsAlike);
        if (isAlone && keepsSizes && hasRealInputs)
            return Blame::IfItRuns;
        const bool failsAtAnySize = kind.plan.settings.size() > 1 && !meetsUnknownSize(first);
        return isAtLoading || !kind.plan.hasOpenSizes || failsAtAnySize ? Blame::Possible
                                                                        : Blame::None;
    }

    // An unknown size of one input may be a named one of another, which a trial sets apart.
    bool meetsUnknownSize(NodeId node) const
    {
        const auto hasSize = [&](ValueId value, Dimension::ValueCase kind) {
            const Inferred *inferred = m_analysis.inferred(m_index, value);
            return inferred != nullptr &&
                   std::ranges::contains(inferred->type.tensor_type().shape().dim(), kind,
                                         &Dimension::value_case);
        };
        const ValueIds inputs = m_index.inputs(node);
        return std::ranges::any_of(
            std::views::cartesian_product(inputs, inputs), [&](const auto &pair) {
                const auto &[one, other] = pair;
                return one && other && one != other && hasSize(one, Dimension::VALUE_NOT_SET) &&
                       hasSize(other, Dimension::kDimParam);
            });
    }

    bool hasProvenInputs(NodeId node) const
    {
        return std::ranges::all_of(m_index.inputs(node), [&](ValueId input) {
            return m_analysis.value(slotOf(m_index, input)).provenance == 0;
        });
    }

    void refuse(std::span<const NodeId> nodes, OpKey op, const std::string &message)
    {
        const bool isKnownGap = isRuntimeGap(op, message);
        for (const NodeId node : nodes)
            m_analysis.problems.push_back(
                {isKnownGap ? Severity::Warning : Severity::Error,
                 isKnownGap ? ProblemKind::RuntimeGap : ProblemKind::Runtime,
                 {m_index.node(node).id},
                 {},
                 message + (isKnownGap ? "; ONNX allows this" : "")});
    }

    void suspect(std::span<const NodeId> nodes, const std::string &message)
    {
        for (const NodeId node : nodes)
            m_analysis.suspects.push_back({m_index.node(node).id, message, 0});
    }

    // Once for an operator and its element types, at the first node.
    void reportMissingKernel(const NodeKind &kind)
    {
        const NodeId first = kind.nodes.front();
        std::vector<std::string> types;
        for (const ValueId input : m_index.inputs(first)) {
            const auto stored = m_index.storedTensor(input);
            const Inferred *inferred = m_analysis.inferred(m_index, input);
            const int inferredCode =
                inferred != nullptr ? inferred->type.tensor_type().elem_type() : 0;
            if (const int code = stored ? elementTypeOf(*stored) : inferredCode;
                code != 0 && !std::ranges::contains(types, elementTypeName(code)))
                types.push_back(elementTypeName(code));
        }
        const OpKey op = m_index.node(first).key();
        std::string what = formatted("{} at opset {}", printable(op.name),
                                     m_index.opset(m_index.graphOf(first), op.domain).value_or(1));
        const std::string key = formatted("{} {}", op.name, joined(types, " "));
        if (!types.empty())
            what += " with " + joined(types, " and ");
        if (m_missingKernels.insert(key).second)
            m_analysis.problems.push_back(
                {Severity::Warning,
                 ProblemKind::Kernel,
                 {m_index.node(first).id},
                 key,
                 formatted("ONNX Runtime's CPU has no kernel for this {}", what)});
    }

    void compareShapes(NodeId node, const proto::TrialResult::Run &run)
    {
        const RecordId id = m_index.node(node).id;
        const Region region = regionOf(node);
        for (const auto &[output, actual] : std::views::zip(region.outputs, run.output())) {
            const Inferred *inferred = m_analysis.inferred(m_index, output);
            if (inferred == nullptr || inferred->samples.size() != 1 ||
                actual.kind() != proto::RunnerValue::TENSOR ||
                std::ranges::equal(inferred->samples.front().dims, actual.dims()))
                continue;
            proto::WorkerRequest::ShapeOverride &shapes = m_overrides.emplace_back();
            shapes.set_node(id);
            shapes.set_slot(static_cast<std::uint32_t>(m_index.slotOf(output)));
            shapes.mutable_inferred()->Assign(inferred->samples.front().dims.begin(),
                                              inferred->samples.front().dims.end());
            *shapes.mutable_actual() = actual.dims();
        }
    }

    const GraphIndex &m_index;
    Analysis &m_analysis;
    ShapeOverrides &m_overrides;
    TrialMaker m_maker;
    std::set<std::string> m_missingKernels;
    absl::flat_hash_set<RecordId> m_faulty;
};

void reportOverrides(const ShapeOverrides &overrides, Analysis &analysis)
{
    std::set<RecordId> reported;
    for (const auto &shapes : overrides | std::views::reverse) {
        const Inferred *now = analysis.value({shapes.node(), shapes.slot()}).inferred;
        if (now == nullptr || now->samples.empty() ||
            !std::ranges::equal(now->samples.front().dims, shapes.actual()) ||
            !reported.insert(shapes.node()).second)
            continue;
        analysis.problems.push_back(
            {Severity::Warning,
             ProblemKind::RuntimeShape,
             {shapes.node()},
             {},
             formatted("ONNX Runtime gives {}, which is shown here, but tools that go by ONNX's "
                       "shape inference expect {}",
                       now->text,
                       formatType(now->type.tensor_type().elem_type(), shapes.inferred()))});
    }
}

// One cause gives one problem, and ours has the plainer words.
void mergeWithWarnings(Problems &problems)
{
    absl::flat_hash_set<RecordId> refused;
    for (const Problem &problem : problems) {
        if (problem.rule == ProblemKind::Runtime && problem.severity == Severity::Error)
            refused.insert(problem.subject.node);
    }
    absl::flat_hash_set<RecordId> explained;
    for (Problem &problem : problems) {
        if (problem.rule == ProblemKind::Attribute && refused.contains(problem.subject.node)) {
            problem.severity = Severity::Error;
            explained.insert(problem.subject.node);
        }
    }
    std::erase_if(problems, [&](const Problem &problem) {
        return (problem.rule == ProblemKind::Runtime && explained.contains(problem.subject.node)) ||
               (problem.rule == ProblemKind::UnknownOperator && !problem.fix &&
                refused.contains(problem.subject.node));
    });
}

} // namespace

Result<> tryNodes(const GraphIndex &index, Analysis &analysis, TrialRunner &runner,
                  TrialCache &cache, ShapeOverrides &overrides)
{
    TRY(NodeTrials(index, analysis, overrides).run(runner, cache));
    reportOverrides(overrides, analysis);
    mergeWithWarnings(analysis.problems);
    return judgeDeadBranches(analysis, runner);
}

} // namespace smith
