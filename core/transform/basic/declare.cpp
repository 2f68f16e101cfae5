// Changes what the file declares of the values that nodes compute.
#include "core/analysis/declared_type.h"
#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/literals/type_parser.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/boundary.h"
#include "core/transform/basic/interface.pb.h"
#include "core/transform/framework/inferred_declaration.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

// Adds a declaration if the value has none.
ReportLine declareAs(GraphEditor &editor, ValueId value, const onnx::TypeProto &type)
{
    const onnx::TypeProto *old = editor.declaredType(value);
    const bool isOutput = editor.isDeclaredAs(value, Role::Output);
    ReportLine::Assignment change{isOutput ? "output" : "value", std::string(editor.name(value)),
                                  std::nullopt, formatType(type)};
    if (old != nullptr)
        change.before = formatType(*old);
    change.isRedundant = change.before == change.after;
    if (!isOutput && !editor.isDeclaredAs(value, Role::ValueInfo))
        editor.declare(value);
    if (!change.isRedundant)
        editor.retype(value, [&](onnx::TypeProto &declared) { declared = type; });
    return {change, editor.subjectOf(value)};
}

Result<> checkAgainstInference(const GraphIndex &index, ValueId value, const onnx::TypeProto &type,
                               const EditContext &context)
{
    TRY_ASSIGN(const Ref<Analysis> analysis, context.analysis());
    const auto [inferred, provenance] = analysis->value(slotOf(index, value));
    if (inferred == nullptr || provenance != 0)
        return {};
    const Mismatch mismatch = findMismatch(type, inferred->type);
    if (mismatch == Mismatch::None && !fixesVaryingSize(type, inferred->type))
        return {};
    return fail(ErrorCode::Refused, "{} is {}, so it cannot be declared as {}; {}",
                inQuotes(index.name(value)), inferred->text, formatType(type),
                mismatch == Mismatch::Type ? "a Cast would give it another element type"
                                           : "its sizes follow from those of the inputs");
}

Result<Report> setDeclaredType(GraphEditor &editor, const proto::SetDeclaredType &edit,
                               const EditContext &context)
{
    TRY_ASSIGN(const GraphId graph, resolveGraph(editor, edit.scope()));
    TRY_ASSIGN(const ValueId value, findValue(editor, graph, edit.name()));
    if (edit.is_output() && !editor.isDeclaredAs(value, Role::Output))
        return fail(ErrorCode::NoMatch, "{} is no output of the model; those are {}",
                    inQuotes(editor.name(value)),
                    listNames(editor.declarations(graph, Role::Output), 300));
    if (!editor.producer(value))
        return fail(ErrorCode::Refused,
                    "no node computes {}, so its type is that of the input or the weight",
                    inQuotes(editor.name(value)));

    TRY_ASSIGN(const Ref<ValueInfo> known, inferredDeclaration(editor, value, context));
    TRY_ASSIGN(const onnx::TypeProto type, parseTypeOver(known->proto().type(), edit.type()));
    TRY(checkAgainstInference(editor, value, type, context));
    onnx::TypeProto declared =
        editor.declaredType(value) != nullptr ? *editor.declaredType(value) : known->proto().type();
    assignType(declared, type);
    return Report{declareAs(editor, value, declared)};
}
REGISTER_EDIT(setDeclaredType);

Result<Report> declareInferred(GraphEditor &editor, const proto::Declare &edit,
                               const EditContext &context)
{
    std::vector<ValueId> values;
    for (const std::string &name : edit.value()) {
        TRY_ASSIGN(values.emplace_back(), findValue(editor, editor.mainGraph(), name));
    }
    if (values.empty())
        values = editor.declaredValues(editor.mainGraph(), Role::Output);
    const std::size_t namedCount = values.size();
    // A function's declarations would have to hold for all its calls.
    for (const NodeId node : edit.inner() ? editor.allNodes() : std::vector<NodeId>()) {
        if (!editor.pathOf(editor.graphOf(node)).function)
            values.append_range(editor.outputs(node));
    }

    Report report;
    std::size_t innerCount = 0;
    for (const auto &[place, value] : values | std::views::enumerate) {
        if (!editor.producer(value))
            continue;
        TRY_ASSIGN(const Ref<ValueInfo> known, inferredDeclaration(editor, value, context));
        if (!known->proto().has_type())
            continue;
        ReportLine line = declareAs(editor, value, known->proto().type());
        if (line.isChange() && std::cmp_less(place, namedCount))
            report.push_back(std::move(line));
        else if (line.isChange())
            ++innerCount;
    }
    if (innerCount > 0)
        report.push_back(action("Declared the types of " + counted(innerCount, "inner value")));
    if (report.empty())
        report.push_back(remark("The inferred types are declared already"));
    return report;
}
REGISTER_EDIT(declareInferred);

Result<Edit> setOutputFromCommand(proto::SetDeclaredType edit, const Arguments & /*given*/)
{
    edit.set_is_output(true);
    return edit;
}
REGISTER_FROM_COMMAND(setOutputFromCommand);

Result<Edit> declareType(const Selected &selected)
{
    TRY_ASSIGN(const proto::Extract cut, boundaryOf(selected));
    proto::Declare edit;
    *edit.mutable_value() = cut.output();
    return edit;
}
REGISTER_MENU_ITEM(declareType);

} // namespace

} // namespace smith
