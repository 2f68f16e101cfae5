// The options and the course of every command that edits a model.
#pragma once

#include "app/commands/command.h"
#include "core/io/save.h"

namespace smith {

struct EditOptions
{
    std::string model;
    std::string output;
    std::string recipe; // to record
    bool isInPlace = false;
    bool isForced = false;
};

/// Adds MODEL, which has to be the first argument, and the choice of output.
void addEditOptions(CLI::App &parser, EditOptions &options);

/// Declares a command that edits. `declare` adds its further arguments, and returns what makes the
/// edit from them.
using EditMaker = std::function<Result<Edit>(const EditOptions &)>;
CommandAction declareEditWith(CLI::App &parser, EditMaker (*declare)(CLI::App &));
template <EditMaker (*Declare)(CLI::App &)>
CommandAction declareEdit(CLI::App &parser)
{
    return declareEditWith(parser, Declare);
}

/// For a command that takes `--input NAME` and `--output NAME`, each several times.
EditMaker declareInterfaceEdit(CLI::App &parser, const char *inputHelp, const char *outputHelp,
                               proto::Interface *(Edit::*kind)());

/// From `PARAM[:TYPE]=VALUE`.
Result<>
addAssignments(const std::vector<std::string> &arguments,
               google::protobuf::RepeatedPtrField<proto::SetParameters::Assignment> &assignments);

/// Opens, applies, checks, saves, and prints each change. Nothing is written if the edit is refused
/// or, unless forced, adds an error.
Result<ExitStatus> runEdit(const EditOptions &options, const Edit &edit);

/// Saves, and prints what happened to external data.
Result<> saveForCommand(const Ref<Model> &model, const Storage &storage, const std::string &path,
                        const SaveOptions &options);

} // namespace smith
