#include "ui/editing/node_requests.h"

#include "core/analysis/parameters/parameters.h"
#include "core/base/text.h"
#include "core/model/graph/readable_values.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/operator_choice.h"
#include "core/transform/framework/node_selection.h"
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

// Its inputs after the first, and its attributes. `unset` says what an empty field means.
std::vector<EditField> parameterFields(const Surroundings &around, const std::string &op,
                                       const QString &unset)
{
    const Ref<OperatorSchema> schema = around.schemaOf(op);
    std::vector<EditField> fields;
    if (!schema)
        return fields;
    for (std::size_t slot = 1;
         slot < std::max(schema->inputs.size(), schema->input(1) != nullptr ? 2UZ : 0); ++slot) {
        const SlotSchema &input = *schema->input(slot);
        const QString hint = input.arity == SlotSchema::Arity::Single
                                 ? "numbers, or a value"
                                 : "optional numbers, or a value";
        fields.push_back({.name = toQt(inputName(Node(), schema.get(), slot)),
                          .placeholder = unset.isEmpty() ? hint : unset,
                          .description = toQt(input.description) +
                                         "\nNumbers are as in 255, or float32[3,1,1] 1, 2, 3.",
                          .suggestions = around.nearValues});
    }
    for (const AttributeSchema &attribute : schema->attributes) {
        if (typeHasText(attribute.type))
            fields.push_back(attributeField(attribute, unset));
    }
    return fields;
}

EditRequest operatorRequest(const Ref<Surroundings> &around, const QString &unset)
{
    return {
        .fields = {{"Operator", {}, "Search"}},
        .choices = operatorChoices(*around),
        .describe = [around](const std::string &op) { return describeOperator(*around, op); },
        .fieldsFor =
            [around, unset](const std::string &op) { return parameterFields(*around, op, unset); }};
}

void assignFilled(std::span<const EditValues::value_type> values,
                  google::protobuf::RepeatedPtrField<proto::SetParameters::Assignment> &assignments)
{
    for (const auto &[name, text] : values) {
        if (text.empty())
            continue;
        auto &assignment = *assignments.Add();
        assignment.set_name(name);
        assignment.set_value(text);
    }
}

void fillInsertion(const Surroundings &around, const std::string &op, EditValues parameters,
                   proto::InsertNode &insertion)
{
    const Ref<OperatorSchema> schema = around.schemaOf(op);
    insertion.set_op(op);
    for (auto &[name, text] : parameters) {
        if (const auto value = schema && schema->attribute(name) == nullptr
                                   ? around.valueNamedBy(text)
                                   : std::nullopt) {
            proto::InsertNode::Read &read = *insertion.add_read();
            read.set_input(name);
            read.set_value(*value);
            text.clear();
        }
    }
    assignFilled(parameters, *insertion.mutable_assignment());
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

std::optional<ChosenValue> chosenValue(const Selected &selected)
{
    const Model &model = *selected.model;
    if (selected.nodes.size() == 1) {
        const std::string_view output = nodeAt(model, selected.nodes.front()).firstOutput();
        return output.empty()
                   ? std::nullopt
                   : std::optional(ChosenValue{selected.nodes.front().graph, std::string(output)});
    }
    const auto graph = locateGraph(model, selected.value.graph);
    const auto definition =
        graph ? findDefinition(model, {*graph, 0}, selected.value.value) : std::nullopt;
    return definition.transform(
        [&](const Definition &found) { return ChosenValue{found.graph, selected.value.value}; });
}

std::optional<EditRequest> insertRequest(const Selected &selected)
{
    constexpr std::size_t mostListed = 100;
    const bool isForMany = selected.nodes.size() > 1;
    const auto chosen =
        isForMany ? ChosenValue{selected.nodes.front().graph} : chosenValue(selected);
    if (!chosen)
        return std::nullopt;
    const auto around = std::make_shared<Surroundings>(selected.model, chosen->graph);
    const GraphIndex &index = around->index;
    std::vector<ValueId> followed;
    for (const NodePath &path : selected.nodes)
        followed.push_back(index.output(index.nodeAt(path)));
    if (!isForMany)
        followed = {index.find(around->graph, chosen->name)};
    std::vector<NodeId> readers = readersOf(index, followed);
    for (const ValueId value :
         readableValues(index, around->graph, readers, followed) | std::views::take(mostListed)) {
        const std::string name = formatString(index.name(value));
        around->nearValues.append(
            toQt(around->valueNamedBy(name) ? name : inQuotes(index.name(value))));
    }

    Edit blank;
    readers.resize(isForMany ? 0 : std::min(readers.size(), mostListed));
    if (isForMany)
        *blank.mutable_insert_node()->mutable_after_each() =
            selectionOf(*selected.model, selected.nodes);
    else
        blank.mutable_insert_node()->set_after(chosen->name);
    QStringList options{"all that read it"};
    for (const NodeId reader : readers)
        options.append("only " + describeNode(index, reader));

    EditRequest request = operatorRequest(around, {});
    request.title = "Insert a node";
    request.explanation =
        "After " + (isForMany ? toQt("each of " + counted(selected.nodes.size(), "node"))
                              : displayName(chosen->name));
    request.fields.insert(request.fields.begin(), {.name = "Before", .options = options});
    request.make = [around, blank, readers](const EditValues &values) {
        Edit edit = blank;
        proto::InsertNode &insertion = *edit.mutable_insert_node();
        if (const std::size_t reader = std::stoul(values[0].second); reader > 0)
            *insertion.mutable_before() =
                selectionOf(*around->model, std::array{around->index.pathOf(readers[reader - 1])});
        else if (around->graph != around->index.mainGraph() && insertion.has_after())
            *insertion.mutable_scope() =
                addressOf(*around->model, around->index.pathOf(around->graph));
        fillInsertion(*around, values[1].second, {values.begin() + 2, values.end()}, insertion);
        return insertion.op().empty() ? unfinished("choose an operator") : Result<Edit>(edit);
    };
    return request;
}

std::optional<EditRequest> replaceRequest(const Selected &selected)
{
    if (selected.nodes.empty())
        return std::nullopt;
    const auto around =
        std::make_shared<const Surroundings>(selected.model, selected.nodes.front().graph);
    EditRequest request = operatorRequest(around, "kept");
    request.title = "Replace the operator";
    request.explanation =
        "Of " +
        (selected.nodes.size() == 1
             ? describeNode(around->index, around->index.nodeAt(selected.nodes.front()))
             : toQt(counted(selected.nodes.size(), "node"))) +
        ". Parameters that still apply are kept.";
    request.make = [target =
                        selectionOf(*selected.model, selected.nodes)](const EditValues &values) {
        Edit edit;
        proto::ReplaceOperator &replacement = *edit.mutable_replace_operator();
        *replacement.mutable_target() = target;
        replacement.set_op(values[0].second);
        assignFilled(std::span(values).subspan(1), *replacement.mutable_assignment());
        return replacement.op().empty() ? unfinished("choose an operator") : Result<Edit>(edit);
    };
    return request;
}

std::optional<EditRequest> rewireRequest(const Selected &selected, const Ref<Analysis> &analysis)
{
    if (selected.nodes.empty())
        return std::nullopt;
    const auto around =
        std::make_shared<const Surroundings>(selected.model, selected.nodes.front().graph);
    const GraphIndex &index = around->index;
    const NodeId node = index.nodeAt(selected.nodes.front());
    const Node &reader = index.node(node);
    const Ref<OperatorSchema> schema = index.schema(node);
    QStringList inputs;
    for (std::size_t slot = 0;
         slot < std::max(reader.inputCount(), schema ? schema->inputs.size() : 0) ||
         (slot == reader.inputCount() && (!schema || schema->input(slot) != nullptr));
         ++slot)
        inputs.append(toQt(inputName(reader, schema.get(), slot)) + "   " +
                      (reader.input(slot).empty() ? "not set" : displayName(reader.input(slot))));

    const std::vector<ValueId> values =
        readableValues(index, around->graph, std::array{node}, index.inputs(node));
    return EditRequest{
        .title = "Rewire an input",
        .explanation = "Of " + describeNode(index, node) +
                       ". The nearest values come first. On the canvas, you can also drag an "
                       "arrowhead to another node.",
        .fields = {{.name = "Input", .options = inputs.isEmpty() ? QStringList("none") : inputs},
                   {"Value", {}, "Search"}},
        .choices = values | std::views::transform([&](ValueId value) {
                       return toQt(printable(index.name(value)));
                   }) |
                   std::ranges::to<QStringList>(),
        .trailerOf =
            [around, values, analysis](int choice) {
                const ValueId value = values[static_cast<std::size_t>(choice)];
                if (const auto stored = around->index.storedTensor(value))
                    return toQt(formatType(*stored));
                const Inferred *inferred =
                    analysis ? analysis->inferred(around->index, value) : nullptr;
                return inferred != nullptr ? toQt(inferred->text) : QString();
            },
        .make =
            [target = selectionOf(*selected.model, std::span(selected.nodes).first(1))](
                const EditValues &given) {
                Edit edit;
                *edit.mutable_rewire()->mutable_target() = target;
                edit.mutable_rewire()->set_input("@" + given[0].second);
                edit.mutable_rewire()->set_value(given[1].second);
                return given[1].second.empty() ? unfinished("choose a value") : Result<Edit>(edit);
            }};
}

} // namespace smith
