// The options and the course of every command that edits a model.
#pragma once

#include "app/commands/command.h"
#include "core/io/save.h"
#include "core/transform/catalog/catalog.h"

namespace smith {

/// The command opens, applies, checks, saves, and prints the report. Nothing is written if the edit
/// is refused or, unless forced, adds an error.
Command editCommand(const EditCommand &command);

/// Saves, and prints what happened to external data.
Result<> saveForCommand(const Ref<Model> &model, const Storage &storage, const std::string &path,
                        const SaveOptions &options);

} // namespace smith
