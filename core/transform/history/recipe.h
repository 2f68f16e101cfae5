// Edits as a file of protobuf text, which can be replayed on another export. What they imported
// from files is stored beside it.
#pragma once

#include "core/transform/framework/imports.h"
#include "core/transform/history/history.h"
#include "core/transform/history/journal.pb.h"

namespace smith {

constexpr std::uint32_t recipeVersion = 1;

struct Recipe
{
    std::vector<Edit> edits;
    std::optional<proto::JournalSource> source; // only in a journal
};

struct RecordedEdit
{
    Edit edit;
    std::string summary;
    /// None if the files that the edit names are the document's own copies.
    std::vector<Attachment> attachments;
};
RecordedEdit recordedEdit(const Applied &applied);
std::vector<RecordedEdit> recordedEdits(std::span<const History::Step> steps);

enum class ExistingRecipe : std::uint8_t { Replace, Extend };

/// Writes each import under a name that follows from its content, and then the recipe. So no
/// recipe, old or new, ever finds other content than it was written with. `model` is the one that
/// was edited, whose files are never written over.
Result<> writeRecipe(std::span<const RecordedEdit> edits, const Path &path, const Storage &model,
                     ExistingRecipe existing = ExistingRecipe::Replace,
                     const Progress &progress = {});
/// Fails if `writeRecipe` would, as far as that can be told beforehand.
Result<> checkRecipePath(const Path &path, const Storage &model, ExistingRecipe existing);

Result<std::string> recipeText(const std::optional<proto::JournalSource> &source,
                               std::span<const RecordedEdit> edits, const ImportStore &store);

/// The files that its edits name come back with the recipe's folder before them.
Result<Recipe> readRecipe(const Path &path);

/// Who may not read what the recipe holds. A journal says so itself, since its file is always
/// private.
Privacy privacyOfRecipe(const Recipe &recipe, const Path &path);

/// All of them as one edit, which applies wholly or not at all.
Edit editOf(const Recipe &recipe);

} // namespace smith
