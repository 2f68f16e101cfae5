#include "ui/editing/deploy_requests.h"

#include "core/base/text.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/test_inputs.h"
#include "core/transform/targets/target_check.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

// The fields that follow a request's own two.
EditRequest
shrinkRequest(EditRequest request, const Selected &selected, const Document &document,
              const std::function<Result<>(const EditValues &, proto::ChangePrecision &)> &fill)
{
    constexpr auto theSelection = "the selection";
    const InputChoices inputs = document.runSettings().inputs;
    request.explanation +=
        inputs.files.empty() && inputs.typed.empty()
            ? " The error is measured on random inputs; Run > Inputs chooses real ones."
            : " The error is measured on what you chose in Run > Inputs.";
    request.fields.push_back(
        {.name = "Keep",
         .placeholder = "nodes that stay as they are",
         .description = toQt(nodesHelp),
         .suggestions = selected.nodes.empty() ? QStringList() : QStringList(theSelection)});
    request.fields.push_back(
        {.name = "Tolerance",
         .placeholder = "the error to stay under, such as 0.01",
         .description = "The largest error of an output, as a share of its largest value"});
    request.make = [=](const EditValues &values) -> Result<Edit> {
        Edit edit;
        proto::ChangePrecision &shrink = *edit.mutable_shrink();
        TRY(fill(values, shrink));
        if (values[2].second == theSelection)
            *shrink.add_keep() = selectionOf(*selected.model, selected.nodes);
        else if (!values[2].second.empty())
            shrink.add_keep()->set_query(values[2].second);
        if (!values[3].second.empty()) {
            TRY_ASSIGN(const double tolerance, parseTolerance("tolerance", values[3].second));
            shrink.set_tolerance(tolerance);
        }
        if (const proto::TestInputs given = testInputsOf(inputs); given.ByteSizeLong() > 0)
            *shrink.mutable_inputs() = given;
        return edit;
    };
    return request;
}

} // namespace

EditRequest fitRequest(const Document &document)
{
    const Ref<DeploymentTarget> &own = document.target();
    QStringList names{own ? displayName(own->facts.title()) : "Choose one"};
    for (const std::string &name : shippedTargets())
        names.append(toQt(name));
    return {.title = "Fit the model to a target",
            .explanation =
                "What the target cannot run is converted, simplified or expanded, and all else "
                "stays. A file of your own can be chosen in the Problems panel.",
            .fields = {{.name = "Target", .options = names}},
            .make = [own](const EditValues &values) -> Result<Edit> {
                const std::size_t chosen = std::stoul(values[0].second);
                if (chosen == 0)
                    return own ? Result<Edit>(fitEdit(*own)) : unfinished("choose a target");
                Edit edit;
                edit.mutable_fit()->set_name(shippedTargets()[chosen - 1]);
                return edit;
            }};
}

EditRequest precisionRequest(const Selected &selected, const Document &document)
{
    return shrinkRequest({"Change the precision",
                          "Nodes that need float32 keep it, and are listed.",
                          {{.name = "Type", .options = {"float16", "bfloat16", "float32"}},
                           {.name = "Convert",
                            .options = {"Weights and arithmetic", "Those, and inputs and outputs",
                                        "Only weights"}}}},
                         selected, document,
                         [](const EditValues &values, proto::ChangePrecision &shrink) -> Result<> {
                             shrink.set_type(std::array{"float16", "bfloat16",
                                                        "float32"}[std::stoul(values[0].second)]);
                             if (values[1].second == "1")
                                 shrink.set_converts_io(true);
                             if (values[1].second == "2")
                                 shrink.set_weights_only(true);
                             return {};
                         });
}

EditRequest quantizeRequest(const Selected &selected, const Document &document)
{
    return shrinkRequest(
        {"Quantise the weights",
         "They are stored as integers, each behind a DequantizeLinear.",
         {{.name = "Type", .options = {"int8, with a scale for each channel", "int4, in blocks"}},
          {.name = "Block",
           .placeholder = "32",
           .applies = [](const EditValues &values) { return values[0].second == "1"; }}}},
        selected, document,
        [](const EditValues &values, proto::ChangePrecision &shrink) -> Result<> {
            shrink.set_type(values[0].second == "0" ? "int8" : "int4");
            if (!values[1].second.empty()) {
                TRY_ASSIGN(const std::int64_t block, parseCount("block", values[1].second));
                shrink.set_block(block);
            }
            return {};
        });
}

} // namespace smith
