// Mends a model whose opset was raised without converting its nodes.
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/transform/basic/assign_parameter.h"
#include "core/transform/framework/registry.h"

namespace smith {

namespace {

Result<Report> moveAttributes(GraphEditor &editor, const proto::MoveAttributes & /*edit*/,
                              const EditContext &context)
{
    ParameterWriter writer(editor, context);
    Report report;
    for (const NodeId node : editor.allNodes()) {
        const Ref<OperatorSchema> schema = editor.schema(node);
        for (const Ref<Attribute> &attribute : std::vector(editor.node(node).attributes)) {
            const auto slot = schema ? schema->inputInPlaceOf(attribute->name()) : std::nullopt;
            const auto value = slot ? valueOf(*attribute) : std::nullopt;
            if (!value)
                continue;
            if (editor.input(node, *slot))
                return fail(
                    ErrorCode::Refused,
                    "{} has {} both as an attribute and as an input; remove the one that is wrong",
                    editor.label(node), printable(attribute->name()));
            proto::SetParameters::Assignment request;
            request.set_name(attribute->name());
            TRY_ASSIGN(*request.mutable_value(), formatValue(*value));
            auto line = writer.assign(node, request);
            if (!line)
                return failIn(editor.label(node), line.error());
            report.push_back(*std::move(line));
        }
    }
    if (report.empty())
        report.push_back(remark("No attribute has become an input"));
    return report;
}
REGISTER_EDIT(moveAttributes);

} // namespace

} // namespace smith
