#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareReplace(CLI::App &parser)
{
    struct Arguments
    {
        std::string nodes;
        std::string op;
        std::vector<std::string> assignments;
    };
    const auto given = std::make_shared<Arguments>();
    addNodesArgument(parser, given->nodes);
    addRequired(parser, "OP", given->op, "The new operator");
    parser.add_option("ASSIGNMENT", given->assignments, "PARAM=VALUE, as for set")->type_name("");

    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        proto::ReplaceOperator &replacement = *edit.mutable_replace_operator();
        replacement.mutable_target()->set_query(given->nodes);
        replacement.set_op(given->op);
        TRY(addAssignments(given->assignments, *replacement.mutable_assignment()));
        return edit;
    };
}

} // namespace

const Command replaceCommand{
    "replace", "Give nodes another operator",
    "  onnxsmith replace model.onnx op:Relu LeakyRelu alpha=0.1 -o out.onnx",
    declareEdit<declareReplace>};

} // namespace smith
