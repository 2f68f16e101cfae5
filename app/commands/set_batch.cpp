#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareSetBatch(CLI::App &parser)
{
    struct Arguments
    {
        std::string size;
    };
    const auto given = std::make_shared<Arguments>();
    addRequired(parser, "SIZE", given->size, "A number, or a name");

    return [given](const EditOptions &options) -> Result<Edit> {
        Edit edit;
        edit.mutable_set_batch()->set_size(given->size);
        if (options.isForced)
            edit.mutable_set_batch()->set_force(true);
        return edit;
    };
}

} // namespace

const Command setBatchCommand{"set-batch",
                              "Change the batch size of all inputs, or make it dynamic",
                              "  onnxsmith set-batch model.onnx 8 -o out.onnx\n"
                              "  onnxsmith set-batch model.onnx batch -o dynamic.onnx",
                              declareEdit<declareSetBatch>};

} // namespace smith
