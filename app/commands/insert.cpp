#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareInsert(CLI::App &parser)
{
    struct Arguments
    {
        std::string op;
        std::string value;
        std::string reader;
        std::vector<std::string> assignments;
    };
    const auto given = std::make_shared<Arguments>();
    addRequired(parser, "OP", given->op, "The operator");
    parser.add_option("ASSIGNMENT", given->assignments, "PARAM=VALUE, as for set")->type_name("");
    parser.add_option("--after", given->value, "The value that it reads")
        ->required()
        ->type_name("VALUE");
    parser.add_option("--before", given->reader, "Only this node reads the new one")
        ->type_name("NODE");
    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        proto::InsertNode &insertion = *edit.mutable_insert_node();
        insertion.set_op(given->op);
        insertion.set_after(given->value);
        if (!given->reader.empty())
            insertion.mutable_before()->set_query(given->reader);
        TRY(addAssignments(given->assignments, *insertion.mutable_assignment()));
        return edit;
    };
}

} // namespace

const Command insertCommand{
    "insert", "Insert a node after a value",
    "  onnxsmith insert model.onnx Div --after image 'B=255' -o out.onnx\n"
    "  onnxsmith insert model.onnx ArgMax --after logits axis=1 keepdims=0 -o out.onnx",
    declareEdit<declareInsert>};

} // namespace smith
