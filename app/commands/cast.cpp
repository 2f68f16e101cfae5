#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareCast(CLI::App &parser)
{
    struct Arguments
    {
        std::string name;
        std::string type;
    };
    const auto given = std::make_shared<Arguments>();
    addRequired(parser, "NAME", given->name, "An input or an output");
    addRequired(parser, "TYPE", given->type, "Such as uint8 or float16");

    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        edit.mutable_cast_interface()->set_name(given->name);
        edit.mutable_cast_interface()->set_type(given->type);
        return edit;
    };
}

} // namespace

const Command castCommand{"cast", "Give an input or output another element type, by a Cast",
                          "  onnxsmith cast model.onnx image uint8 -o out.onnx",
                          declareEdit<declareCast>};

} // namespace smith
