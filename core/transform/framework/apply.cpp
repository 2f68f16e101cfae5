#include "core/transform/framework/apply.h"

#include "core/analysis/analysis_cache.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/transform/batch/set_dim.h"
#include "core/transform/batch/set_input.h"
#include "core/transform/framework/edit_steps.h"
#include "core/transform/framework/imports.h"
#include "core/transform/framework/kinds.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/opset/set_version.h"
#include "core/transform/rewrite/rewrites.h"
#include "core/transform/simplify/simplify.h"

namespace smith {
namespace {

Result<Report> runPass(GraphEditor &editor, std::string_view name, EditContext &context,
                       const PassFlags &flags = {})
{
    const auto pass = std::ranges::find(passTable(), name, &Pass::name);
    if (pass == passTable().end())
        return fail(ErrorCode::NoMatch, "this version has no pass {}; it has {}", inQuotes(name),
                    joined(passTable(), ", ", std::mem_fn(&Pass::name)));
    for (const std::string &flag : flags) {
        if (!std::ranges::contains(pass->flags, flag, &Pass::Flag::name))
            return fail(ErrorCode::NoMatch, "{} has no flag {}", name, inQuotes(flag));
    }
    return pass->run(editor, context, flags);
}

Result<Report> dispatch(GraphEditor &editor, const Edit &edit, EditContext &context)
{
    switch (edit.kind_case()) {
    case Edit::kSetParameters:
        return setParameters(editor, edit.set_parameters(), context.progress);
    case Edit::kUnsetParameters:
        return unsetParameters(editor, edit.unset_parameters());
    case Edit::kSetMetadata:
        return setMetadata(editor, edit.set_metadata());
    case Edit::kSetDocString:
        return setDocString(editor, edit.set_doc_string());
    case Edit::kSetTensor:
        return setTensor(editor, edit.set_tensor(), context);
    case Edit::kSetNodeText:
        return setNodeText(editor, edit.set_node_text());
    case Edit::kExtract:
        return extract(editor, edit.extract(), context);
    case Edit::kSetInput:
        return setInput(editor, edit.set_input(), context);
    case Edit::kSetBatch:
        return setBatch(editor, edit.set_batch(), context);
    case Edit::kSetDim:
        return setDim(editor, edit.set_dim());
    case Edit::kRenameValue:
        return renameValue(editor, edit.rename_value());
    case Edit::kRenameNode:
        return renameNode(editor, edit.rename_node());
    case Edit::kAddOutputs:
        return addOutputs(editor, edit.add_outputs(), context);
    case Edit::kRemoveFromInterface:
        return removeFromInterface(editor, edit.remove_from_interface());
    case Edit::kReorderInterface:
        return reorderInterface(editor, edit.reorder_interface());
    case Edit::kReplaceOperator:
        return replaceOperator(editor, edit.replace_operator(), context);
    case Edit::kRemoveNodes:
        return removeNodes(editor, edit.remove_nodes());
    case Edit::kSetVersion:
        return setVersion(editor, edit.set_version(), context);
    case Edit::kCastInterface:
        return castInterface(editor, edit.cast_interface());
    case Edit::kInsertNode:
        return insertNode(editor, edit.insert_node(), context);
    case Edit::kRewire:
        return rewire(editor, edit.rewire());
    case Edit::kSetDeclaredType:
        return setDeclaredType(editor, edit.set_declared_type(), context);
    case Edit::kDeclare:
        return declareInferred(editor, edit.declare(), context);
    case Edit::kMoveAttributes:
        return moveAttributes(editor, context);
    case Edit::kRunPass:
        return runPass(editor, edit.run_pass().name(), context,
                       {std::from_range, edit.run_pass().flag()});
    case Edit::kPrune:
        return runPass(editor, "prune", context);
    case Edit::kSortNodes:
        return runPass(editor, "sort-nodes", context);
    case Edit::kNameNodes:
        return runPass(editor, "name-nodes", context);
    case Edit::kFreeze:
        return freeze(editor, edit.freeze(), context);
    case Edit::kMakeConstant:
        return makeConstant(editor, edit.make_constant(), context);
    case Edit::kRewrite:
        return rewrite(editor, edit.rewrite(), context);
    case Edit::kExpand:
        return expand(editor, edit.expand(), context);
    case Edit::kFuse:
        return fuse(editor, edit.fuse(), context);
    case Edit::kPreprocess:
        return preprocess(editor, edit.preprocess());
    case Edit::kPostprocess:
        return postprocess(editor, edit.postprocess(), context);
    case Edit::kJoin:
    case Edit::kPaste:
    case Edit::kFit:
    case Edit::kShrink:
    case Edit::kSimplify:
    case Edit::kAll:
    case Edit::KIND_NOT_SET:
        break;
    }
    return fail(ErrorCode::Refused, "the edit is empty");
}

// Makes one edit in as many steps as it takes, each with an editor of its own.
class Application
{
public:
    Application(const Ref<Model> &model, const Progress &progress, const Analyzer &analyzer)
        : m_before(model),
          m_progress(progress),
          m_ownAnalyses(model),
          m_analyzer(analyzer ? analyzer : m_ownAnalyses.analyzer()),
          m_applied{model}
    {}

    Result<Applied> run(const Edit &edit) &&
    {
        if (edit.has_simplify()) {
            TRY(simplifyAsAsked(edit.simplify()));
        } else {
            TRY(expandForOlderOpset(edit.set_version()));
            TRY(step([&](GraphEditor &editor, EditContext &context) {
                return dispatch(editor, edit, context);
            }));
        }
        m_applied.replayable = edit;
        pinPositions(*m_before, m_applied.replayable);
        return finish();
    }

    Result<Applied> run(const GraphChange &change) &&
    {
        TRY(step(change));
        return finish();
    }

private:
    Applied finish()
    {
        if (m_guarantee != Guarantee::Nothing && m_applied.model != m_before)
            m_applied.guarantees.push_back(
                {m_guarantee, m_before, m_applied.model, m_acceptsOtherResults});
        return std::move(m_applied);
    }

    Result<> step(const GraphChange &change)
    {
        const Ref<Model> model = m_applied.model;
        GraphEditor editor(model);
        std::optional<Result<Ref<Analysis>>> analysis;
        const auto analyzeOnce = [&] {
            if (!analysis)
                analysis = m_analyzer(model, m_progress);
            return *analysis;
        };
        EditContext context{.progress = m_progress, .analysis = analyzeOnce, .provenAnalysis = [&] {
                                return m_analyzer(withoutDefaults(model), m_progress);
                            }};
        TRY_ASSIGN(const Report report, change(editor, context));
        TRY(m_progress.advance(0, 0));
        TRY_ASSIGN(Committed committed, editor.commit());
        m_applied.model = committed.model;
        m_applied.changes.append(committed.changes);
        m_applied.report.append_range(report);
        m_applied.attachments.append_range(context.attachments);
        if (!context.variant.empty())
            m_applied.variant = context.variant;
        m_guarantee = std::max(m_guarantee, context.guarantee);
        m_acceptsOtherResults = m_acceptsOtherResults || context.acceptsOtherResults;
        if (context.needsTidying && committed.model != model)
            TRY(simplifyWith(tidyingOptions(std::move(committed.changes.created))));
        return {};
    }

    Result<Simplified> simplifyWith(const SimplifyOptions &options)
    {
        TRY_ASSIGN(Simplified result,
                   simplify(
                       m_applied.model, options,
                       [&](const Ref<Model> &model) { return m_analyzer(model, m_progress); },
                       m_progress));
        m_applied.model = result.model;
        m_applied.changes.append(result.changes);
        m_applied.changes.dropErased(m_before->lastId);
        return result;
    }

    Result<> simplifyAsAsked(const proto::Simplify &edit)
    {
        SimplifyOptions options{.skippedPasses = {std::from_range, edit.skip()}};
        if (edit.has_select()) {
            const GraphIndex index(*m_before);
            TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(index, edit.select()));
            options.selection.emplace(
                std::from_range,
                nodes | std::views::transform([&](NodeId node) { return index.node(node).id; }));
        }
        if (edit.has_leave()) {
            const GraphIndex index(*m_before);
            TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(index, edit.leave()));
            for (const NodeId node : nodes)
                options.leftAlone.push_back(index.node(node).id);
        }
        TRY_ASSIGN(Simplified result, simplifyWith(options));
        m_applied.report = std::move(result.report);
        m_applied.rewriteCounts = std::move(result.rewriteCounts);
        m_guarantee = Guarantee::SameResults;
        return {};
    }

    // A body may hold operators that are too new themselves.
    Result<> expandForOlderOpset(const proto::SetVersion &edit)
    {
        if (edit.opset() < 1 || !isDefaultDomain(edit.domain()) ||
            edit.opset() >= opsetVersion(*m_before, {}, ""))
            return {};
        constexpr int mostLevels = 6;
        Ref<Model> last;
        for (int level = 0;
             level < mostLevels && std::exchange(last, m_applied.model) != m_applied.model; ++level)
            TRY(step([&](GraphEditor &editor, EditContext &context) {
                return expandForOpset(editor, edit.opset(), context);
            }));
        return {};
    }

    const Ref<Model> m_before;
    const Progress &m_progress;
    AnalysisCache m_ownAnalyses;
    const Analyzer m_analyzer;
    Applied m_applied;
    Guarantee m_guarantee = Guarantee::Nothing;
    bool m_acceptsOtherResults = false;
};

Result<Applied> applyAll(const Ref<Model> &model, const proto::EditList &list,
                         const Progress &progress, const Analyzer &analyzer)
{
    Applied all{model};
    proto::EditList &replayable = *all.replayable.mutable_all();
    for (const auto &[index, part] : list.edit() | std::views::enumerate) {
        TRY(progress.advance(0, 0));
        auto next = apply(all.model, part, progress, analyzer);
        if (!next)
            return list.edit_size() == 1
                       ? next
                       : failIn(formatted("edit {} of {}", index + 1, list.edit_size()),
                                next.error());
        *replayable.add_edit() = std::move(next->replayable);
        all.append(*std::move(next));
    }
    return all;
}

Result<Applied> applyAny(const Ref<Model> &model, const Edit &edit, const EditSteps &steps)
{
    switch (edit.kind_case()) {
    case Edit::kAll:
        return applyAll(model, edit.all(), steps.progress, steps.analyzer);
    case Edit::kJoin:
        return join(model, edit.join(), steps);
    case Edit::kPaste:
        return paste(model, edit.paste(), steps);
    case Edit::kFit:
        return fit(model, edit.fit(), steps);
    case Edit::kShrink:
        return changePrecision(model, edit.shrink(), steps);
    default:
        return Application(model, steps.progress, steps.analyzer).run(edit);
    }
}

} // namespace

void addVariant(std::string &words, const std::string &word)
{
    if (!words.contains(word))
        words += (words.empty() ? "" : "-") + word;
}

void Applied::append(Applied later)
{
    model = later.model;
    changes.append(later.changes);
    report.append_range(later.report | std::views::as_rvalue);
    attachments.append_range(later.attachments);
    guarantees.append_range(later.guarantees);
    filesRead.add(later.filesRead);
    addVariant(variant, later.variant);
    if (verdict && later.verdict)
        verdict->add(*later.verdict);
    else if (later.verdict)
        verdict = later.verdict;
}

Result<Applied> applyChange(const Ref<Model> &model, const GraphChange &change,
                            const Progress &progress, const Analyzer &analyzer)
{
    return Application(model, progress, analyzer).run(change);
}

Result<Applied> apply(const Ref<Model> &model, const Edit &edit, const Progress &progress,
                      const Analyzer &analyzer)
try {
    AnalysisCache ownAnalyses(model);
    // The log names the edit before it starts, in case it crashes.
    const auto *field = Edit::descriptor()->FindFieldByNumber(edit.kind_case());
    const std::string kind(field != nullptr ? field->name() : "nothing");
    qCInfo(editsLog) << kind.c_str() << "starts";
    Result<Applied> applied =
        applyAny(model, edit, {progress, analyzer ? analyzer : ownAnalyses.analyzer()});
    qCInfo(editsLog) << kind.c_str() << "ends:" << loggedOutcome(applied);
    if (applied && !applied->attachments.empty())
        applied->filesRead.add(filesNamedBy(edit));
    return applied;
} catch (const std::bad_alloc &) { // the window calls this outside jobs too
    return fail(ErrorCode::Refused, "there is not enough memory for this edit");
} catch (const std::logic_error &error) {
    return fail(ErrorCode::Internal, "{}", error.what());
}

bool isQuick(const Edit &edit)
{
    constexpr std::size_t longText = 1U << 17U;
    if (!edit.has_set_tensor() && edit.ByteSizeLong() > longText)
        return false;
    if (edit.has_all())
        return edit.all().edit_size() == 1 && isQuick(edit.all().edit(0));
    return edit.set_parameters().target().node_size() == 1 ||
           edit.unset_parameters().target().node_size() == 1 || edit.set_tensor().has_cells() ||
           edit.has_set_node_text() || edit.has_set_metadata() || edit.has_set_doc_string();
}

} // namespace smith
