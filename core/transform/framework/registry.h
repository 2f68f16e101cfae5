// Connects each edit's message to its code. A feature registers its functions in its own file.
#pragma once

#include "core/transform/framework/edit_steps.h"

#include <map>
#include <typeindex>

namespace smith {

/// What a command line gave, by the names of the options.
struct Arguments
{
    std::string command;
    std::map<std::string, std::vector<std::string>, std::less<>> values;

    std::span<const std::string> all(std::string_view name) const;
    bool has(std::string_view name) const { return !all(name).empty(); }
};

/// What is selected in the window.
struct Selected
{
    Ref<Model> model;
    std::vector<NodePath> nodes;
    Subject value;
};

using Listing = std::vector<std::vector<std::string>>;

/// The functions of one kind of edit. Only `run` is needed.
struct EditFunctions
{
    std::function<Result<Applied>(const Ref<Model> &, const ProtoMessage &, const EditSteps &)> run;
    /// See `isQuick` in apply.h.
    std::function<bool(const ProtoMessage &)> isQuick;
    /// Completes what the declared options have filled in.
    std::function<Result<Edit>(const ProtoMessage &, const Arguments &)> fromCommand;
    /// The rows that the command's `--list` prints.
    Listing (*listing)() = nullptr;
};

EditFunctions &functionsOf(std::type_index kind);

/// By the id of a menu item: makes its edit where the declaration cannot say how.
using MenuFunction = Result<Edit>(const Selected &);
std::map<std::string, MenuFunction *, std::less<>> &menuFunctions();

/// An edit of several steps.
template <class Kind>
bool registerEdit(Result<Applied> (*run)(const Ref<Model> &, const Kind &, const EditSteps &))
{
    functionsOf(typeid(Kind)).run = [run](const Ref<Model> &model, const ProtoMessage &edit,
                                          const EditSteps &steps) {
        return run(model, static_cast<const Kind &>(edit), steps);
    };
    return true;
}

/// An edit of one step, which may take an EditContext. Its editor is committed if it succeeds.
template <class Kind, class... Context>
bool registerEdit(Result<Report> (*change)(GraphEditor &, const Kind &, Context &...))
{
    functionsOf(typeid(Kind)).run = [change](const Ref<Model> &model, const ProtoMessage &edit,
                                             const EditSteps &steps) {
        return steps.change(model, [&](GraphEditor &editor, [[maybe_unused]] EditContext &context) {
            return change(editor, static_cast<const Kind &>(edit),
                          static_cast<Context &>(context)...);
        });
    };
    return true;
}

template <class Kind>
bool registerQuick(bool (*isQuick)(const Kind &))
{
    functionsOf(typeid(Kind)).isQuick = [isQuick](const ProtoMessage &edit) {
        return isQuick(static_cast<const Kind &>(edit));
    };
    return true;
}

template <class Kind>
bool registerFromCommand(Result<Edit> (*complete)(Kind, const Arguments &))
{
    functionsOf(typeid(Kind)).fromCommand = [complete](const ProtoMessage &edit,
                                                       const Arguments &given) {
        return complete(static_cast<const Kind &>(edit), given);
    };
    return true;
}

#define SMITH_AT_START(name, ...)                                                                  \
    [[maybe_unused]] const bool SMITH_JOIN(name, IsRegistered) = (__VA_ARGS__)

#define REGISTER_EDIT(function) SMITH_AT_START(function, registerEdit(function))
#define REGISTER_QUICK(function) SMITH_AT_START(function, registerQuick(function))
#define REGISTER_FROM_COMMAND(function) SMITH_AT_START(function, registerFromCommand(function))
#define REGISTER_LISTING(Kind, function)                                                           \
    SMITH_AT_START(function, (functionsOf(typeid(Kind)).listing = (function)) != nullptr)
/// The function has the name of the item's id.
#define REGISTER_MENU_ITEM(function)                                                               \
    SMITH_AT_START(function, menuFunctions().emplace(#function, function).second)

} // namespace smith
