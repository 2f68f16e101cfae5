#include "core/analysis/parameters/parameter_text.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/transform/basic/assign_parameter.h"
#include "core/transform/basic/expression_nodes.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/basic/operator_choice.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

// What does not fit the new operator where it is.
struct Leftovers
{
    std::vector<Parameter> parameters; // which it may take under the same name
    std::vector<std::string> inputs;
};

// An input keeps its name if the new operator has that, and otherwise its place. A constant is a
// parameter, which means nothing in another operator's optional place.
void carryInputs(const GraphIndex &index, NodeId id, const OperatorSchema &schema, Node &node,
                 Leftovers &left)
{
    const Node &old = index.node(id);
    const Ref<OperatorSchema> oldSchema = index.schema(id);
    const auto slotByName = [&](std::size_t slot) -> std::optional<std::size_t> {
        const auto found = std::ranges::find(schema.inputs, inputName(old, oldSchema.get(), slot),
                                             &SlotSchema::name);
        // A name of one letter says nothing: B is a bias here and a factor there.
        return slot > 0 && found != schema.inputs.end() && found->name.size() > 1 &&
                       found != schema.inputs.begin()
                   ? std::optional<std::size_t>(found - schema.inputs.begin())
                   : std::nullopt;
    };
    std::map<std::size_t, std::string_view> inputs;
    for (std::size_t slot = 0; slot < old.inputCount(); ++slot) {
        if (const auto place = slotByName(slot); place && !old.input(slot).empty())
            inputs[*place] = old.input(slot);
    }
    for (std::size_t slot = 0; slot < old.inputCount(); ++slot) {
        if (slotByName(slot) || old.input(slot).empty())
            continue;
        const SlotSchema *place = inputs.contains(slot) ? nullptr : schema.input(slot);
        const auto parameter = place != nullptr && place->arity != SlotSchema::Arity::Optional
                                   ? std::nullopt
                                   : parameterIfAny(index, id, formatted("@{}", slot));
        if (parameter && parameter->value)
            left.parameters.push_back(*parameter);
        else if (place != nullptr)
            inputs[slot] = old.input(slot);
        else
            left.inputs.emplace_back(old.input(slot));
    }
    node.mutableProto().clear_input();
    for (const auto &[slot, name] : inputs) {
        // Only an optional input can be left out; those of a list close up.
        while (node.inputCount() < slot &&
               schema.input(node.inputCount())->arity != SlotSchema::Arity::Variadic)
            node.mutableProto().add_input();
        node.mutableProto().add_input(name);
    }
}

void carryAttributes(const GraphIndex &index, NodeId id, const OperatorSchema &schema, Node &node,
                     Leftovers &left)
{
    // The operators' defaults differ, and the axis is meant to stay.
    if (const auto axis = parameterIfAny(index, id, "axis");
        axis && axis->value && axis->state == Parameter::State::Absent) {
        if (const AttributeSchema *offered = schema.attribute("axis");
            offered != nullptr &&
            (!offered->defaultValue || !isSameValue(*offered->defaultValue, *axis->value)))
            left.parameters.push_back(*axis);
    }
    std::erase_if(node.attributes, [&](const Ref<Attribute> &attribute) {
        const AttributeSchema *offered = schema.attribute(attribute->name());
        const bool fits = offered != nullptr && offered->type == typeOf(*attribute) &&
                          offered->allowedStrings.empty();
        if (const auto parameter =
                fits ? std::nullopt : parameterIfAny(index, id, attribute->name()))
            left.parameters.push_back(*parameter);
        return !fits;
    });
}

void dropUnusedOutputs(const GraphIndex &index, NodeId id, const OperatorSchema &schema, Node &node)
{
    for (std::size_t count = index.outputs(id).size();
         count > 1 && schema.output(count - 1) == nullptr &&
         !index.isUsed(index.output(id, count - 1));
         --count)
        node.mutableProto().mutable_output()->RemoveLast();
}

// Through its text, an attribute becomes an input and the other way round.
Result<> carryParameters(const GraphIndex &index, ParameterWriter &writer, NodeId id,
                         Leftovers &left)
{
    for (const Parameter &parameter : left.parameters) {
        proto::SetParameters::Assignment assignment;
        assignment.set_name(parameter.name);
        assignment.set_value(formatParameter(parameter).value_or(""));
        const bool isNamed =
            !parameter.name.starts_with('@') && (!parameter.slot || parameter.name.size() > 1);
        if (isNamed && parameter.isDefault && parameterIfAny(index, id, parameter.name))
            return fail(
                ErrorCode::Refused,
                "its {} rests on an input's default, which would be baked in and could no longer "
                "be fed; remove that weight from the inputs first",
                printable(parameter.name));
        if (!isNamed || whyNotEditable(parameter) || !writer.assign(id, assignment))
            left.inputs.push_back(parameter.name);
    }
    return {};
}

Result<> replaceAt(GraphEditor &editor, ParameterWriter &writer, NodeId id, const OperatorName &op,
                   const proto::ReplaceOperator &edit, Report &report)
{
    const GraphId graph = editor.graphOf(id);
    Node node = editor.node(id);
    report.push_back({ReportLine::Assignment{editor.label(id), "operator", printable(node.op()),
                                             printable(op.name), node.is(op.key())},
                      {node.id}});
    if (node.is(op.key()))
        return writer.assignAll(id, edit.assignment(), report);

    editor.importDomain(graph, op.key().domain);
    if (node.key().domain != op.key().domain)
        node.mutableProto().set_domain(op.domain);
    node.mutableProto().set_op_type(op.name);
    node.mutableProto().clear_overload();
    Leftovers left;
    // A custom operator may take anything.
    if (const Ref<OperatorSchema> schema = editor.schemaFor(graph, node)) {
        carryInputs(editor, id, *schema, node, left);
        carryAttributes(editor, id, *schema, node, left);
        dropUnusedOutputs(editor, id, *schema, node);
    }
    editor.update(id, [&](Node &draft) {
        draft.mutableProto().Swap(&node.mutableProto());
        draft.attributes = node.attributes;
    });
    addRequiredOutputs(editor, id);
    TRY(carryParameters(editor, writer, id, left));
    if (!left.inputs.empty())
        report.back().note = "dropped " + joined(left.inputs, ", ", printable);
    return writer.assignAll(id, edit.assignment(), report);
}

Result<Report> replaceEachByExpression(GraphEditor &editor, std::span<const NodeId> nodes,
                                       const Expression &expression, EditContext &context)
{
    const std::string subject =
        nodes.size() == 1 ? editor.label(nodes.front()) : counted(nodes.size(), "node");
    // Readers go first, so that what each node reads is still as inference saw it.
    for (std::size_t done = 0; const NodeId node : nodes | std::views::reverse) {
        TRY(context.progress.advance(done++, nodes.size()));
        if (editor.isErased(node))
            continue;
        if (const Result<> replaced =
                replaceByExpression(editor, context, node, expression, namesOfInputs(editor, node));
            !replaced)
            return failIn(editor.label(node), replaced.error());
    }
    context.guarantee = Guarantee::SameResults;
    context.acceptsOtherResults = true;
    return Report{action(formatted("Replaced {} by the expression", subject))};
}

Result<Report> replaceOperator(GraphEditor &editor, const proto::ReplaceOperator &edit,
                               EditContext &context)
{
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(editor, edit.target()));
    TRY_ASSIGN(const std::optional<Expression> expression, expressionIn(edit));
    if (expression)
        return replaceEachByExpression(editor, nodes, *expression, context);
    ParameterWriter writer(editor, context);
    Report report;
    report.reserve(nodes.size() * (1 + static_cast<std::size_t>(edit.assignment_size())));
    GraphId graph;
    Result<OperatorName> op; // in that graph, which may have an opset of its own
    for (std::size_t done = 0; const NodeId node : nodes) {
        TRY(context.progress.advance(done++, nodes.size()));
        // A node goes with the subgraph that the new operator of its owner has no use for.
        if (editor.isErased(node))
            continue;
        if (graph != editor.graphOf(node)) {
            graph = editor.graphOf(node);
            op = findOperator(editor, graph, edit.op());
        }
        if (const auto replaced =
                op ? replaceAt(editor, writer, node, *op, edit, report) : Failure(op.error());
            !replaced)
            return failIn(editor.label(node), replaced.error());
    }
    return report;
}
REGISTER_EDIT(replaceOperator);

Result<Edit> replaceFromCommand(proto::ReplaceOperator edit, const Arguments & /*given*/)
{
    splitTypesFromNames(*edit.mutable_assignment());
    return edit;
}
REGISTER_FROM_COMMAND(replaceFromCommand);

} // namespace

} // namespace smith
