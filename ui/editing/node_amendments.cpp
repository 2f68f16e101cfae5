// Fills the dialogs that insert a node, replace an operator, rewire an input and rename.
#include "core/analysis/parameters/parameters.h"
#include "core/base/text.h"
#include "core/model/graph/readable_values.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/expression.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/basic/operator_choice.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/node_selection.h"
#include "ui/document/document.h"
#include "ui/editing/amendments.h"
#include "ui/editing/chosen_value.h"
#include "ui/widgets/plain_text.h"

#include <QRegularExpression>

namespace smith {
namespace {

// What the fields of one dialog look things up in.
struct Surroundings
{
    Surroundings(Ref<Model> snapshot, const GraphPath &path)
        : model(std::move(snapshot)), graph(index.graphAt(path))
    {}

    Ref<Model> model;
    GraphIndex index{*model};
    GraphId graph;
    QStringList nearValues;

    Ref<OperatorSchema> schemaOf(const std::string &typed) const
    {
        const auto op = findOperator(index, graph, typed);
        const onnx::OpSchema *known =
            op ? knownSchema(op->key(), index.opset(graph, op->domain).value_or(1)) : nullptr;
        return known != nullptr ? convertedSchema(*known) : nullptr;
    }

    // A number is a number, even if a value has it for its name. In quotes it is that value.
    std::optional<std::string> valueNamedBy(const std::string &text) const
    {
        const auto name = parseString(text);
        const bool isNumbers = parseValue(onnx::AttributeProto::FLOATS, text).has_value();
        return name && !isNumbers && index.find(graph, *name) ? std::optional(*name) : std::nullopt;
    }
};

QStringList operatorChoices(const Surroundings &around)
{
    QStringList names =
        standardOperators(around.index.opset(around.graph).value_or(newestOpset())) |
        std::views::transform(toQt) | std::ranges::to<QStringList>();
    for (const OperatorFacts &row : runtimeOperatorTable()) {
        if (row.key.domain == microsoftDomain)
            names.append(toQt(formatted("{}.{}", row.key.domain, row.key.name)));
    }
    return names;
}

QString describeOperator(const Surroundings &around, const std::string &op)
{
    static const QRegularExpression markup(R"(<br ?/?>|[`*]|\]\([^)]*\)|\[(?=[^\]]*\]\())");
    const Ref<OperatorSchema> schema = around.schemaOf(op);
    const QString text = schema ? toQt(schema->documentation)
                                      .trimmed()
                                      .section("\n\n", 0, 0)
                                      .remove(markup)
                                      .simplified()
                                : QString();
    const qsizetype end = text.lastIndexOf(". ", std::min<qsizetype>(180, text.size() - 1));
    return text.size() > 180 && end > 0 ? text.left(end + 1)
                                        : toQt(elided(text.toStdString(), 180));
}

EditField attributeField(const AttributeSchema &attribute, const QString &unset)
{
    const QString fallback = attribute.defaultValue
                                 ? toQt(formatValue(*attribute.defaultValue).value_or(""))
                                 : (attribute.isRequired ? "required " : "optional ") +
                                       toQt(attributeTypeName(attribute.type));
    EditField field{toQt(attribute.name),
                    {},
                    unset.isEmpty() ? fallback : unset + ", or " + fallback,
                    toQt(attribute.description)};
    field.suggestions =
        attribute.allowedStrings | std::views::transform(toQt) | std::ranges::to<QStringList>();
    for (const ElementType &type :
         attribute.namesElementType ? elementTypes() : std::span<const ElementType>())
        field.suggestions.append(toQt(type.name));
    return field;
}

using ParameterFiller =
    std::function<Result<>(const std::string &name, bool isInput, Edit &, const std::string &text)>;

// The operator's inputs after the first, and its attributes. `unset` says what an empty field
// means.
std::vector<EditField> parameterFields(const Surroundings &around, const std::string &op,
                                       const QString &unset, const ParameterFiller &fill)
{
    const Ref<OperatorSchema> schema = looksLikeExpression(op) ? nullptr : around.schemaOf(op);
    std::vector<EditField> fields;
    if (!schema)
        return fields;
    for (std::size_t slot = 1;
         slot < std::max(schema->inputs.size(), schema->input(1) != nullptr ? 2UZ : 0); ++slot) {
        const SlotSchema &input = *schema->input(slot);
        const QString hint = input.arity == SlotSchema::Arity::Single
                                 ? "numbers, or a value"
                                 : "optional numbers, or a value";
        const std::string name = inputName(Node(), schema.get(), slot);
        fields.push_back({.label = toQt(name),
                          .placeholder = unset.isEmpty() ? hint : unset,
                          .description = toQt(input.description) +
                                         "\nNumbers are as in 255, or float32[3,1,1] 1, 2, 3.",
                          .suggestions = around.nearValues,
                          .fill = std::bind_front(fill, name, true)});
    }
    for (const AttributeSchema &attribute : schema->attributes) {
        if (!typeHasText(attribute.type))
            continue;
        fields.push_back(attributeField(attribute, unset));
        fields.back().fill = std::bind_front(fill, attribute.name, false);
    }
    return fields;
}

void offerOperators(EditRequest &request, const Ref<Surroundings> &around, const QString &unset,
                    const ParameterFiller &fill)
{
    request.searched = operatorChoices(*around);
    request.field("OP").isRequired = true;
    request.isExpression = looksLikeExpression;
    request.describe = [around](const std::string &op) {
        return looksLikeExpression(op)
                   ? "In an expression, x is the first input, and x1 and x2 are the next. Call "
                     "operators as in Clip(x, 0, 6) or Softmax(x, axis=1). Tab completes a name."
                   : describeOperator(*around, op);
    };
    request.fieldsFor = [=](const std::string &op) {
        return parameterFields(*around, op, unset, fill);
    };
}

Result<> addAssignment(auto &edit, const std::string &name, const std::string &text)
{
    proto::SetParameters::Assignment &assignment = *edit.add_assignment();
    assignment.set_name(name);
    assignment.set_value(text);
    return {};
}

std::vector<NodeId> readersOf(const GraphIndex &index, std::span<const ValueId> values)
{
    std::set<NodeId> readers;
    for (const ValueId value : values)
        readers.insert_range(index.uses(value) | std::views::transform(&NodeSlot::node));
    return {std::from_range, readers};
}

QString describeNode(const GraphIndex &index, NodeId node)
{
    return displayName(index.node(node).op()) + "  " + displayName(index.label(node));
}

} // namespace

Result<> amendInsert(EditRequest &request, const Selected &selected, const Document & /*document*/)
{
    constexpr std::size_t mostListed = 100;
    const bool isForMany = selected.nodes.size() > 1;
    const auto chosen =
        isForMany ? ChosenValue{selected.nodes.front().graph} : chosenValue(selected);
    if (!chosen)
        return fail(ErrorCode::Refused, "the node has no output");
    const auto around = std::make_shared<Surroundings>(selected.model, chosen->graph);
    const GraphIndex &index = around->index;
    std::vector<ValueId> followed;
    for (const NodePath &path : selected.nodes)
        followed.push_back(index.output(index.nodeAt(path)));
    if (!isForMany)
        followed = {index.find(around->graph, chosen->name)};
    const std::vector<NodeId> readers = readersOf(index, followed);
    for (const ValueId value :
         readableValues(index, around->graph, readers, followed) | std::views::take(mostListed)) {
        const std::string name = formatString(index.name(value));
        around->nearValues.append(
            toQt(around->valueNamedBy(name) ? name : inQuotes(index.name(value))));
    }

    proto::InsertNode &blank = request.blank.as<proto::InsertNode>();
    if (isForMany)
        *blank.mutable_after_each() = selectionOf(*selected.model, selected.nodes);
    else
        blank.set_after(chosen->name);
    if (!isForMany && !chosen->graph.isMain())
        *blank.mutable_scope() = addressOf(*selected.model, chosen->graph);
    EditField before{.label = "Before", .choices = {{"all that read it"}}, .isRequired = true};
    for (const NodeId reader : readers | std::views::take(isForMany ? 0 : mostListed))
        before.choices.push_back(
            {"only " + describeNode(index, reader),
             filling<proto::InsertNode>([around, reader](proto::InsertNode &edit) {
                 *edit.mutable_before() =
                     selectionOf(*around->model, std::array{around->index.pathOf(reader)});
                 edit.clear_scope();
             })});
    request.fields.insert(request.fields.begin(), before);
    request.explanation =
        "After " + (isForMany ? toQt("each of " + counted(selected.nodes.size(), "node"))
                              : displayName(chosen->name));
    offerOperators(request, around, {},
                   [around](const std::string &name, bool isInput, Edit &edit,
                            const std::string &text) -> Result<> {
                       const auto value = isInput ? around->valueNamedBy(text) : std::nullopt;
                       if (!value)
                           return addAssignment(edit.as<proto::InsertNode>(), name, text);
                       proto::InsertNode::Read &read = *edit.as<proto::InsertNode>().add_read();
                       read.set_input(name);
                       read.set_value(*value);
                       return {};
                   });
    return {};
}

Result<> amendReplace(EditRequest &request, const Selected &selected, const Document & /*document*/)
{
    const auto around =
        std::make_shared<const Surroundings>(selected.model, selected.nodes.front().graph);
    offerOperators(request, around, "kept",
                   [](const std::string &name, bool, Edit &edit, const std::string &text) {
                       return addAssignment(edit.as<proto::ReplaceOperator>(), name, text);
                   });
    request.explanation =
        "Of " +
        (selected.nodes.size() == 1
             ? describeNode(around->index, around->index.nodeAt(selected.nodes.front()))
             : toQt(counted(selected.nodes.size(), "node"))) +
        ". Parameters that still apply are kept.";
    return {};
}

Result<> amendRewire(EditRequest &request, const Selected &selected, const Document &document)
{
    const auto around =
        std::make_shared<const Surroundings>(selected.model, selected.nodes.front().graph);
    const GraphIndex &index = around->index;
    const NodeId node = index.nodeAt(selected.nodes.front());
    const Node &reader = index.node(node);
    const Ref<OperatorSchema> schema = index.schema(node);
    std::vector<EditChoice> &inputs = request.field("INPUT").choices;
    for (std::size_t slot = 0;
         slot < std::max(reader.inputCount(), schema ? schema->inputs.size() : 0) ||
         (slot == reader.inputCount() && (!schema || schema->input(slot) != nullptr));
         ++slot)
        inputs.push_back(
            {toQt(inputName(reader, schema.get(), slot)) + "   " +
                 (reader.input(slot).empty() ? "not set" : displayName(reader.input(slot))),
             filling<proto::Rewire>(
                 [slot](proto::Rewire &edit) { edit.set_input(formatted("@{}", slot)); })});
    if (inputs.empty())
        return fail(ErrorCode::Refused, "the node takes no input");
    const std::vector<ValueId> values =
        readableValues(index, around->graph, std::array{node}, index.inputs(node));
    request.explanation = "Of " + describeNode(index, node) +
                          ". The nearest values come first. On the canvas, you can also drag an "
                          "arrowhead to another node.";
    for (const ValueId value : values)
        request.searched.append(toQt(printable(index.name(value))));
    const Ref<Analysis> analysis =
        document.assessment() ? document.assessment()->analysis : nullptr;
    request.trailerOf = [around, values, analysis](int choice) {
        const ValueId value = values[static_cast<std::size_t>(choice)];
        if (const auto stored = around->index.storedTensor(value))
            return toQt(formatType(*stored));
        const Inferred *inferred = analysis ? analysis->inferred(around->index, value) : nullptr;
        return inferred != nullptr ? toQt(inferred->text) : QString();
    };
    return {};
}

Result<> amendRename(EditRequest &request, const Selected &selected, const Document & /*document*/)
{
    const Model &model = *selected.model;
    if (!selected.nodes.empty()) {
        const std::string &name = nodeAt(model, selected.nodes.front()).name();
        request = {"Rename the node",
                   "Its outputs keep their names. To rename one of them, select its wire."};
        *request.blank.as<proto::RenameNode>().mutable_target() =
            selectionOf(model, selected.nodes);
        request.fields = {
            {.label = "Name",
             .text = name.empty() ? QString() : toQt(formatString(name)),
             .placeholder = "no name",
             .fill = filling<proto::RenameNode>(
                 [](proto::RenameNode &edit, const std::string &text) { edit.set_to(text); })}};
        return {};
    }
    const std::optional<ChosenValue> value = chosenValue(selected);
    if (!value)
        return fail(ErrorCode::Refused, "nothing defines this value");
    proto::RenameValue &blank = request.blank.as<proto::RenameValue>();
    blank.set_from(value->name);
    if (!value->graph.isMain())
        *blank.mutable_scope() = addressOf(model, value->graph);
    request.field("NEW").text = toQt(formatString(value->name));
    return {};
}

} // namespace smith
