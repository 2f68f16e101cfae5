// The options and the course of every command that edits a model.
#pragma once

#include "app/commands/command.h"
#include "core/io/save.h"

namespace smith {

struct EditOptions
{
    std::string model;
    std::string output;
    bool isInPlace = false;
    bool isForced = false;
};

/// Adds MODEL, which has to be the first argument, and the choice of output.
void addEditOptions(CLI::App &parser, EditOptions &options);

/// Opens, applies, checks, saves, and prints each change. Nothing is written if the edit is refused
/// or, unless forced, adds an error.
Result<ExitStatus> runEdit(const EditOptions &options, const Edit &edit);

/// Saves, and prints what happened to external data.
Result<> saveForCommand(const Ref<Model> &model, const Storage &storage, const std::string &path,
                        const SaveOptions &options);

} // namespace smith
