// The one way to change a model, for the window, the command line and recipes alike.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/graph/change_set.h"
#include "core/model/tensor/tensor_data.h"
#include "core/runtime/compare/verdict.h"
#include "core/transform/framework/edit.h"
#include "core/transform/framework/edit_context.h"
#include "core/transform/framework/report.h"

namespace smith {

/// An edit, or a part of a recipe, that has promised something about its results.
struct GuaranteedChange
{
    Guarantee guarantee = Guarantee::Nothing;
    Ref<Model> before;
    Ref<Model> after;
    bool acceptsOtherResults = false;
    /// True for a step on the way, such as converting what is pasted, whose verdict says nothing
    /// about the result.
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
    /// Set by an edit that measures its own error.
    std::optional<Verdict> verdict;
    /// The files that the edit names, and any that it found through them, such as a model's data.
    Sources filesRead;
    /// Set if the result is another model than the original, and so deserves a file of its own. It
    /// is a word for that file's name, such as "part" or "float16".
    std::string variant;

    /// The window offers this in place of the edit if that adds errors.
    std::optional<Alternative> alternative;
    /// Whether the window selects all new nodes afterwards, and not those that the report names.
    bool showsCreatedNodes = false;

    /// Adds a step that followed.
    void append(Applied later);
    /// Has the steps since `before` verified as one.
    void mergeGuarantees(const Ref<Model> &before);
};

/// Joins the variants of several steps, each of them once.
void addVariant(std::string &words, const std::string &word);

/// Gives the analysis of a snapshot, perhaps from a cache.
using Analyzer = std::function<Result<Ref<Analysis>>(const Ref<Model> &, const Progress &)>;

/// A new model or an error, never half an edit. Only replacing all of a tensor reads large weights.
Result<Applied> apply(const Ref<Model> &model, const Edit &edit, const Progress &progress = {},
                      const Analyzer &analyzer = {});

/// Whether the edit concerns only one node or the header, so that the UI thread can make it. Other
/// edits need a job: they walk the graph, and may need the worker or a file.
bool isQuick(const Edit &edit);
/// Whether its text is short enough to be parsed on the UI thread.
bool isShort(const ProtoMessage &edit);

} // namespace smith
