#include "app/commands/commands.h"
#include "app/commands/editing.h"

namespace smith {
namespace {

EditMaker declareSetVersion(CLI::App &parser)
{
    struct Arguments
    {
        std::optional<std::int64_t> opset;
        std::optional<std::int64_t> ir;
    };
    const auto given = std::make_shared<Arguments>();
    parser.add_option("--opset", given->opset, "Of the standard operators")->type_name("N");
    parser.add_option("--ir", given->ir, "The version of the file format")->type_name("N");
    return [given](const EditOptions &) -> Result<Edit> {
        Edit edit;
        proto::SetVersion &versions = *edit.mutable_set_version();
        if (given->opset)
            versions.set_opset(*given->opset);
        if (given->ir)
            versions.set_ir(*given->ir);
        return edit;
    };
}

} // namespace

const Command setVersionCommand{"set-version", "Convert to another opset, or set the IR version",
                                "  onnxsmith set-version model.onnx --opset 17 -o out.onnx\n"
                                "  onnxsmith set-version model.onnx --ir 9 --in-place",
                                declareEdit<declareSetVersion>};

} // namespace smith
