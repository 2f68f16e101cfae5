#include "core/transform/framework/apply.h"

#include "core/analysis/analysis_cache.h"
#include "core/base/log.h"
#include "core/transform/framework/imports.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {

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

void Applied::mergeGuarantees(const Ref<Model> &before)
{
    changes.dropErased(before->lastId);
    if (guarantees.empty())
        return;
    GuaranteedChange whole{.before = before, .after = model};
    for (const GuaranteedChange &step : guarantees) {
        whole.guarantee = std::max(whole.guarantee, step.guarantee);
        whole.acceptsOtherResults = whole.acceptsOtherResults || step.acceptsOtherResults;
    }
    guarantees = {whole};
}

Result<Applied> apply(const Ref<Model> &model, const Edit &edit, const Progress &progress,
                      const Analyzer &analyzer)
try {
    if (edit.isEmpty())
        return fail(ErrorCode::Refused, "the edit is empty");
    AnalysisCache ownAnalyses(model);
    const EditSteps steps{progress, analyzer ? analyzer : ownAnalyses.analyzer()};
    const ProtoMessage &message = edit.message();
    // The log names the edit before it starts, in case it crashes.
    const std::string kind = edit.kindName();
    qCInfo(editsLog) << kind.c_str() << "starts";
    Result<Applied> applied = functionsOf(typeid(message)).run(model, message, steps);
    qCInfo(editsLog) << kind.c_str() << "ends:" << loggedOutcome(applied);
    if (!applied)
        return applied;
    if (applied->replayable.isEmpty())
        applied->replayable = edit;
    pinPositions(*model, applied->replayable);
    if (!applied->attachments.empty())
        applied->filesRead.add(filesNamedBy(edit));
    return applied;
} catch (const std::bad_alloc &) { // the window calls this outside jobs too
    return fail(ErrorCode::Refused, "there is not enough memory for this edit");
} catch (const std::logic_error &error) {
    return fail(ErrorCode::Internal, "{}", error.what());
}

bool isQuick(const Edit &edit)
{
    if (edit.isEmpty())
        return false;
    const ProtoMessage &message = edit.message();
    const auto &test = functionsOf(typeid(message)).isQuick;
    return test && test(message);
}

bool isShort(const ProtoMessage &edit)
{
    return edit.ByteSizeLong() <= 1U << 17U;
}

} // namespace smith
