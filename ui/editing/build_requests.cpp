#include "ui/editing/build_requests.h"

#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/runtime/inputs/picture_input.h"
#include "core/transform/compose/join.h"
#include "ui/editing/requests.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"

namespace smith {

EditRequest preprocessRequest(const Selected &selected)
{
    const std::vector<Ref<ValueInfo>> inputs = realInputs(*selected.model->graph);
    const auto preset = [](const QString &title, const QString &divide, const QString &mean,
                           const QString &deviation) {
        return EditPreset{title,
                          {{"Element type", "uint8"},
                           {"Layout", "NHWC, channels last"},
                           {"Divide by", divide},
                           {"Subtract the mean", mean},
                           {"Divide by the deviation", deviation}}};
    };
    return {.title = "Preprocess an input",
            .explanation = "The input keeps its name and takes this type and layout. The model "
                           "then does the steps in this order.",
            .fields = {interfaceField("Input", inputs, selected.value.value),
                       {.name = "Element type",
                        .placeholder = "as now",
                        .suggestions = {"uint8", "float32", "float16"}},
                       {.name = "Layout",
                        .options = {"As now", "NHWC, channels last", "NCHW, channels first"}},
                       {.name = "Channels", .options = {"As now", "Swap red and blue"}},
                       {"Divide by", {}, "such as 255"},
                       {"Subtract the mean", {}, "one number, or one for each channel"},
                       {"Divide by the deviation", {}, "likewise"}},
            .make =
                [inputs](const EditValues &values) {
                    using Steps = proto::Preprocess;
                    Edit edit;
                    Steps &steps = *edit.mutable_preprocess();
                    for (const auto &[position, field] : {std::pair{1UZ, &Steps::mutable_type},
                                                          {4UZ, &Steps::mutable_divide},
                                                          {5UZ, &Steps::mutable_mean},
                                                          {6UZ, &Steps::mutable_std}}) {
                        if (!values[position].second.empty())
                            *(steps.*field)() = values[position].second;
                    }
                    if (values[2].second != "0")
                        steps.set_layout(values[2].second == "1" ? "nhwc" : "nchw");
                    if (values[3].second != "0")
                        steps.set_swaps_channels(true);
                    const bool hasSteps = steps.ByteSizeLong() > 0;
                    steps.set_input(pickedName(inputs, values[0].second));
                    return hasSteps ? Result<Edit>(edit) : unfinished("choose a step");
                },
            .presets = {preset("ImageNet", "255", imageNetMean, imageNetDeviation),
                        preset("0 to 1", "255", {}, {}), preset("−1 to 1", "127.5", "1", {})}};
}

EditRequest postprocessRequest(const Selected &selected)
{
    const std::vector<Ref<ValueInfo>> outputs(std::from_range, selected.model->graph->outputs);
    return {
        .title = "Postprocess an output",
        .explanation = "The model then gives probabilities or classes in place of these scores.",
        .fields = {interfaceField("Output", outputs, selected.value.value),
                   {.name = "Give",
                    .options = {"Probabilities (Softmax)", "The best class (ArgMax)",
                                "The best few, with their scores (TopK)",
                                "The best few, with their probabilities"}},
                   {.name = "How many",
                    .placeholder = "5",
                    .applies =
                        [](const EditValues &values) { return std::stoi(values[1].second) >= 2; }},
                   {"Axis", {}, "the last"}},
        .make = [outputs](const EditValues &values) -> Result<Edit> {
            const std::array<std::vector<std::string>, 4> chains{
                {{"softmax"}, {"argmax"}, {"topk"}, {"softmax", "topk"}}};
            Edit edit;
            proto::Postprocess &steps = *edit.mutable_postprocess();
            steps.set_output(pickedName(outputs, values[0].second));
            for (const std::string &step : chains[std::stoul(values[1].second)])
                steps.add_step(step);
            for (const auto &[field, set] : std::views::zip(
                     values | std::views::drop(2),
                     std::array{&proto::Postprocess::set_k, &proto::Postprocess::set_axis})) {
                if (field.second.empty())
                    continue;
                TRY_ASSIGN(const AttributeValue number,
                           parseValue(onnx::AttributeProto::INT, field.second));
                (steps.*set)(std::get<std::int64_t>(number));
            }
            return edit;
        }};
}

EditRequest joinRequest(const Model &first, const OpenedModel &second)
{
    constexpr std::size_t mostFields = 100;
    const std::vector<Ref<ValueInfo>> inputs(std::from_range, realInputs(*second.model->graph) |
                                                                  std::views::take(mostFields));
    const std::vector<Ref<ValueInfo>> outputs(std::from_range, first.graph->outputs);
    const std::vector<proto::Connection> likely = likelyConnections(first, *second.model);
    EditRequest request{"Join another model",
                        pathText(second.storage.path.filename()) +
                            " comes after this model. Choose the output that each of its inputs "
                            "reads. What is not connected stays in the interface."};
    for (const Ref<ValueInfo> &input : inputs) {
        const onnx::TypeProto &type = input->proto().type();
        EditField field{.name =
                            displayName(elided(input->name(), 32)) + "   " + toQt(formatType(type)),
                        .options = {"Stays an input"}};
        const auto pair = std::ranges::find(likely, input->name(), &proto::Connection::input);
        for (const Ref<ValueInfo> &output : outputs) {
            field.options.append(
                displayName(output->name()) + "   " + toQt(formatType(output->proto().type())) +
                (findMismatch(type, output->proto().type()) == Mismatch::None ? ""
                                                                              : "   does not fit"));
            if (pair != likely.end() && pair->value() == output->name())
                field.text = field.options.back();
        }
        request.fields.push_back(field);
    }
    request.make = [inputs, outputs, likely, path = second.storage.path](const EditValues &values) {
        Edit edit;
        proto::Join &join = *edit.mutable_join();
        join.set_file(pathToText(path));
        for (const auto &[input, value] : std::views::zip(inputs, values | std::views::values)) {
            if (value == "0")
                continue;
            proto::Connection &pair = *join.add_connect();
            pair.set_input(input->name());
            pair.set_value(outputs[std::stoul(value) - 1]->name());
        }
        // Those that have no field.
        for (const proto::Connection &pair : likely) {
            if (!std::ranges::contains(inputs, pair.input(), &ValueInfo::name))
                *join.add_connect() = pair;
        }
        return join.connect().empty() ? unfinished("choose an output for at least one input")
                                      : Result<Edit>(edit);
    };
    return request;
}

void joinFile(const Path &path, Document &document, QWidget *parent,
              const std::function<void()> &openInstead)
{
    auto *job = new Job(&document);
    job->start([path](const Progress &progress) { return openModel(path, progress); },
               [job, &document, parent, openInstead](const Result<OpenedModel> &second) {
                   job->deleteLater();
                   if (!second)
                       return tell(parent, "This file cannot be opened",
                                   asSentence(second.error().message));
                   EditRequest request = joinRequest(*document.model(), *second);
                   request.otherAnswer = openInstead ? "&Open It in a Tab" : "";
                   if (EditDialog(std::move(request), document, parent).exec() ==
                       EditDialog::otherResult)
                       openInstead();
               });
}

} // namespace smith
