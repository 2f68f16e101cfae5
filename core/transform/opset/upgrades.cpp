// What each new version of an operator asks of a node that was written for the one before.
#include "core/transform/opset/version_step.h"

#include <cmath>

namespace smith {
namespace {

Result<> listToInput(VersionStep &step, std::string_view name, std::size_t slot)
{
    if (const auto list = step.attribute<Dims>(name); list && !list->empty())
        step.setInput(slot, step.integers(name, *list));
    step.drop(name);
    return {};
}

// In a function the type may differ between calls, and then a CastLike gives it.
Result<> numberToInput(VersionStep &step, std::string_view name, std::size_t slot)
{
    constexpr int firstOpsetWithCastLike = 15;
    const auto number = step.attribute<float>(name);
    step.drop(name);
    if (!number)
        return {};
    const auto type = step.elementTypeOf(step.input(0));
    const bool isGeneric = !type || step.editor.pathOf(step.editor.graphOf(step.id)).function;
    if (isGeneric && step.target() >= firstOpsetWithCastLike) {
        step.setInput(slot, step.before("CastLike", {step.scalar(name, float32Type(), *number),
                                                     step.input(0)}));
        return {};
    }
    if (!type)
        return Failure(type.error());
    step.setInput(slot, step.scalar(name, **type, *number));
    return {};
}

// Gives the second input trailing axes of size 1, so that it lands on `axis` of the first.
Result<> alignSecondInput(VersionStep &step, std::int64_t axis)
{
    TRY_ASSIGN(const std::int64_t first, step.rankOf(step.input(0)));
    TRY_ASSIGN(const std::int64_t second, step.rankOf(step.input(1)));
    const std::int64_t wanted = std::min(first, first - (axis < 0 ? axis + first : axis));
    if (second > 0 && wanted > second)
        step.setInput(
            1, step.before("Unsqueeze", {step.input(1)},
                           {{"axes", Dims(std::from_range, std::views::iota(second, wanted))}}));
    return {};
}

Result<> toNumpyBroadcast(VersionStep &step)
{
    if (step.integer("broadcast", 0) != 0 && step.has("axis"))
        TRY(alignSecondInput(step, step.integer("axis", 0)));
    step.drop("broadcast");
    step.drop("axis");
    return {};
}

// A list of slopes used to mean one for each channel.
Result<> toBroadcastSlope(VersionStep &step)
{
    const auto slope = step.shapeOf(step.input(1));
    return slope && (slope->size() != 1 || slope->front() == 1) ? Result<>()
                                                                : alignSecondInput(step, 1);
}

Result<> toTrainingMode(VersionStep &step)
{
    const ValueIds outputs = step.editor.outputs(step.id);
    if (outputs.size() == 1)
        return {};
    if (std::ranges::any_of(outputs | std::views::drop(3),
                            [&](ValueId output) { return step.editor.isUsed(output); }))
        return fail(ErrorCode::Refused,
                    "its saved mean or variance is in use, and from opset 14 it has neither");
    step.set("training_mode", std::int64_t{1});
    step.keepOutputs(3);
    if (outputs.size() == 2)
        step.editor.addOutput(step.id, "running_var");
    return {};
}

// Before 13 these work on all the axes from the given one on, taken as one.
Result<> toSingleAxis(VersionStep &step)
{
    const std::int64_t axis = step.integer("axis", 1);
    if (axis == -1 || step.rankOf(step.input(0)) == axis + 1)
        return {};
    const bool mayBeEmpty = std::ranges::any_of(step.shapeOf(step.input(0)).value_or(Dims{-1, -1}) |
                                                    std::views::drop(axis == 1 ? 1 : 0),
                                                [](std::int64_t size) { return size <= 0; });
    const ValueId shape = step.before("Shape", {step.input(0)});
    step.setInput(0, step.before("Flatten", {step.input(0)}, {{"axis", axis}}));
    step.set("axis", std::int64_t{-1});
    if (mayBeEmpty && step.target() >= 14)
        step.after("Reshape", {shape}, {{"allowzero", std::int64_t{1}}});
    else
        step.after("Reshape", {mayBeEmpty ? step.withLiteralZeros(shape, {1}) : shape});
    return {};
}

// Up to opset 10, shrinking picks the neighbour above and growing the one below.
Result<std::string> oldNearestMode(const VersionStep &step)
{
    const bool wasUpsample = step.editor.opset(step.editor.graphOf(step.id)) < 10;
    if (wasUpsample || step.attribute<std::string>("mode").value_or("nearest") != "nearest")
        return "floor";
    const auto scales = step.floatsAt(1);
    if (!scales)
        return fail(ErrorCode::Refused, "its scales are known only in a run, and if they shrink, "
                                        "it would pick other neighbours after opset 10");
    const auto shrinksByFraction = [](float scale) {
        return scale < 1 && 1 / scale != std::floor(1 / scale);
    };
    if (std::ranges::none_of(*scales, shrinksByFraction))
        return "floor";
    if (std::ranges::max(*scales) <= 1)
        return "ceil";
    return fail(ErrorCode::Refused,
                "it both shrinks and grows, and would pick other neighbours after opset 10");
}

Result<> toResizeWithRegion(VersionStep &step)
{
    TRY_ASSIGN(const std::string nearestMode, oldNearestMode(step));
    step.setInput(2, step.input(1));
    step.setInput(1, step.floats("roi", {}));
    step.set("coordinate_transformation_mode", std::string("asymmetric"));
    step.set("nearest_mode", nearestMode);
    return {};
}

Result<> toScaleForEachChannel(VersionStep &step)
{
    const auto shape = step.shapeOf(step.input(0));
    const std::int64_t groups = step.integer("num_groups", 0);
    const std::int64_t channels = shape && shape->size() > 1 ? (*shape)[1] : -1;
    if (groups < 1 || channels < groups || std::cmp_greater(channels, maxTextElements))
        return fail(ErrorCode::Refused, "from opset 21 its scale and bias are for each channel, "
                                        "and the number of those is not known");
    Dims groupOfChannel;
    for (std::int64_t channel = 0; channel < channels; ++channel)
        groupOfChannel.push_back(channel * groups / channels);
    for (const std::size_t slot : {1UZ, 2UZ})
        step.setInput(slot, step.before("Gather", {step.input(slot),
                                                   step.integers("groups", groupOfChannel)}));
    return {};
}

Result<> toTypeCode(VersionStep &step)
{
    const ElementType *type = findElementType(step.attribute<std::string>("to").value_or(""));
    if (type == nullptr)
        return fail(ErrorCode::Refused, "its attribute to names no element type");
    step.set("to", std::int64_t{type->code});
    return {};
}

Result<> toIntegerNorm(VersionStep &step)
{
    const auto p = step.attribute<float>("p");
    if (p && (*p != std::floor(*p) || std::abs(*p) > 1e6F))
        return fail(ErrorCode::Refused, "from opset 2 its p is a whole number");
    if (p)
        step.set("p", static_cast<std::int64_t>(*p));
    return {};
}

Result<> toListOfScales(VersionStep &step)
{
    step.set("scales", std::vector<float>{1, 1, step.attribute<float>("height_scale").value_or(1),
                                          step.attribute<float>("width_scale").value_or(1)});
    step.drop("height_scale");
    step.drop("width_scale");
    if (step.attribute<std::string>("mode") == "bilinear")
        step.set("mode", std::string("linear"));
    return {};
}

Result<> dropOldFlags(VersionStep &step)
{
    for (const char *name : {"broadcast", "is_test", "output_sequence"})
        step.drop(name);
    return {};
}

VersionRules upgradeRules()
{
    using Step = VersionStep;
    return byOperatorAndVersion({
        {2, "GlobalLpPool LpPool", toIntegerNorm},
        {2, "Pad",
         [](Step &step) -> Result<> {
             step.set("pads", step.attribute<Dims>("paddings").value_or(Dims()));
             step.drop("paddings");
             return {};
         }},
        {2, "Split",
         [](Step &step) -> Result<> {
             if (step.input(1))
                 return fail(ErrorCode::Refused,
                             "from opset 2 its sizes cannot be an input of floats");
             return {};
         }},
        {4, "Concat",
         [](Step &step) -> Result<> {
             step.set("axis", step.integer("axis", 1));
             return {};
         }},
        {5, "Reshape",
         [](Step &step) -> Result<> {
             step.setInput(1,
                           step.integers("shape", step.attribute<Dims>("shape").value_or(Dims())));
             step.drop("shape");
             return {};
         }},
        {6, "Cast", toTypeCode},
        {6, "Tile",
         [](Step &) -> Result<> {
             return fail(ErrorCode::Refused, "Tile has other inputs from opset 6");
         }},
        {7, oldBroadcasters, toNumpyBroadcast},
        {7, "BatchNormalization Dropout Gemm GRU LSTM RNN", dropOldFlags},
        {7, "PRelu", toBroadcastSlope},
        {7, "Upsample", toListOfScales},
        {9, "BatchNormalization",
         [](Step &step) -> Result<> {
             if (step.integer("spatial", 1) == 0 && step.rankOf(step.input(1)) != 1)
                 return fail(ErrorCode::Refused,
                             "from opset 9 its statistics are for whole channels");
             step.drop("spatial");
             return {};
         }},
        {9, "Scan",
         [](Step &) -> Result<> {
             return fail(ErrorCode::Refused, "Scan has a batch axis in opset 8 and none after it");
         }},
        {9, "Upsample",
         [](Step &step) -> Result<> {
             step.setInput(
                 1, step.floats("scales", step.attribute<std::vector<float>>("scales").value_or(
                                              std::vector<float>())));
             step.drop("scales");
             return {};
         }},
        {10, "Dropout",
         [](Step &step) -> Result<> {
             if (step.editor.isUsed(step.editor.output(step.id, 1)))
                 return fail(ErrorCode::Refused, "its mask is in use, and is bool from opset 10");
             step.keepOutputs(1);
             return {};
         }},
        {10, "Slice",
         [](Step &step) -> Result<> {
             TRY(listToInput(step, "starts", 1));
             TRY(listToInput(step, "ends", 2));
             return listToInput(step, "axes", 3);
         }},
        {10, "TopK",
         [](Step &step) -> Result<> {
             step.setInput(1, step.integers("K", {step.integer("k", 1)}));
             step.drop("k");
             return {};
         }},
        {10, "Upsample",
         [](Step &step) -> Result<> {
             step.become("Resize");
             return {};
         }},
        {11, "Clip",
         [](Step &step) -> Result<> {
             TRY(numberToInput(step, "min", 1));
             return numberToInput(step, "max", 2);
         }},
        {11, "Pad",
         [](Step &step) -> Result<> {
             if (step.attribute<float>("value") == 0.0F)
                 step.drop("value");
             TRY(listToInput(step, "pads", 1));
             return numberToInput(step, "value", 2);
         }},
        {11, "Resize", toResizeWithRegion},
        {11, "Scatter",
         [](Step &step) -> Result<> {
             step.become("ScatterElements");
             return {};
         }},
        {12, "Dropout",
         [](Step &step) -> Result<> {
             if (const auto ratio = step.attribute<float>("ratio"))
                 step.setInput(1, step.scalar("ratio", float32Type(), *ratio));
             step.drop("ratio");
             return {};
         }},
        {13, "Hardmax LogSoftmax Softmax", toSingleAxis},
        {13, "ReduceSum Squeeze Unsqueeze",
         [](Step &step) { return listToInput(step, "axes", 1); }},
        {13, "Split", [](Step &step) { return listToInput(step, "split", 1); }},
        {14, "BatchNormalization", toTrainingMode},
        {16, "RoiAlign",
         [](Step &step) -> Result<> {
             step.set("coordinate_transformation_mode", std::string("output_half_pixel"));
             return {};
         }},
        {18, laterReductions, [](Step &step) { return listToInput(step, "axes", 1); }},
        {18, "Split",
         [](Step &step) -> Result<> {
             if (!step.input(1))
                 step.set("num_outputs", std::int64_t{step.node().proto().output_size()});
             return {};
         }},
        {20, "DFT",
         [](Step &step) -> Result<> {
             step.setInput(
                 2, step.scalar("axis", int64Type(), static_cast<double>(step.integer("axis", 1))));
             step.drop("axis");
             return {};
         }},
        {20, "GridSample",
         [](Step &step) -> Result<> {
             if (const std::string mode = step.attribute<std::string>("mode").value_or("");
                 mode.starts_with("bi"))
                 step.set("mode", mode.substr(2));
             return {};
         }},
        {21, "GroupNormalization", toScaleForEachChannel},
        // Until 22, ONNX inferred one position more than runtimes give, and files declare that.
        {22, "AveragePool LpPool MaxPool",
         [](Step &step) -> Result<> {
             if (step.integer("ceil_mode", 0) != 0)
                 step.editor.reviewDeclarations();
             return {};
         }},
    });
}

} // namespace

VersionRule upgradeRule(std::string_view op, int version)
{
    static const VersionRules rules = upgradeRules();
    const auto found = rules.find({op, version});
    return found == rules.end() ? nullptr : found->second;
}

} // namespace smith
