#include "ui/editing/requests.h"

#include "core/analysis/input_sizes.h"
#include "core/base/ensure.h"
#include "core/base/text.h"
#include "core/edit/target.h"
#include "core/literals/number_text.h"
#include "core/literals/string_text.h"
#include "core/literals/value_text.h"
#include "core/model/summary.h"
#include "core/parameters/parameters.h"
#include "core/tensor/type_text.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

Failure unfinished(std::string_view hint)
{
    return fail(ErrorCode::Usage, "{}", hint);
}

QStringList namesOf(const auto &infos)
{
    return infos | std::views::transform([](const Ref<ValueInfo> &info) {
               return displayName(info->name()) + "   " + toQt(formatType(info->proto().type()));
           }) |
           std::ranges::to<QStringList>();
}

EditField interfaceField(const QString &title, const std::vector<Ref<ValueInfo>> &infos,
                         const std::string &name)
{
    const QStringList options = namesOf(infos);
    return {.name = title,
            .text = options.value(std::ranges::find(infos, name, &ValueInfo::name) - infos.begin()),
            .options = options.isEmpty() ? QStringList("none") : options};
}

std::string pickedName(const std::vector<Ref<ValueInfo>> &infos, const std::string &position)
{
    return infos.empty() ? std::string() : infos[std::stoul(position)]->name();
}

QStringList operatorChoices(const Model &model, const GraphPath &graph)
{
    return standardOperators(opsetVersion(model, graph, "").value_or(newestOpset())) |
           std::views::transform(toQt) | std::ranges::to<QStringList>();
}

// Its inputs from `firstInput` on, as constants, and its attributes.
std::vector<EditField> parameterFields(const Model &model, const GraphPath &graph,
                                       const std::string &op, std::size_t firstInput,
                                       const QString &unset)
{
    constexpr std::size_t mostFields = 12;
    Node node;
    node.mutableProto().set_op_type(op);
    const GraphIndex index(model);
    const Ref<OperatorSchema> schema = index.schemaFor(index.graphAt(graph), node);
    std::vector<EditField> fields;
    if (!schema)
        return fields;
    for (std::size_t slot = firstInput;
         slot < std::max(schema->inputs.size(), schema->input(1) != nullptr ? 2UZ : 0); ++slot) {
        const SlotSchema &input = *schema->input(slot);
        fields.push_back({toQt(inputName(node, schema.get(), slot)),
                          {},
                          !unset.isEmpty() ? unset
                                           : (input.arity == SlotSchema::Arity::Single
                                                  ? "numbers, as in 255 or float32[3,1,1] 1, 2, 3"
                                                  : "optional numbers"),
                          toQt(input.description)});
    }
    for (const AttributeSchema &attribute : schema->attributes) {
        const QString fallback = attribute.defaultValue
                                     ? toQt(formatValue(*attribute.defaultValue).value_or(""))
                                     : (attribute.isRequired ? "required " : "optional ") +
                                           toQt(attributeTypeName(attribute.type));
        if (typeHasText(attribute.type))
            fields.push_back({toQt(attribute.name),
                              {},
                              unset.isEmpty() ? fallback : unset + ", or " + fallback,
                              toQt(attribute.description)});
    }
    fields.resize(std::min(fields.size(), mostFields));
    return fields;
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

// A value with the graph that defines it.
struct ChosenValue
{
    GraphPath graph;
    std::string name;
};

// The selected value, or the first output of the one selected node.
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

EditRequest batchRequest(const Model &model)
{
    return {.title = "Change the batch size",
            .explanation =
                "A number, or a name for a dynamic size. Sizes that are baked into the graph are "
                "rewritten where that provably keeps each sample's result.\n\n" +
                namesOf(realInputs(*model.graph)).mid(0, 5).join('\n'),
            .fields = {{"Batch size", "batch"}},
            .make = [](const EditValues &values) {
                Edit edit;
                edit.mutable_set_batch()->set_size(values[0].second);
                return values[0].second.empty() ? unfinished("type a number or a name")
                                                : Result<Edit>(edit);
            }};
}

EditRequest sizesRequest(const Model &model)
{
    constexpr std::size_t mostFields = 16;
    std::vector<std::string> names;
    for (const Ref<ValueInfo> &input : realInputs(*model.graph)) {
        for (const auto &size : input->proto().type().tensor_type().shape().dim()) {
            if (!size.dim_param().empty() && !std::ranges::contains(names, size.dim_param()) &&
                names.size() < mostFields)
                names.push_back(size.dim_param());
        }
    }
    EditRequest request{"Fix symbolic sizes",
                        names.empty()
                            ? "No input has a size with a name. To set a size that has none, use "
                              "Model > Set an Input's Type."
                            : "Each size that you fill in is replaced in the whole model."};
    for (const std::string &name : names)
        request.fields.push_back({displayName(name), {}, "stays symbolic"});
    request.make = [names](const EditValues &values) {
        Edit edit;
        for (const auto &[name, value] : std::views::zip(names, values | std::views::values)) {
            if (value.empty())
                continue;
            proto::SetDim::Size &size = *edit.mutable_set_dim()->add_size();
            size.set_name(name);
            size.set_value(value);
        }
        return edit.has_set_dim() ? Result<Edit>(edit)
                                  : unfinished(names.empty() ? "" : "type a number");
    };
    return request;
}

EditRequest inputTypeRequest(const Model &model, const std::string &name)
{
    const std::vector<Ref<ValueInfo>> inputs = realInputs(*model.graph);
    const auto chosen = std::ranges::find(inputs, name, &ValueInfo::name);
    return {
        .title = "Set an input's type",
        .explanation = "The nodes after it have to take the new type. To convert what is fed, use "
                       "Cast an Input or Output.",
        .fields = {interfaceField("Input", inputs, name),
                   {"Type",
                    inputs.empty()
                        ? QString()
                        : toQt(formatType(
                              (chosen == inputs.end() ? inputs.front() : *chosen)->proto().type())),
                    "float32[batch,3,?,224]"}},
        .make = [inputs](const EditValues &values) {
            Edit edit;
            edit.mutable_set_input()->set_name(pickedName(inputs, values[0].second));
            edit.mutable_set_input()->set_type(values[1].second);
            return edit;
        }};
}

EditRequest castRequest(const Model &model, const std::string &name)
{
    std::vector<Ref<ValueInfo>> infos = realInputs(*model.graph);
    infos.append_range(model.graph->outputs);
    return {
        .title = "Cast an input or output",
        .explanation =
            "It gets another element type, and a Cast converts at the edge of the model.",
        .fields = {interfaceField("Value", infos, name), {"Element type", {}, "uint8, float16, …"}},
        .choices = elementTypes() |
                   std::views::transform([](const ElementType &type) { return toQt(type.name); }) |
                   std::ranges::to<QStringList>(),
        .make = [infos](const EditValues &values) {
            Edit edit;
            edit.mutable_cast_interface()->set_name(pickedName(infos, values[0].second));
            edit.mutable_cast_interface()->set_type(values[1].second);
            return values[1].second.empty() ? unfinished("choose a type") : Result<Edit>(edit);
        }};
}

EditRequest versionRequest(const Model &model)
{
    const QString opset = QString::number(opsetVersion(model, {}, "").value_or(0));
    const QString ir = QString::number(model.proto().ir_version());
    return {.title = "Change the opset or IR version",
            .explanation =
                "Another opset converts the nodes, and raises the IR version if it needs that.",
            .fields = {{"Opset", {}, "stays " + opset}, {"IR version", {}, "now " + ir}},
            .make = [](const EditValues &values) -> Result<Edit> {
                Edit edit;
                for (const auto &[field, set] :
                     std::views::zip(values, std::array{&proto::SetVersion::set_opset,
                                                        &proto::SetVersion::set_ir})) {
                    if (field.second.empty())
                        continue;
                    TRY_ASSIGN(const AttributeValue number,
                               parseValue(onnx::AttributeProto::INT, field.second));
                    (edit.mutable_set_version()->*set)(std::get<std::int64_t>(number));
                }
                return edit.has_set_version() ? Result<Edit>(edit) : unfinished("type a version");
            }};
}

EditRequest renameValueRequest(const Model &model, const ChosenValue &value)
{
    Edit blank;
    if (!value.graph.isMain())
        *blank.mutable_rename_value()->mutable_scope() = addressOf(model, value.graph);
    blank.mutable_rename_value()->set_from(value.name);
    return {.title = "Rename the value",
            .explanation = "It is renamed wherever it is used, in subgraphs too.",
            .fields = {{"Name", toQt(formatString(value.name))}},
            .make = [blank](const EditValues &values) {
                Edit edit = blank;
                edit.mutable_rename_value()->set_to(values[0].second);
                return edit;
            }};
}

EditRequest renameNodeRequest(const Model &model, const NodePath &node)
{
    const std::string &name = nodeAt(model, node).name();
    return {.title = "Rename the node",
            .explanation = "Its outputs keep their names. To rename one of them, select its wire.",
            .fields = {{"Name", name.empty() ? QString() : toQt(formatString(name)), "no name"}},
            .make = [target = targetOf(model, {&node, 1})](const EditValues &values) {
                Edit edit;
                *edit.mutable_rename_node()->mutable_target() = target;
                edit.mutable_rename_node()->set_to(values[0].second);
                return edit;
            }};
}

EditRequest insertRequest(const Ref<Model> &model, const ChosenValue &value)
{
    std::vector<NodePath> readers;
    QStringList options{"all that read it"};
    for (const Use &use : findUses(*model, value.graph, value.name, 100)) {
        if (const NodePath reader{use.graph, use.node.value_or(0)};
            use.node && !std::ranges::contains(readers, reader)) {
            readers.push_back(reader);
            options.append("only " + displayName(nodeAt(*model, reader).op()) + "  " +
                           displayName(nodeLabel(*model, reader)));
        }
    }
    EditRequest request{
        .title = "Insert a node",
        .explanation = "After " + displayName(value.name),
        .fields = {{.name = "Before", .options = options}, {"Operator", {}, "Search"}},
        .choices = operatorChoices(*model, value.graph)};
    request.fieldsFor = [model, value](const std::string &op) {
        return parameterFields(*model, value.graph, op, 1, {});
    };
    request.make = [model, value, readers](const EditValues &values) {
        Edit edit;
        proto::InsertNode &insertion = *edit.mutable_insert_node();
        insertion.set_op(values[1].second);
        insertion.set_after(value.name);
        if (const std::size_t reader = std::stoul(values[0].second); reader > 0)
            *insertion.mutable_before() = targetOf(*model, {&readers[reader - 1], 1});
        else if (!value.graph.isMain())
            *insertion.mutable_scope() = addressOf(*model, value.graph);
        assignFilled(std::span(values).subspan(2), *insertion.mutable_assignment());
        return insertion.op().empty() ? unfinished("choose an operator") : Result<Edit>(edit);
    };
    return request;
}

EditRequest replaceRequest(const Ref<Model> &model, std::span<const NodePath> nodes)
{
    const NodePath &first = nodes.front();
    EditRequest request{.title = "Replace the operator",
                        .explanation =
                            "Of " +
                            (nodes.size() == 1 ? displayName(nodeAt(*model, first).op()) + "  " +
                                                     displayName(nodeLabel(*model, first))
                                               : toQt(counted(nodes.size(), "node"))) +
                            ". Parameters that still apply are kept.",
                        .fields = {{"Operator", {}, "Search"}},
                        .choices = operatorChoices(*model, first.graph)};
    request.fieldsFor = [model, first](const std::string &op) {
        return parameterFields(*model, first.graph, op, 1, "kept");
    };
    request.make = [target = targetOf(*model, nodes)](const EditValues &values) {
        Edit edit;
        proto::ReplaceOperator &replacement = *edit.mutable_replace_operator();
        *replacement.mutable_target() = target;
        replacement.set_op(values[0].second);
        assignFilled(std::span(values).subspan(1), *replacement.mutable_assignment());
        return replacement.op().empty() ? unfinished("choose an operator") : Result<Edit>(edit);
    };
    return request;
}

EditRequest rewireRequest(const Model &model, const NodePath &node)
{
    const Node &reader = nodeAt(model, node);
    const GraphIndex wiring(model);
    const Ref<OperatorSchema> schema = wiring.schema(wiring.nodeAt(node));
    QStringList inputs;
    for (std::size_t slot = 0;
         slot < std::max(reader.inputCount(), schema ? schema->inputs.size() : 0) ||
         (slot == reader.inputCount() && (!schema || schema->input(slot) != nullptr));
         ++slot)
        inputs.append(toQt(inputName(reader, schema.get(), slot)) + "   " +
                      (reader.input(slot).empty() ? "not set" : displayName(reader.input(slot))));
    QStringList values;
    const GraphIndex index(model);
    for (GraphId scope = index.graphAt(node.graph); scope; scope = index.parentOf(scope)) {
        for (const ValueId value : index.values(scope))
            values.append(toQt(printable(index.name(value))));
    }
    values.sort();
    return {
        .title = "Rewire an input",
        .explanation = "Of " + displayName(reader.op()) + "  " +
                       displayName(nodeLabel(model, node)) +
                       ". On the canvas, you can also drag an arrowhead to another node.",
        .fields = {{.name = "Input", .options = inputs.isEmpty() ? QStringList("none") : inputs},
                   {"Value", {}, "Search"}},
        .choices = values,
        .make = [target = targetOf(model, {&node, 1})](const EditValues &given) {
            Edit edit;
            *edit.mutable_rewire()->mutable_target() = target;
            edit.mutable_rewire()->set_input("@" + given[0].second);
            edit.mutable_rewire()->set_value(given[1].second);
            return given[1].second.empty() ? unfinished("choose a value") : Result<Edit>(edit);
        }};
}

} // namespace

std::optional<EditRequest> requestFor(std::string_view itemId, const Selected &selected)
{
    const Model &model = *selected.model;
    const bool hasNodes = !selected.nodes.empty();
    if (itemId == "changeBatch")
        return batchRequest(model);
    if (itemId == "fixSizes")
        return sizesRequest(model);
    if (itemId == "setInput")
        return inputTypeRequest(model, selected.value.value);
    if (itemId == "castInterface")
        return castRequest(model, selected.value.value);
    if (itemId == "setVersion")
        return versionRequest(model);
    if (itemId == "insertNode")
        return chosenValue(selected).transform(std::bind_front(insertRequest, selected.model));
    if (itemId == "replaceOperator")
        return hasNodes ? std::optional(replaceRequest(selected.model, selected.nodes))
                        : std::nullopt;
    if (itemId == "rewire")
        return hasNodes ? std::optional(rewireRequest(model, selected.nodes.front()))
                        : std::nullopt;
    ENSURE(itemId == "rename");
    if (hasNodes)
        return renameNodeRequest(model, selected.nodes.front());
    return chosenValue(selected).transform(std::bind_front(renameValueRequest, std::cref(model)));
}

} // namespace smith
