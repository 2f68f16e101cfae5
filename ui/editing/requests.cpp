#include "ui/editing/requests.h"

#include "core/analysis/input_sizes.h"
#include "core/analysis/parameters/parameters.h"
#include "core/base/ensure.h"
#include "core/base/text.h"
#include "core/model/literals/number_text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/framework/node_selection.h"
#include "ui/editing/build_requests.h"
#include "ui/editing/deploy_requests.h"
#include "ui/editing/node_requests.h"
#include "ui/editing/pattern_requests.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

QStringList namesOf(const auto &infos)
{
    return infos | std::views::transform([](const Ref<ValueInfo> &info) {
               return displayName(info->name()) + "   " + toQt(formatType(info->proto().type()));
           }) |
           std::ranges::to<QStringList>();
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
                              "Model > Sizes and Types > Set an Input's Type."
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

EditRequest freezeRequest(const Model &model, const std::string &name)
{
    const bool hasDefault = !positionsNamed(model.graph->initializers, name).empty();
    const onnx::TypeProto *type = declaredType(*model.graph, name);
    return {.title = "Freeze the input",
            .explanation = "It becomes a constant. Simplify then removes what that makes needless, "
                           "such as a branch.\n\n" +
                           displayName(name) + "   " +
                           toQt(type != nullptr ? formatType(*type) : ""),
            .fields = {{"Value", {}, hasDefault ? "its default" : "a number, a list, or fill 0"}},
            .make = [name, hasDefault](const EditValues &values) {
                Edit edit;
                proto::Freeze::Input &input = *edit.mutable_freeze()->add_input();
                input.set_name(name);
                if (!values[0].second.empty())
                    input.set_value(values[0].second);
                return input.has_value() || hasDefault ? Result<Edit>(edit)
                                                       : unfinished("type a value");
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
            .make = [target = selectionOf(model, {&node, 1})](const EditValues &values) {
                Edit edit;
                *edit.mutable_rename_node()->mutable_target() = target;
                edit.mutable_rename_node()->set_to(values[0].second);
                return edit;
            }};
}

} // namespace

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

std::optional<EditRequest> requestFor(std::string_view itemId, const Selected &selected,
                                      const Document &document)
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
    if (itemId == "freeze")
        return freezeRequest(model, selected.value.value);
    if (itemId == "replacePattern")
        return patternRequest(selected);
    if (itemId == "expandNodes")
        return expandRequest(selected);
    if (itemId == "fuse")
        return fuseRequest(selected);
    if (itemId == "setVersion")
        return versionRequest(model);
    if (itemId == "insertNode")
        return insertRequest(selected);
    if (itemId == "replaceOperator")
        return replaceRequest(selected);
    if (itemId == "rewire")
        return rewireRequest(selected,
                             document.assessment() ? document.assessment()->analysis : nullptr);
    if (itemId == "preprocess")
        return preprocessRequest(selected);
    if (itemId == "postprocess")
        return postprocessRequest(selected);
    if (itemId == "fitTarget")
        return fitRequest(document);
    if (itemId == "precision")
        return precisionRequest(selected, document);
    if (itemId == "quantize")
        return quantizeRequest(selected, document);
    ENSURE(itemId == "rename");
    if (hasNodes)
        return renameNodeRequest(model, selected.nodes.front());
    return chosenValue(selected).transform(std::bind_front(renameValueRequest, std::cref(model)));
}

} // namespace smith
