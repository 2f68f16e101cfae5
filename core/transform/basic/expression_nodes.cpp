#include "core/transform/basic/expression_nodes.h"

#include "core/base/text.h"
#include "core/model/graph/dead_code.h"
#include "core/model/modules.h"
#include "core/transform/basic/operator_choice.h"

namespace smith {
namespace {

class ExpressionBuilder
{
public:
    ExpressionBuilder(GraphEditor &editor, const EditContext &context, NodeId replaced,
                      const ExpressionNames &names)
        : m_editor(editor),
          m_context(context),
          m_replaced(replaced),
          m_names(names),
          m_writer(editor, context)
    {}

    Result<NodeId> build(const Expression &call)
    {
        TRY_ASSIGN(const OperatorName op,
                   findOperator(m_editor, m_editor.graphOf(m_replaced), call.text));
        ValueIds inputs;
        for (const Expression &argument : call.arguments) {
            TRY_ASSIGN(inputs.emplace_back(), valueOf(argument));
        }
        while (!inputs.empty() && !inputs.back())
            inputs.pop_back();
        const Node &old = m_editor.node(m_replaced);
        const NodeId node = m_editor.create(
            m_editor.before(m_replaced),
            {.op = op.key(),
             .inputs = inputs,
             .outputStem = formatted("{}_{}", old.firstOutput(), op.name),
             .nameStem = old.name().empty() ? "" : std::string(modulePrefix(old)) + op.name});
        addRequiredOutputs(m_editor, node);
        Report ignored;
        if (const Result<> assigned = m_writer.assignAll(node, assignmentsFor(node, call), ignored);
            !assigned)
            return failIn(printable(op.name), assigned.error());
        return node;
    }

private:
    // Numbers have no value yet, since they take their type from the node that reads them.
    Result<ValueId> valueOf(const Expression &argument)
    {
        if (argument.kind == Expression::Kind::Call)
            return build(argument).transform([&](NodeId node) { return m_editor.output(node); });
        if (argument.kind != Expression::Kind::Name || argument.text.empty())
            return ValueId();
        const auto found = m_names.find(argument.text);
        if (found == m_names.end())
            return fail(ErrorCode::NoMatch, "the expression has {}, but the names here are {}",
                        inQuotes(argument.text),
                        m_names.empty() ? "none"
                                        : joined(m_names | std::views::keys, ", ", printable));
        return found->second;
    }

    Assignments assignmentsFor(NodeId node, const Expression &call) const
    {
        Assignments assignments;
        const auto add = [&](const std::string &name, const std::string &value) {
            proto::SetParameters::Assignment &assignment = *assignments.Add();
            assignment.set_name(name);
            assignment.set_value(value);
        };
        for (const auto &[name, value] : call.parameters)
            add(name, value);
        splitTypesFromNames(assignments);
        for (std::size_t slot = 0; slot < call.arguments.size(); ++slot) {
            const Expression &argument = call.arguments[slot];
            if (argument.kind == Expression::Kind::Number)
                add(parameterAt(node, slot), typeOfLoneNumber(node, slot) + argument.text);
            else if (argument.kind == Expression::Kind::List)
                add(parameterAt(node, slot), argument.text);
        }
        return assignments;
    }

    // At an old opset, the bounds of `Clip(x, 0, 6)` are attributes with the names of the later
    // inputs.
    std::string parameterAt(NodeId node, std::size_t slot) const
    {
        const Ref<OperatorSchema> schema = m_editor.schema(node);
        const onnx::OpSchema *newest = schema && schema->input(slot) == nullptr
                                           ? knownSchema(schema->key(), newestOpset())
                                           : nullptr;
        const SlotSchema *later =
            newest != nullptr ? convertedSchema(*newest)->input(slot) : nullptr;
        return later != nullptr ? later->name : formatted("@{}", slot);
    }

    // In `x / Sqrt(2)` the 2 meets no value, so it takes the type of the first name.
    std::string typeOfLoneNumber(NodeId node, std::size_t slot) const
    {
        const Ref<OperatorSchema> schema = m_editor.schema(node);
        const SlotSchema *input = schema ? schema->input(slot) : nullptr;
        if (input == nullptr || m_names.empty() ||
            !std::ranges::contains(input->elementTypes, onnx::TensorProto::FLOAT))
            return {};
        for (std::size_t other = 0; other < m_editor.node(node).inputCount(); ++other) {
            if (m_editor.input(node, other) && schema->input(other) != nullptr &&
                schema->input(other)->typeVariable == input->typeVariable)
                return {};
        }
        const ValueId first = m_names.contains("x") ? m_names.at("x") : m_names.begin()->second;
        const auto analysis = m_context.analysis();
        const Inferred *inferred = analysis ? (*analysis)->inferred(m_editor, first) : nullptr;
        const int type = inferred != nullptr ? inferred->type.tensor_type().elem_type() : 0;
        return type != onnx::TensorProto::FLOAT && std::ranges::contains(input->elementTypes, type)
                   ? elementTypeName(type) + "[] "
                   : "";
    }

    GraphEditor &m_editor;
    const EditContext &m_context;
    const NodeId m_replaced;
    const ExpressionNames &m_names;
    ParameterWriter m_writer;
};

} // namespace

ExpressionNames namesOfInputs(const GraphIndex &index, NodeId node)
{
    ExpressionNames names;
    for (const auto &[slot, input] : index.inputs(node) | std::views::enumerate) {
        if (input)
            names[slot == 0 ? "x" : formatted("x{}", slot)] = input;
    }
    return names;
}

Result<> replaceByExpression(GraphEditor &editor, const EditContext &context, NodeId node,
                             const Expression &expression, const ExpressionNames &names)
{
    const std::string name(editor.node(node).firstOutput());
    if (name.empty())
        return fail(ErrorCode::Refused, "it has no first output");
    for (const ValueId other : editor.outputs(node) | std::views::drop(1)) {
        if (editor.isUsed(other))
            return fail(ErrorCode::Refused,
                        "its further output {} is in use, and an expression gives only one",
                        inQuotes(editor.name(other)));
    }
    const Expression identity{Expression::Kind::Call, "Identity", {expression}};
    TRY_ASSIGN(const NodeId last,
               ExpressionBuilder(editor, context, node, names)
                   .build(expression.kind == Expression::Kind::Call ? expression : identity));
    const std::string unread = editor.freshValueName("unread");
    editor.update(node, [&](Node &draft) { draft.mutableProto().set_output(0, unread); });
    editor.update(last, [&](Node &draft) { draft.mutableProto().set_output(0, name); });
    eraseIfUnread(editor, node);
    return {};
}

} // namespace smith
