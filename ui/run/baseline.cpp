#include "ui/run/baseline.h"

#include "core/io/weight_layout.h"

namespace smith {
namespace {

Baseline openedBaseline(const Document &document)
{
    return {document.history().steps().front().model, "the model as it was opened"};
}

} // namespace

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

Baseline fileBaseline(const Document &document)
{
    if (document.storage().path.empty())
        return openedBaseline(document);
    return {document.history().saved(), "the file on disk", true, document.storage()};
}

Baseline ownBaseline(const Document &document)
{
    const History &history = document.history();
    const Baseline file = fileBaseline(document);
    return !history.isModified() && history.position() > 0 && !file.isOutdated()
               ? openedBaseline(document)
               : file;
}

std::function<Result<ModelDiff>(const Progress &)> diffAgainst(const Document &document,
                                                               const Baseline &baseline)
{
    return [baseline, makeOld = asItWouldBeSaved(document, baseline.model),
            makeNew = asItWouldBeSaved(document, document.model())](
               const Progress &progress) -> Result<ModelDiff> {
        Ref<Model> before = baseline.model;
        if (baseline.isOutdated()) {
            TRY_ASSIGN(const OpenedModel now, openModel(baseline.file->path, progress));
            before = now.model;
        } else if (baseline.isSnapshot) {
            TRY_ASSIGN(before, makeOld(progress));
        }
        TRY_ASSIGN(const Ref<Model> after, makeNew(progress));
        return diffModels(before, after, progress);
    };
}

} // namespace smith
