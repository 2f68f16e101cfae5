// The one table of what users can do to a model. It feeds the commands, the Model menu, the context
// menu, the search box and the tests of the manual.
#pragma once

#include "core/model/paths.h"
#include "core/transform/framework/apply.h"

#include <map>

namespace smith {

/// An argument of a command, after MODEL.
struct Argument
{
    enum class Count : std::uint8_t { One, Optional, OneOrMore, Any, Flag };

    std::string name; // `NODES`, or `--after`
    Count count = Count::One;
    std::string_view help;
    std::string_view valueName; // of an option, for --help
};

/// What a command line gave, by the arguments' names. `--force` is always among them.
class GivenArguments
{
public:
    std::map<std::string, std::vector<std::string>, std::less<>> values;

    bool has(std::string_view name) const { return !all(name).empty(); }
    std::span<const std::string> all(std::string_view name) const;
    /// Empty if it was not given.
    std::string one(std::string_view name) const { return has(name) ? all(name).back() : ""; }
};

/// What is selected in the window.
struct Selected
{
    Ref<Model> model;
    std::vector<NodePath> nodes;
    Subject value;
};

struct MenuItem
{
    /// In the order of the menu.
    enum class Section : std::uint8_t {
        Simplifying,
        Deploying,
        Building,
        Nodes,
        Patterns,
        Interface,
        Sizes,
        Cutting,
        Cleaning
    };
    /// An item that needs a selection is in the context menu too.
    enum class Needs : std::uint8_t {
        Nothing,
        Anything,
        Nodes,
        OneNode,
        OneThing,
        InputOrOutput,
        Input,
        Computed
    };

    std::string_view id;
    std::string_view text; // an ampersand marks its access key
    Section section = Section::Cleaning;
    Needs needs = Needs::Nothing;
    /// Empty for an item that opens a dialog, which the window finds by the id.
    std::function<Result<Edit>(const Selected &)> make;
    std::string_view shortcut;
};

struct CatalogEntry
{
    std::string_view command;
    std::string_view summary;
    std::string_view examples; // one to a line, without the program's name
    std::vector<Argument> arguments;
    std::function<Result<Edit>(const GivenArguments &)> make;
    std::vector<MenuItem> menuItems;
    /// If set, `--list` prints these rows in place of an edit.
    std::function<std::vector<std::vector<std::string>>()> listing;
};

/// The edits, then the passes.
const std::vector<CatalogEntry> &editCatalog();

constexpr std::string_view targetHelp =
    "onnxruntime-1.N, tensorrt, openvino, coreml, webgpu, or a file of your own";
constexpr std::string_view nodesHelp = "A node's name, or terms that must all hold: at:12, "
                                       "out:VALUE, op:Conv, name:GLOB, attr:mode=linear";

} // namespace smith
