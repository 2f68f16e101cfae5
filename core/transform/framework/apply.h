// The one way to change a model, for the window, the command line and recipes alike.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/graph/change_set.h"
#include "core/model/tensor/tensor_data.h"
#include "core/runtime/compare/verdict.h"
#include "core/transform/framework/edit_context.h"
#include "core/transform/framework/report.h"
#include "proto/edits.pb.h"

namespace smith {

using Edit = proto::Edit;

/// An edit, or a part of a recipe, that has promised something about its results.
struct GuaranteedChange
{
    Guarantee guarantee = Guarantee::Nothing;
    Ref<Model> before;
    Ref<Model> after;
    bool acceptsOtherResults = false;
    /// It is about a step on the way, such as converting what is pasted, and so says nothing of the
    /// result.
    bool isOfPart = false;
};

struct Applied
{
    Ref<Model> model; // the same snapshot if the edit changed nothing
    ChangeSet changes;
    Report report;
    /// For each file that `replayable` names.
    std::vector<Attachment> attachments;
    /// The edit as a recipe has to hold it. In another export `at:N` would quietly mean another
    /// node, so such targets have become identities.
    Edit replayable;
    std::vector<GuaranteedChange> guarantees;
    /// Of a simplification: how often each of its passes applied.
    std::map<std::string, std::size_t, std::less<>> rewriteCounts;
    /// Of an edit that has judged itself by running.
    std::optional<Verdict> verdict;
    /// Those that it names, and those that it found by itself, such as another model's data.
    Sources filesRead;
    /// Set if the result is another model than the original, and so deserves a file of its own. It
    /// is a word for that file's name, such as "part" or "float16".
    std::string variant;

    /// Makes a step that followed a part of this.
    void append(Applied later);
};

/// Joins the variants of several steps, each of them once.
void addVariant(std::string &words, const std::string &word);

/// Gives the analysis of a snapshot, perhaps from a cache.
using Analyzer = std::function<Result<Ref<Analysis>>(const Ref<Model> &, const Progress &)>;

/// A new model or an error, never half an edit. Only replacing all of a tensor reads large weights.
Result<Applied> apply(const Ref<Model> &model, const Edit &edit, const Progress &progress = {},
                      const Analyzer &analyzer = {});

using GraphChange = std::function<Result<Report>(GraphEditor &, EditContext &)>;

/// One step of an edit that takes several. It has no `replayable`.
Result<Applied> applyChange(const Ref<Model> &model, const GraphChange &change,
                            const Progress &progress, const Analyzer &analyzer);

/// Whether it concerns one node or the header, and so takes no time to speak of. The others belong
/// on a job's thread: they walk the graph, and may need the worker or a file.
bool isQuick(const Edit &edit);

} // namespace smith
