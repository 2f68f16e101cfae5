// Fills the dialogs about a model's inputs, versions and target with what this model has.
#include "core/analysis/input_sizes.h"
#include "core/analysis/parameters/parameters.h"
#include "core/base/ensure.h"
#include "core/base/text.h"
#include "core/model/literals/number_text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/batch/sizes.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/simplify/simplify.pb.h"
#include "core/transform/targets/fit.pb.h"
#include "core/transform/targets/target_check.h"
#include "ui/document/document.h"
#include "ui/editing/amendments.h"
#include "ui/widgets/plain_text.h"

namespace smith {

Result<> amendBatch(EditRequest &request, const Selected &selected, const Document & /*document*/)
{
    request.explanation += "\n";
    for (const Ref<ValueInfo> &input : realInputs(*selected.model->graph) | std::views::take(5))
        request.explanation += "\n" + describeInterface(*input);
    return {};
}

Result<> amendSizes(EditRequest &request, const Selected &selected, const Document &document)
{
    constexpr std::size_t mostFields = 16;
    const InputSizes given = document.runSettings().inputs.sizes;
    for (const auto &[key, alias] : sizeAliases(*selected.model) | std::views::take(mostFields)) {
        request.fields.push_back(
            {.label = displayName(key),
             .text = given.contains(key) ? QString::number(given.at(key)) : QString(),
             .placeholder = "stays symbolic",
             .fill = filling<proto::SetDim>([key](proto::SetDim &edit, const std::string &text) {
                 proto::SetDim::Size &fixed = *edit.add_size();
                 fixed.set_name(key);
                 fixed.set_value(text);
             })});
    }
    if (request.fields.empty()) {
        request.explanation = "No input has an open size. To change a size that is a number, use "
                              "Model > Sizes and Types > Set an Input's Type.";
        request.declared.set_hint("");
    }
    return {};
}

Result<> amendInputType(EditRequest &request, const Selected &selected,
                        const Document & /*document*/)
{
    const std::vector<Ref<ValueInfo>> inputs = realInputs(*selected.model->graph);
    const auto chosen = std::ranges::find(inputs, selected.value.value, &ValueInfo::name);
    if (!inputs.empty())
        request.field("TYPE").text =
            toQt(formatType((chosen == inputs.end() ? inputs.front() : *chosen)->proto().type()));
    return {};
}

Result<> amendFreeze(EditRequest &request, const Selected &selected, const Document & /*document*/)
{
    const Graph &graph = *selected.model->graph;
    const std::string &name = selected.value.value;
    const bool hasDefault = !positionsNamed(graph.initializers, name).empty();
    const onnx::TypeProto *type = declaredType(graph, name);
    request.explanation +=
        "\n\n" + displayName(name) + "   " + toQt(type != nullptr ? formatType(*type) : "");
    request.blank.as<proto::Freeze>().add_input()->set_name(name);
    request.fields.push_back(
        {.label = "Value",
         .placeholder = hasDefault ? "its default" : "a number, a list, or fill 0",
         .fill = filling<proto::Freeze>([](proto::Freeze &edit, const std::string &text) {
             edit.mutable_input(0)->set_value(text);
         })});
    if (!hasDefault)
        request.declared.set_hint("type a value");
    return {};
}

Result<> amendVersion(EditRequest &request, const Selected &selected, const Document & /*document*/)
{
    const Model &model = *selected.model;
    request.field("--opset").placeholder =
        QString("stays %1").arg(opsetVersion(model, {}, "").value_or(0));
    request.field("--ir").placeholder = QString("now %1").arg(model.proto().ir_version());
    return {};
}

Result<> amendFit(EditRequest &request, const Selected & /*selected*/, const Document &document)
{
    EditField field{.label = "Target", .choices = {{"Choose one"}}};
    if (const Ref<DeploymentTarget> &own = document.target())
        field.choices = {{displayName(own->facts.title()),
                          filling<proto::Fit>([own](proto::Fit &edit) { edit = fitEdit(*own); })}};
    for (const std::string &name : shippedTargets())
        field.choices.push_back(
            {toQt(name), filling<proto::Fit>([name](proto::Fit &edit) { edit.set_name(name); })});
    request.fields.push_back(field);
    return {};
}

} // namespace smith
