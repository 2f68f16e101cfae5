#include "ui/run/baseline.h"

#include "core/io/weight_layout.h"

namespace smith {

ModelMaker asItWouldBeSaved(const Document &document, const Ref<Model> &snapshot)
{
    return [analyses = document.analyses(), storage = document.storage(),
            snapshot](const Progress &progress) -> Result<Ref<Model>> {
        if (snapshot == analyses->opened())
            return snapshot;
        TRY_ASSIGN(const Assessment assessment, analyses->assessmentOf(snapshot, progress));
        return withMovedTensors(assessment.corrected, storage);
    };
}

Baseline ownBaseline(const Document &document)
{
    const History &history = document.history();
    if (document.storage().path.empty() || (!history.isModified() && history.position() > 0))
        return {history.steps().front().model, "the model as it was opened"};
    return {history.saved(), "the file on disk"};
}

std::function<Result<ModelDiff>(const Progress &)> diffAgainst(const Document &document,
                                                               const Baseline &baseline)
{
    return [baseline, makeOld = asItWouldBeSaved(document, baseline.model),
            makeNew = asItWouldBeSaved(document, document.model())](
               const Progress &progress) -> Result<ModelDiff> {
        TRY_ASSIGN(const Ref<Model> before,
                   baseline.isSnapshot ? makeOld(progress) : baseline.model);
        TRY_ASSIGN(const Ref<Model> after, makeNew(progress));
        return diffModels(before, after, progress);
    };
}

} // namespace smith
