// The models that runs and comparisons work on.
#pragma once

#include "ui/document/document.h"

namespace smith {

using ModelMaker = std::function<Result<Ref<Model>>(const Progress &)>;
/// Work for a job: the snapshot with its declarations corrected.
ModelMaker asItWouldBeSaved(const Document &document, const Ref<Model> &snapshot);

/// A model to compare the document with.
struct Baseline
{
    Ref<Model> model;
    QString name;           // as it goes after "Against"
    bool isSnapshot = true; // of the document, so that its declarations may need correcting
    /// Set if it stands for a file. If another program has changed that, it is read again.
    std::optional<Storage> file;

    bool isOutdated() const { return file && findChangedFile(*file); }
};
/// A document that was never saved has the model as it was opened.
Baseline fileBaseline(const Document &document);
/// The file; if that holds the current snapshot, the model as it was opened.
Baseline ownBaseline(const Document &document);

/// Work for a job: the diff between the two as they would be saved.
std::function<Result<ModelDiff>(const Progress &)> diffAgainst(const Document &document,
                                                               const Baseline &baseline);

} // namespace smith
