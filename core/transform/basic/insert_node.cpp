// Inserts a node after a value: any operator, or a Cast at one of the model's inputs or outputs.
#include "core/analysis/parameters/parameters.h"
#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/modules.h"
#include "core/transform/basic/assign_parameter.h"
#include "core/transform/basic/expression_nodes.h"
#include "core/transform/basic/interface.pb.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/basic/operator_choice.h"
#include "core/transform/batch/set_input.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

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
    const std::string prefix(producer ? modulePrefix(editor.node(producer)) : "");
    return editor.create(place, {.op = op.key(),
                                 .inputs = {value},
                                 .outputStem = formatted("{}_{}{}", editor.name(value),
                                                         becomesOutput ? "before_" : "", op.name),
                                 .nameStem = prefix + op.name});
}

Result<NodeId> insertForAll(GraphEditor &editor, ValueId value, const proto::InsertNode &edit)
{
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

Result<std::vector<NodeId>> insertEach(GraphEditor &editor, const proto::InsertNode &edit)
{
    std::vector<NodeId> inserted;
    if (edit.has_before()) {
        TRY_ASSIGN(inserted.emplace_back(), insertForOne(editor, edit));
    } else if (!edit.has_after_each()) {
        TRY_ASSIGN(const GraphId graph, resolveGraph(editor, edit.scope()));
        TRY_ASSIGN(const ValueId value, findValue(editor, graph, edit.after()));
        TRY_ASSIGN(inserted.emplace_back(), insertForAll(editor, value, edit));
    } else {
        TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(editor, edit.after_each()));
        for (const NodeId node : nodes) {
            if (!editor.output(node))
                return fail(ErrorCode::Refused, "{} has no first output", editor.label(node));
            TRY_ASSIGN(inserted.emplace_back(), insertForAll(editor, editor.output(node), edit));
        }
    }
    return inserted;
}

// The values are found before the insertion, which may give an output's name to the new node.
Result<std::vector<ValueId>> valuesToRead(const GraphIndex &index, const proto::InsertNode &edit)
{
    std::vector<ValueId> values;
    if (edit.read().empty())
        return values;
    TRY_ASSIGN(GraphId graph, resolveGraph(index, edit.scope()));
    if (edit.has_before() || edit.has_after_each()) {
        TRY_ASSIGN(const std::vector<NodeId> nodes,
                   resolveNodes(index, edit.has_before() ? edit.before() : edit.after_each()));
        graph = nodes.empty() ? graph : index.graphOf(nodes.front());
        if (!std::ranges::all_of(nodes, [&](NodeId node) { return index.graphOf(node) == graph; }))
            return fail(ErrorCode::Refused,
                        "nodes that are to read one value must be in one graph");
    }
    for (const proto::InsertNode::Read &read : edit.read()) {
        const ValueId visible = index.find(graph, read.value());
        TRY_ASSIGN(values.emplace_back(),
                   visible ? visible : findValue(index, graph, read.value()));
    }
    return values;
}

Result<> connectReads(GraphEditor &editor, NodeId node, const proto::InsertNode &edit,
                      std::span<const ValueId> values)
{
    for (const auto &[read, value] : std::views::zip(edit.read(), values)) {
        TRY_ASSIGN(const Parameter input, findInputParameter(editor, node, read.input()));
        if (input.slot == 0)
            return fail(ErrorCode::Refused,
                        "{} is its first input, which reads the value that it follows",
                        printable(input.name));
        editor.setInput(node, *input.slot, value);
    }
    return {};
}

// An Identity takes the place first, so that the rules for outputs and single readers hold here
// too.
Result<Report> insertExpression(GraphEditor &editor, proto::InsertNode edit,
                                const Expression &expression, const EditContext &context)
{
    if (!edit.read().empty())
        return fail(ErrorCode::Usage, "an expression reads only x, the value that it follows");
    edit.set_op("Identity");
    TRY_ASSIGN(const std::vector<NodeId> places, insertEach(editor, edit));
    Report report;
    for (const NodeId place : places) {
        const std::string after(edit.has_after_each() ? editor.name(editor.input(place, 0))
                                                      : edit.after());
        const ValueId output = editor.output(place);
        if (!editor.isDeclaredAs(output, Role::Output))
            editor.rename(output, editor.freshValueName(after + "_result"));
        const std::string result(editor.name(output));
        const GraphId graph = editor.graphOf(place);
        TRY(replaceByExpression(editor, context, place, expression, namesOfInputs(editor, place)));
        report.push_back(action("Inserted the expression after " + printable(after),
                                {editor.node(editor.producer(editor.find(graph, result))).id}));
    }
    return report;
}

Result<Report> insertNode(GraphEditor &editor, const proto::InsertNode &edit,
                          const EditContext &context)
{
    TRY_ASSIGN(const std::optional<Expression> expression, expressionIn(edit));
    if (expression)
        return insertExpression(editor, edit, *expression, context);
    TRY_ASSIGN(const std::vector<ValueId> values, valuesToRead(editor, edit));
    TRY_ASSIGN(const std::vector<NodeId> nodes, insertEach(editor, edit));
    ParameterWriter writer(editor, context);
    Report report;
    for (const NodeId node : nodes) {
        const std::string op = printable(editor.node(node).op());
        if (const Ref<OperatorSchema> schema = editor.schema(node);
            schema && schema->inputs.empty())
            return fail(ErrorCode::Refused, "{} has no input, so it cannot follow a value", op);
        addRequiredOutputs(editor, node);
        const std::string_view after =
            edit.has_after_each() ? editor.name(editor.input(node, 0)) : edit.after();
        report.push_back(
            action(formatted("Inserted {} after {}", editor.label(node), printable(after)),
                   {editor.node(node).id}));
        const auto done = connectReads(editor, node, edit, values).and_then([&] {
            return writer.assignAll(node, edit.assignment(), report);
        });
        if (!done)
            return failIn(op, done.error());
    }
    for (const ValueId value : values) {
        if (editor.sortTopologically(editor.graphOf(value)).hasCycle())
            return fail(ErrorCode::Refused,
                        "the new node cannot read {}: that depends on it, which would be a cycle",
                        inQuotes(editor.name(value)));
    }
    return report;
}
REGISTER_EDIT(insertNode);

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
        return Report{remark(formatted("{} is {} already", printable(name), type->name))};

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
    return Report{action(formatted("The {} {} is now {}, through a Cast",
                                   isInput ? "input" : "output", printable(name), type->name),
                         {editor.node(cast).id})};
}
REGISTER_EDIT(castInterface);

Result<Edit> insertFromCommand(proto::InsertNode edit, const Arguments & /*given*/)
{
    if (!edit.has_op() && !edit.has_expression())
        return fail(ErrorCode::Usage, "give an operator, or --with and an expression");
    splitTypesFromNames(*edit.mutable_assignment());
    return edit;
}
REGISTER_FROM_COMMAND(insertFromCommand);

} // namespace

} // namespace smith
