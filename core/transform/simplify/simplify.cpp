#include "core/transform/simplify/simplify.h"

#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/model/tensor/dimensions.h"
#include "core/runtime/inputs/input_role.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

using Stage = SimplifyPass::Stage;

class Round
{
public:
    Round(Rewriter &rewriter, const SimplifyOptions &options, Simplified &result)
        : m_rewriter(rewriter), m_counts(result.rewriteCounts)
    {
        for (const SimplifyPass &pass : simplifyPasses()) {
            if (!options.skippedPasses.contains(pass.name))
                m_passes.push_back(&pass);
        }
    }

    Result<> run()
    {
        for (const SimplifyPass *pass : m_passes) {
            TRY_ASSIGN(const bool hasInlined,
                       pass->stage == Stage::Inlining ? sweep(*pass) : false);
            if (hasInlined)
                return {};
        }
        TRY(sweepAll(Stage::Backwards));
        const std::vector<NodeId> nodes = m_rewriter.nodesInOrder();
        for (const NodeId node : nodes | std::views::reverse)
            visit(node, true);
        for (const NodeId node : nodes)
            m_rewriter.enqueue(node);
        // An analysis costs more than a few sweeps do, so each round does all that it can.
        for (bool hasChanged = true; hasChanged;) {
            TRY(workOff());
            TRY_ASSIGN(hasChanged, sweepAll(Stage::Main));
        }
        TRY(sweepAll(Stage::Last));
        return {};
    }

private:
    Result<bool> sweep(const SimplifyPass &pass)
    {
        TRY(m_rewriter.progress().advance(0, 0));
        TRY_ASSIGN(const std::size_t count, std::get<ModelRewrite *>(pass.rewrite)(m_rewriter));
        if (count > 0)
            m_counts[std::string(pass.name)] += count;
        return count > 0;
    }

    Result<bool> sweepAll(Stage stage)
    {
        bool hasChanged = false;
        for (const SimplifyPass *pass : m_passes) {
            if (pass->stage != stage || !std::holds_alternative<ModelRewrite *>(pass->rewrite))
                continue;
            TRY_ASSIGN(const bool applied, sweep(*pass));
            hasChanged = hasChanged || applied;
        }
        return hasChanged;
    }

    void visit(NodeId node, bool isBackwards)
    {
        for (const SimplifyPass *pass : m_passes) {
            const auto *rewrite = std::get_if<NodeRewrite *>(&pass->rewrite);
            if (rewrite == nullptr || (isBackwards && pass->stage != Stage::Backwards))
                continue;
            if (m_rewriter.mayChange(node) && (*rewrite)(m_rewriter, node)) {
                ++m_counts[std::string(pass->name)];
                return;
            }
        }
    }

    Result<> workOff()
    {
        while (const NodeId node = m_rewriter.nextToVisit()) {
            TRY(m_rewriter.progress().advance(0, 0));
            visit(node, false);
        }
        return {};
    }

    Rewriter &m_rewriter;
    std::vector<const SimplifyPass *> m_passes;
    std::map<std::string, std::size_t, std::less<>> &m_counts;
};

Result<> checkPassNames(const SimplifyOptions &options)
{
    const std::vector<std::string> names(
        std::from_range, simplifyPasses() | std::views::transform([](const SimplifyPass &pass) {
                             return std::string(pass.name);
                         }));
    for (const std::string &name : options.skippedPasses) {
        if (!std::ranges::contains(names, name))
            return fail(ErrorCode::NoMatch, "there is no pass {}; did you mean {}?", inQuotes(name),
                        nearestWord(name, names));
    }
    return {};
}

// Refuses the problems under which a name does not mean one value, or nothing is known at all.
Result<> refuseBrokenWiring(const Analysis &analysis)
{
    for (const Problem &problem : analysis.problems) {
        if (problem.severity == Severity::Error &&
            (problem.rule == ProblemKind::Worker || problem.rule == ProblemKind::Cycle ||
             problem.rule == ProblemKind::DuplicateValue || problem.rule == ProblemKind::Recursion))
            return fail(ErrorCode::Refused, "the model cannot be simplified: {}", problem.message);
    }
    return {};
}

RewriteScope scopeOf(const Model &model, const SimplifyOptions &options)
{
    RewriteScope scope{.lastOldId = model.lastId,
                       .leftAlone = {options.leftAlone.begin(), options.leftAlone.end()},
                       .foldsConstants = !options.skippedPasses.contains("fold-constants")};
    forEachNode(model, [&](const GraphPath &, std::size_t, const Node &node) {
        scope.bytesForNodes += bytesOfNode(node);
    });
    if (!options.selection)

        return scope;
    auto &selection = scope.selection.emplace(options.selection->begin(), options.selection->end());
    const GraphIndex index(model);
    for (const NodeId node : index.allNodes()) {
        if (const NodeId owner = index.ownerOf(index.graphOf(node));
            owner && selection.contains(index.node(owner).id))
            selection.insert(index.node(node).id);
    }
    return scope;
}

// The names that more than one axis of the inputs has.
std::set<std::string> sharedSizeNames(const Model &model)
{
    std::set<std::string> seen;
    std::set<std::string> shared;
    for (const Ref<ValueInfo> &input : realInputs(*model.graph)) {
        for (const Dimension &size : input->proto().type().tensor_type().shape().dim()) {
            if (!isPlaceholderName(size.dim_param()) && !seen.insert(size.dim_param()).second)
                shared.insert(size.dim_param());
        }
    }
    return shared;
}

// Exporters often give a cache's length the name of the new tokens' length, though they differ.
Result<Ref<Model>> withCacheLengthsApart(const Ref<Model> &model)
{
    const std::set<std::string> shared = sharedSizeNames(*model);
    if (shared.empty())
        return model;
    GraphEditor editor(model);
    std::vector<std::tuple<ValueId, int, std::string>> caches;
    std::set<std::string> namesOfOthers;
    for (const Ref<ValueInfo> &input : realInputs(*model->graph)) {
        const auto &sizes = input->proto().type().tensor_type().shape().dim();
        const auto cacheAxis = roleOfInput(editor, *input).cacheAxis;
        for (int axis = 0; axis < sizes.size(); ++axis) {
            if (cacheAxis == axis)
                caches.emplace_back(editor.find(editor.mainGraph(), input->name()), axis,
                                    sizes[axis].dim_param());
            else if (shared.contains(sizes[axis].dim_param()))
                namesOfOthers.insert(sizes[axis].dim_param());
        }
    }
    for (const auto &[input, axis, name] : caches) {
        if (namesOfOthers.contains(name))
            editor.retype(input, [&](onnx::TypeProto &type) {
                type.mutable_tensor_type()->mutable_shape()->mutable_dim(axis)->set_dim_param(
                    name + "_of_cache");
            });
    }
    return editor.commit().transform([](const Committed &apart) { return apart.model; });
}

// Nothing where no rewrite has rested on open sizes.
std::optional<std::string> assumptionsOf(const Model &model, const Simplified &result)
{
    const auto hasRun = [&](std::string_view pass) { return result.rewriteCounts.contains(pass); };
    const auto hasOpenBatch = [](const Ref<ValueInfo> &input) {
        const auto &sizes = input->proto().type().tensor_type().shape().dim();
        return !sizes.empty() && !isNumber(sizes[0]);
    };
    std::vector<std::string> assumed;
    const bool hasFixedTargets = hasRun("constant-targets") || hasRun("reshapes");
    if (hasFixedTargets && std::ranges::any_of(realInputs(*model.graph), hasOpenBatch))
        assumed.emplace_back("the batch is not empty");
    if (const auto shared = sharedSizeNames(model);
        !shared.empty() && (hasFixedTargets || hasRun("equal-sizes") || hasRun("fold-sizes")))
        assumed.push_back(formatted("sizes with the same name are equal ({})",
                                    elided(joined(shared, ", ", printable), 100)));
    return assumed.empty() ? std::nullopt : std::optional(joined(assumed, ", and that "));
}

std::size_t countWithFunctions(const Model &model)
{
    std::size_t count = 0;
    forEachGraph(model,
                 [&](const GraphPath &, const Graph &graph) { count += graph.nodes.size(); });
    return count;
}

Report reportOn(const Ref<Model> &before, const Simplified &result, const RewriteScope &scope)
{
    Report report{
        result.model == before
            ? remark("There is nothing to simplify")
            : action(formatted("Simplified {} to {}", counted(countWithFunctions(*before), "node"),
                               grouped(countWithFunctions(*result.model))))};
    for (const SimplifyPass &pass : simplifyPasses()) {
        if (const auto count = result.rewriteCounts.find(pass.name);
            count != result.rewriteCounts.end())
            report.push_back({ReportLine::Count{count->first, count->second}});
    }
    if (const auto assumed = assumptionsOf(*before, result))
        report.push_back(remark("Assumed that " + *assumed));
    constexpr std::size_t mostNotes = 5;
    for (const std::string &cause :
         scope.uncomputable | std::views::values | std::views::take(mostNotes))
        report.push_back(remark("Not folded: " + cause));
    if (scope.uncomputable.size() > mostNotes)
        report.push_back(
            remark(formatted("Not folded either: {}",
                             counted(scope.uncomputable.size() - mostNotes, "other node"))));
    if (withoutDefaults(result.model) != result.model)
        report.push_back(
            remark(formatted("Kept {} with a default, which a caller may override; freeze them, "
                             "or take the weights off the inputs",
                             counted(weightInputs(*result.model->graph).size(), "input"))));
    return report;
}

} // namespace

SimplifyOptions tidyingOptions(std::vector<RecordId> nodes)
{
    return {std::move(nodes),
            {"inline-functions", "clips", "split", "pad-into-conv", "gemm", "scale-into-weights",
             "move-transposes", "equal-weights"}};
}

Result<Simplified> simplify(const Ref<Model> &model, const SimplifyOptions &options,
                            const EditSteps &steps)
{
    const Progress &progress = steps.progress;
    TRY(checkPassNames(options));
    if (!model->trainingInfos.empty())
        return Simplified{model,
                          {},
                          {remark("A model with training information stays as it is, since "
                                  "training may read any of its values")}};
    Simplified result{model};
    RewriteScope scope = scopeOf(*model, options);
    // Each level of nested branches or calls takes a round or two.
    constexpr int mostRounds = 256;
    for (int round = 0; round < mostRounds; ++round) {
        TRY_ASSIGN(const Ref<Model> toProve, withCacheLengthsApart(withoutDefaults(result.model)));
        TRY_ASSIGN(const Ref<Analysis> analysis, steps.analysisOf(toProve));
        TRY(refuseBrokenWiring(*analysis));
        GraphEditor editor(result.model);
        Rewriter rewriter(editor, *analysis, scope, progress);
        TRY(Round(rewriter, options, result).run());
        TRY_ASSIGN(const Committed committed, editor.commit());
        if (committed.model == result.model)
            break;
        result.model = committed.model;
        result.changes.append(committed.changes);
    }
    result.changes.dropErased(model->lastId);
    result.report = reportOn(model, result, scope);
    return result;
}

} // namespace smith
