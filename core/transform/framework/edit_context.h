// A pass is a rewrite of the whole model: a function of an editor, with one row in pass_table.cpp.
#pragma once

#include "core/analysis/analysis.h"
#include "core/model/graph/graph_editor.h"
#include "core/model/tensor/tensor_data.h"
#include "core/runtime/compare/verdict.h"
#include "core/transform/framework/attachment.h"
#include "core/transform/framework/report.h"

namespace smith {

/// What an edit has to work with besides its editor.
struct EditContext
{
    const Progress &progress;
    /// The analysis of the editor's snapshot. It is worked out only if it is asked for.
    std::function<Result<Ref<Analysis>>()> analysis;
    std::vector<Attachment> attachments;
    Guarantee guarantee = Guarantee::Nothing;
    /// Other results are then told of, and are no error.
    bool acceptsOtherResults = false;
    /// The nodes that the edit has made are to be simplified afterwards.
    bool needsTidying = false;
    /// See `Applied::variant`.
    std::string variant;
    /// An analysis that rests on no input's default.
    std::function<Result<Ref<Analysis>>()> provenAnalysis;
};

/// The flags that were given, without their dashes.
using PassFlags = std::set<std::string, std::less<>>;
using PassFunction = Result<Report>(GraphEditor &editor, EditContext &context,
                                    const PassFlags &flags);

struct Pass
{
    struct Flag
    {
        std::string_view name;
        std::string_view help;
    };

    std::string_view name;     // of its command, and in recipes
    std::string_view menuText; // an ampersand marks its access key
    std::string_view summary;
    std::string_view examples;
    PassFunction *run = nullptr;
    std::vector<Flag> flags;
};

/// Each row becomes a command, an item of the Model menu and a line of a recipe.
std::span<const Pass> passTable();

} // namespace smith
