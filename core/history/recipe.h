// Edits as a file of protobuf text, which can be replayed on another export. Values that were
// imported from files are stored beside it.
#pragma once

#include "core/history/history.h"
#include "core/io/storage.h"

namespace smith {

constexpr std::uint32_t recipeVersion = 1;

enum class ExistingRecipe : std::uint8_t { Replace, Extend };

/// Writes each imported tensor as `NAME.1.pb` and so on, and then the recipe. `model` is the one
/// that was edited, whose files are never written over.
Result<> writeRecipe(std::span<const History::Step> steps, const Path &path, const Storage &model,
                     ExistingRecipe existing = ExistingRecipe::Replace);
/// Fails if `writeRecipe` would, as far as that can be told beforehand.
Result<> checkRecipePath(const Path &path, const Storage &model, ExistingRecipe existing);
/// The files that an edit reads.
std::vector<Path> filesNamedBy(const Edit &edit);

/// Writes an imported tensor or model, and returns its file's name.
using AttachmentStore = std::function<Result<std::string>(const Attachment &)>;

/// The step's edit, naming copies of the files that it imported, since those may have changed.
Result<Edit> replayableEdit(const History::Step &step, const AttachmentStore &store);
/// Stores each once, as `PREFIX1.pb` and so on, and gives the names with `prefix`, which may
/// be a path, below `folder`.
AttachmentStore storeIn(const Path &folder, const std::string &prefix, const Storage &model,
                        std::size_t firstNumber = 1);

Result<std::string> recipeText(proto::Recipe recipe, std::span<const History::Step> steps,
                               const AttachmentStore &store);

/// The files that its edits name come back with the recipe's folder before them.
Result<proto::Recipe> readRecipe(const Path &path);

/// All of them as one edit, which applies wholly or not at all.
Edit editOf(const proto::Recipe &recipe);

} // namespace smith
