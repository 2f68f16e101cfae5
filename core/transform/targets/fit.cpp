// Mends what a target cannot run, by converting, simplifying, fusing and expanding only that.
#include "core/analysis/input_sizes.h"
#include "core/base/text.h"
#include "core/transform/expand/expand.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"
#include "core/transform/fuse/fuse.h"
#include "core/transform/opset/set_version.h"
#include "core/transform/simplify/simplify.h"
#include "core/transform/simplify/simplify.pb.h"
#include "core/transform/targets/fit.pb.h"
#include "core/transform/targets/target_check.h"

namespace smith {
namespace {

class Fitter
{
public:
    Fitter(const Ref<Model> &model, const DeploymentTarget &target, const EditSteps &steps)
        : m_target(target), m_steps(steps), m_whole{model}
    {}

    // Each mend may make another possible, so after a success all are tried again, the gentlest
    // first.
    Result<Applied> run(bool keepsPart) &&
    {
        constexpr int mostSteps = 24;
        const std::string title = printable(m_target.facts.title());
        const Ref<Model> start = m_whole.model;
        TRY_ASSIGN(m_problems, problemsOf(start));
        for (int step = 0; step < mostSteps && !m_problems.empty(); ++step) {
            const Ref<Model> before = m_whole.model;
            for (const auto mend :
                 {&Fitter::convertOpset, &Fitter::simplifyAway, &Fitter::fuseAway,
                  &Fitter::expandAway, &Fitter::tryOtherOpsets, &Fitter::lowerIrVersion}) {
                if (m_whole.model == before)
                    TRY((this->*mend)());
            }
            if (m_whole.model == before)
                break;
        }
        if (!m_problems.empty() && !keepsPart)
            return fail(m_whole.model == start ? ErrorCode::Refused : ErrorCode::Unproven,
                        "{} cannot be mended for {}:\n{}", counted(m_problems.size(), "problem"),
                        title, describeRemainder());
        if (!m_problems.empty())
            m_whole.report.push_back(remark("These remain:\n" + describeRemainder()));
        m_whole.report.insert(m_whole.report.begin(),
                              m_whole.model != start
                                  ? action("Fitted the model to " + title)
                                  : remark(m_problems.empty() ? title + " runs the model as it is"
                                                              : "Nothing could be mended"));
        m_whole.changes.dropErased(start->lastId);
        m_whole.guarantees.assign(m_whole.model != start ? 1 : 0,
                                  {Guarantee::SameResults, start, m_whole.model});
        return std::move(m_whole);
    }

private:
    Result<Problems> problemsOf(const Ref<Model> &model) const
    {
        TRY_ASSIGN(const Ref<Analysis> analysis, m_steps.analysisOf(model));
        Problems problems = targetProblems(*analysis, m_target, "the target");
        std::erase_if(problems,
                      [](const Problem &problem) { return problem.severity != Severity::Error; });
        return problems;
    }

    bool hasProblem(std::string_view key) const
    {
        return std::ranges::contains(m_problems, key, &Problem::key);
    }

    std::vector<NodeId> offenders(const GraphIndex &index) const
    {
        const std::vector<RecordId> ids(
            std::from_range, m_problems | std::views::transform([](const Problem &problem) {
                                 return problem.subject.node;
                             }));
        return {std::from_range,
                locateNodes(index.model(), ids) | std::views::transform([&](const NodePath &path) {
                    return index.nodeAt(path);
                })};
    }

    enum class Keep : std::uint8_t { Always, IfBetter };

    // A mend that is refused is no failure of the whole, but its cause is worth telling.
    Result<> attempt(const auto &change, Keep keep)
    {
        Applied step{m_whole.model};
        if (const auto made = m_steps.add(step, change); !made) {
            if (keep == Keep::Always && !std::ranges::contains(m_causes, made.error().message))
                m_causes.push_back(made.error().message);
            return m_steps.progress.advance(0, 0);
        }
        if (step.model == m_whole.model)
            return {};
        TRY_ASSIGN(Problems problems, problemsOf(step.model));
        if (keep == Keep::IfBetter && problems.size() >= m_problems.size())
            return {};
        std::erase_if(step.report, [](const ReportLine &line) {
            return std::holds_alternative<ReportLine::Remark>(line.content);
        });
        m_problems = std::move(problems);
        m_whole.append(std::move(step));
        return {};
    }

    Result<> convertOpset()
    {
        const auto &facts = m_target.facts;
        const bool isTooOld = opsetVersion(*m_whole.model, {}, "") < facts.lowest_opset();
        return hasProblem(opsetKey)
                   ? attempt(opsetEdit(isTooOld ? facts.lowest_opset() : facts.highest_opset()),
                             Keep::Always)
                   : Result<>();
    }

    // The nearest opset at which the target has the versions of more operators.
    Result<> tryOtherOpsets()
    {
        if (!hasProblem(operatorVersionKey))
            return {};
        const std::int64_t now = opsetVersion(*m_whole.model, {}, "").value_or(0);
        const Ref<Model> before = m_whole.model;
        const GraphIndex index(*before);
        const std::vector<NodeId> nodes = offenders(index);
        const auto helps = [&](std::int64_t opset) {
            return std::ranges::any_of(nodes, [&](NodeId node) {
                const OpKey op = index.node(node).key();
                const onnx::OpSchema *schema =
                    op.domain.empty() ? registeredSchema(op, opset) : nullptr;
                const int version = schema != nullptr ? convertedSchema(*schema)->sinceVersion : 0;
                return schema != nullptr && schema != registeredSchema(op, now) &&
                       std::ranges::any_of(m_target.rowsOf(op), [&](const auto &row) {
                           return version >= row.since() &&
                                  (!row.has_until() || version <= row.until());
                       });
            });
        };
        const std::int64_t highest =
            m_target.facts.has_highest_opset()
                ? std::min<std::int64_t>(m_target.facts.highest_opset(), newestOpset())
                : newestOpset();
        std::vector<std::int64_t> opsets(
            std::from_range,
            std::views::iota(std::min(std::max(m_target.facts.lowest_opset(), 7Z), highest),
                             highest + 1) |
                std::views::filter(helps));
        std::ranges::stable_sort(opsets, {},
                                 [&](std::int64_t opset) { return std::abs(opset - now); });
        for (const std::int64_t opset : opsets | std::views::take(3)) {
            if (m_whole.model == before)
                TRY(attempt(opsetEdit(opset), Keep::IfBetter));
        }
        return {};
    }

    // Simplifies the nodes that are to go, together with the shape and constant arithmetic around
    // them and the nodes that read its results.
    Result<> simplifyAway()
    {
        const Ref<Model> model = m_whole.model;
        TRY_ASSIGN(const Ref<Analysis> analysis, m_steps.analysisOf(model));
        const GraphIndex index(*model);
        const auto isSettled = [&](ValueId value) {
            const Inferred *inferred = value ? analysis->inferred(index, value) : nullptr;
            return value && (index.constancy(value) == Constancy::Constant ||
                             (inferred != nullptr && !inferred->elementSymbols.empty()));
        };
        std::vector<NodeId> nodes = offenders(index);
        absl::flat_hash_set<NodeId> seen(nodes.begin(), nodes.end());
        const auto reach = [&](NodeId node) {
            if (node && seen.insert(node).second)
                nodes.push_back(node);
        };
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way
        for (std::size_t next = 0; next < nodes.size(); ++next) {
            for (const ValueId read : index.reads(nodes[next]) | std::views::filter(isSettled))
                reach(index.producer(read));
            for (const ValueId output :
                 index.outputs(nodes[next]) | std::views::filter(isSettled)) {
                if (index.constancy(output) != Constancy::Constant)
                    std::ranges::for_each(index.uses(output), reach, &NodeSlot::node);
            }
        }
        if (nodes.empty())
            return {};
        proto::Simplify edit;
        *edit.mutable_select() = selectionOf(
            *model, std::vector(std::from_range, nodes | std::views::transform([&](NodeId node) {
                                                     return index.pathOf(node);
                                                 })));
        for (const std::string &pass : tidyingOptions({}).skippedPasses)
            edit.add_skip(pass);
        return attempt(edit, Keep::IfBetter);
    }

    // A target may have Gelu and no Erf.
    Result<> fuseAway()
    {
        return attempt(
            [this](GraphEditor &editor, EditContext &context) -> Result<Report> {
                const std::vector<NodeId> nodes = offenders(editor);
                const absl::flat_hash_set<NodeId> offending(nodes.begin(), nodes.end());
                ChosenNodes chosen(std::in_place);
                std::set<BlockKind> kinds;
                for (const Block &block : nodes.empty()
                                              ? std::vector<Block>()
                                              : findBlocksAmong(editor, editor.allNodes())) {
                    if (m_target.rowsOf({"", fusedOperatorName(block.kind)}).empty() ||
                        std::ranges::none_of(block.nodes,
                                             [&](NodeId node) { return offending.contains(node); }))
                        continue;
                    chosen->insert(block.nodes.begin(), block.nodes.end());
                    kinds.insert(block.kind);
                }
                return kinds.empty() ? Report()
                                     : fuseBlocks(editor, std::vector(std::from_range, kinds),
                                                  chosen, context);
            },
            Keep::IfBetter);
    }

    // If only a node's types or attributes offend, those of its substitute would offend
    // too.
    Result<> expandOffenders(const std::function<bool(const GraphIndex &, NodeId)> &isChosen)
    {
        return attempt(
            [&](GraphEditor &editor, EditContext &context) {
                std::vector<NodeId> nodes = offenders(editor);
                absl::flat_hash_set<std::string> offending;
                for (const NodeId node : nodes)
                    offending.insert(editor.node(node).op());
                std::erase_if(nodes, [&](NodeId node) { return !isChosen(editor, node); });
                return expandOrSubstitute(
                    editor, nodes,
                    [&](OpKey op) {
                        return !m_target.rowsOf(op).empty() && !offending.contains(op.name);
                    },
                    context);
            },
            Keep::Always);
    }

    // Expands one operator or all, and the nodes that this brings. The change is taken back if
    // some of those still offend.
    Result<> expandFully(const std::optional<std::string> &op)
    {
        constexpr int mostRounds = 5;
        auto former = std::tuple(m_whole, m_problems);
        const RecordId lastId = m_whole.model->lastId;
        const auto hasNewOffender = [&] {
            return std::ranges::any_of(m_problems, [lastId](const Problem &problem) {
                return problem.subject.node > lastId && problem.key != operatorVersionKey;
            });
        };
        TRY(expandOffenders([&](const GraphIndex &index, NodeId node) {
            return !op || index.node(node).op() == op;
        }));
        for (int round = 0; round < mostRounds && hasNewOffender(); ++round) {
            const Ref<Model> before = m_whole.model;
            TRY(expandOffenders([lastId](const GraphIndex &index, NodeId node) {
                return index.node(node).id > lastId;
            }));
            if (m_whole.model == before)
                TRY(simplifyAway());
            if (m_whole.model == before)
                break;
        }
        if (hasNewOffender())
            std::tie(m_whole, m_problems) = std::move(former);
        return {};
    }

    Result<> expandAway()
    {
        const Ref<Model> before = m_whole.model;
        TRY(expandOffenders([](const GraphIndex &index, NodeId node) {
            return index.calledFunction(node).has_value();
        }));
        if (m_whole.model == before)
            TRY(expandFully(std::nullopt));
        std::set<std::string> operators;
        if (m_whole.model == before) {
            const GraphIndex index(*before);
            for (const NodeId node : offenders(index))
                operators.insert(index.node(node).op());
        }
        for (const std::string &op : operators.size() > 1 ? operators : std::set<std::string>())
            TRY(expandFully(op));
        return {};
    }

    Result<> lowerIrVersion()
    {
        return hasProblem(irVersionKey)
                   ? attempt(irVersionEdit(m_target.facts.highest_ir()), Keep::Always)
                   : Result<>();
    }

    std::string describeRemainder() const
    {
        constexpr std::size_t mostLines = 20;
        std::vector<std::string> lines(std::from_range, m_problems | std::views::take(mostLines) |
                                                            std::views::transform(describeProblem));
        if (m_problems.size() > mostLines)
            lines.push_back(formatted("and {} more", grouped(m_problems.size() - mostLines)));
        lines.append_range(m_causes);
        const GraphIndex index(*m_whole.model);
        const auto concernsSizes = [&](NodeId node) {
            const OperatorFacts &facts = factsOf(index.node(node).key());
            return facts.has(Trait::ReadsOnlyShape) || facts.has(Trait::ComputesSizes) ||
                   facts.category == Category::Constant || facts.category == Category::Pool;
        };
        const InputSizes open = openSizes(*m_whole.model);
        if (!open.empty() && (m_target.facts.needs_fixed_sizes() ||
                              std::ranges::any_of(offenders(index), concernsSizes)))
            lines.push_back("It may help to fix the open sizes first: " +
                            elided(joined(open | std::views::keys, ", ", printable), 200));
        else if (!offenders(index).empty())
            lines.emplace_back(
                "A rule of your own can replace such nodes, or the model can end before them");
        return "  " + joined(lines, "\n  ");
    }

    const DeploymentTarget &m_target;
    const EditSteps &m_steps;
    Applied m_whole;
    Problems m_problems; // of the model that it ends with
    std::vector<std::string> m_causes;
};

Result<Applied> fit(const Ref<Model> &model, const proto::Fit &edit, const EditSteps &steps)
{
    TRY_ASSIGN(const Ref<DeploymentTarget> target,
               edit.has_text() ? parseDeploymentTarget(edit.text(), edit.title())
                               : shippedTarget(edit.name()));
    TRY_ASSIGN(Applied whole, Fitter(model, *target, steps).run(edit.force()));
    whole.report.append_range(target->unknownNames | std::views::transform(remark));

    whole.variant = whole.model == model ? "" : "fitted";
    return whole;
}
REGISTER_EDIT(fit);

// The command may name a file, and the edit holds that file's text.
Result<Edit> fitFromCommand(proto::Fit edit, const Arguments & /*given*/)
{
    TRY_ASSIGN(const Ref<DeploymentTarget> target, findDeploymentTarget(edit.name()));
    edit.MergeFrom(fitEdit(*target));
    return edit;
}
REGISTER_FROM_COMMAND(fitFromCommand);

} // namespace

} // namespace smith
