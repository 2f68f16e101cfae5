// What an edit of one step has to work with, besides its editor.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/graph/graph_editor.h"
#include "core/model/tensor/tensor_data.h"
#include "core/runtime/compare/verdict.h"
#include "core/transform/framework/attachment.h"
#include "core/transform/framework/edit.h"
#include "core/transform/framework/report.h"

namespace smith {

struct Applied;
struct EditSteps;

/// Another edit that the user may have meant.
struct Alternative
{
    std::string title; // of its button
    Edit edit;
};

struct EditContext
{
    const Progress &progress;
    /// The analysis of the editor's snapshot. It is worked out only if it is asked for.
    std::function<Result<Ref<Analysis>>()> analysis;
    std::vector<Attachment> attachments;
    Guarantee guarantee = Guarantee::Nothing;
    /// If set, results that differ are reported, and are no error.
    bool acceptsOtherResults = false;
    /// If set, a further step that is given the nodes which the edit has made: `tidyNewNodes`.
    Result<Applied> (*followUp)(const Ref<Model> &, std::vector<RecordId>,
                                const EditSteps &) = nullptr;
    std::optional<Alternative> alternative;
    /// See `Applied::variant`.
    std::string variant;
    /// An analysis that rests on no input's default.
    std::function<Result<Ref<Analysis>>()> provenAnalysis;
};

} // namespace smith
