#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareRemoveIo(CLI::App &parser)
{
    return declareInterfaceEdit(parser, "An input to remove", "An output to remove",
                                &Edit::mutable_remove_from_interface);
}

} // namespace

const Command removeIoCommand{"remove-io", "Remove outputs, or inputs that nothing reads",
                              "  onnxsmith remove-io model.onnx --output aux_logits -o out.onnx",
                              declareEdit<declareRemoveIo>};

} // namespace smith
