#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareReorder(CLI::App &parser)
{
    return declareInterfaceEdit(parser, "The next input", "The next output",
                                &Edit::mutable_reorder_interface);
}

} // namespace

const Command reorderCommand{"reorder", "Put inputs or outputs first, in this order",
                             "  onnxsmith reorder model.onnx --input mask --input ids -o out.onnx",
                             declareEdit<declareReorder>};

} // namespace smith
