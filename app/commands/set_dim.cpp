#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareSetDim(CLI::App &parser)
{
    struct Arguments
    {
        std::vector<std::string> assignments;
    };
    const auto given = std::make_shared<Arguments>();
    addRequired(parser, "ASSIGNMENT", given->assignments, "NAME=SIZE");

    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        for (const std::string &argument : given->assignments) {
            TRY_ASSIGN(const auto parts, splitAssignment(argument));
            proto::SetDim::Size &size = *edit.mutable_set_dim()->add_size();
            size.set_name(parts.first);
            size.set_value(parts.second);
        }
        return edit;
    };
}

} // namespace

const Command setDimCommand{"set-dim", "Fix symbolic sizes to numbers",
                            "  onnxsmith set-dim model.onnx batch=1 seq=128 -o out.onnx",
                            declareEdit<declareSetDim>};

} // namespace smith
