// Inserts a node after a value: any operator, or a Cast at one of the model's inputs or outputs.
#include "core/base/text.h"
#include "core/edit/assign_parameter.h"
#include "core/edit/kinds.h"
#include "core/edit/operator_choice.h"
#include "core/passes/set_input.h"
#include "core/query/find_value.h"

namespace smith {
namespace {

// The new node reads the value, and is named in the module of the value's producer. If it is to
// become an output, it will trade names with the value, and its own is made for that.
Result<NodeId> createAfter(GraphEditor &editor, Place place, ValueId value,
                           std::string_view typedOp, bool becomesOutput)
{
    const NodeId producer = editor.producer(value);
    if (becomesOutput && !producer)
        return fail(ErrorCode::Refused,
                    "{} is an output that no node computes, so there is no place in between",
                    inQuotes(editor.name(value)));
    TRY_ASSIGN(const OperatorName op, findOperator(editor, place.graph, typedOp));
    const std::string before = producer ? editor.node(producer).name() : "";
    return editor.create(place, {.op = op.key(),
                                 .inputs = {value},
                                 .outputStem = std::format("{}_{}{}", editor.name(value),
                                                           becomesOutput ? "before_" : "", op.name),
                                 .nameStem = before.substr(0, before.rfind('/') + 1) + op.name});
}

Result<NodeId> insertForAll(GraphEditor &editor, const proto::InsertNode &edit)
{
    TRY_ASSIGN(const GraphId graph, resolveGraph(editor, edit.scope()));
    TRY_ASSIGN(const ValueId value, findValue(editor, graph, edit.after()));
    TRY_ASSIGN(const NodeId node, createAfter(editor, editor.after(value), value, edit.op(),
                                              editor.isDeclaredAs(value, Role::Output)));
    editor.replaceAllUses(value, editor.output(node), node);
    return node;
}

Result<NodeId> insertForOne(GraphEditor &editor, const proto::InsertNode &edit)
{
    TRY_ASSIGN(const NodeId reader, resolveOneNode(editor, edit.before()));
    const ValueIds inputs = editor.inputs(reader);
    const auto value = std::ranges::find_if(
        inputs, [&](ValueId input) { return input && editor.name(input) == edit.after(); });
    if (value == inputs.end())
        return fail(ErrorCode::NoMatch, "{} does not read {}", editor.label(reader),
                    inQuotes(edit.after()));
    TRY_ASSIGN(const NodeId node,
               createAfter(editor, editor.before(reader), *value, edit.op(), false));
    for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
        if (inputs[slot] == *value)
            editor.setInput(reader, slot, editor.output(node));
    }
    return node;
}

} // namespace

Result<Report> insertNode(GraphEditor &editor, const proto::InsertNode &edit,
                          const EditContext &context)
{
    TRY_ASSIGN(const NodeId node,
               edit.has_before() ? insertForOne(editor, edit) : insertForAll(editor, edit));
    const std::string op = printable(editor.node(node).op());
    if (const Ref<OperatorSchema> schema = editor.schema(node); schema && schema->inputs.empty())
        return fail(ErrorCode::Refused, "{} has no input, so it cannot follow a value", op);
    addRequiredOutputs(editor, node);
    Report report{
        action(std::format("Inserted {} after {}", editor.label(node), printable(edit.after())),
               {editor.node(node).id})};
    if (const auto assigned =
            ParameterWriter(editor, context).assignAll(node, edit.assignment(), report);
        !assigned)
        return failIn(op, assigned.error());
    return report;
}

Result<Report> castInterface(GraphEditor &editor, const proto::CastInterface &edit)
{
    TRY_ASSIGN(const ValueId value, findValue(editor, editor.mainGraph(), edit.name()));
    TRY(refuseDefaultedInput(editor, value));
    const std::string name(editor.name(value));
    const bool isInput = editor.kind(value) == ValueKind::Input;
    const Ref<ValueInfo> declared = editor.declaration(value, isInput ? Role::Input : Role::Output);
    if (!declared)
        return fail(
            ErrorCode::NoMatch,
            "{} is neither an input nor an output of the model; insert a Cast after it instead",
            inQuotes(name));
    const ElementType *type = findElementType(edit.type());
    if (type == nullptr)
        return fail(ErrorCode::BadValue,
                    "{} is no element type; write one such as float16 or uint8",
                    inQuotes(edit.type()));
    const ElementType *old = findElementType(declared->proto().type().tensor_type().elem_type());
    if (isInput && old == nullptr)
        return fail(ErrorCode::Refused, "the input {} is no tensor of a known type",
                    inQuotes(name));
    if (old == type)
        return Report{remark(std::format("{} is {} already", printable(name), type->name))};

    TRY_ASSIGN(const NodeId cast, createAfter(editor, editor.after(value), value, "Cast",
                                              editor.isDeclaredAs(value, Role::Output)));
    proto::SetParameters::Assignment target;
    target.set_name("to");
    // By ONNX's name, which is what the attribute held before opset 6.
    target.set_value(onnx::TensorProto::DataType_Name((isInput ? old : type)->code));
    TRY(ParameterWriter(editor).assign(cast, target));
    // Nodes that read an output go on reading the old type.
    if (isInput)
        editor.replaceAllUses(value, editor.output(cast), cast);
    else
        editor.moveOutput(value, editor.output(cast));
    editor.retype(isInput ? value : editor.output(cast), [&](onnx::TypeProto &changed) {
        changed.mutable_tensor_type()->set_elem_type(type->code);
    });
    return Report{action(std::format("The {} {} is now {}, through a Cast",
                                     isInput ? "input" : "output", printable(name), type->name),
                         {editor.node(cast).id})};
}

} // namespace smith
