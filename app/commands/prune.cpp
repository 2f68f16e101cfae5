#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declarePrune(CLI::App &parser)
{
    struct Arguments
    {
        bool sorts = false;
        bool names = false;
    };
    const auto given = std::make_shared<Arguments>();
    parser.add_flag("--sort", given->sorts, "Also put the nodes in order");
    parser.add_flag("--unique-names", given->names,
                    "Also give nodes that share a name names of their own");
    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        edit.mutable_all()->add_edit()->mutable_prune();
        if (given->sorts)
            edit.mutable_all()->add_edit()->mutable_sort_nodes();
        if (given->names)
            edit.mutable_all()->add_edit()->mutable_name_nodes();
        return edit;
    };
}

} // namespace

const Command pruneCommand{"prune", "Drop what no output needs",
                           "  onnxsmith prune model.onnx --in-place\n"
                           "  onnxsmith prune model.onnx --sort --unique-names -o out.onnx",
                           declareEdit<declarePrune>};

} // namespace smith
