// How a node is written for the version of its operator before the one that it has.
#include "core/model/tensor/constants.h"
#include "core/model/tensor/dimensions.h"
#include "core/transform/opset/version_step.h"

#include <cmath>

namespace smith {
namespace {

Result<> listToAttribute(VersionStep &step, std::size_t slot, const std::string &name)
{
    if (step.input(slot)) {
        TRY_ASSIGN(const Dims list, step.integersAt(slot));
        if (!list.empty())
            step.set(name, list);
    }
    return {};
}

Result<> numberToAttribute(VersionStep &step, std::size_t slot, const std::string &name)
{
    if (step.input(slot)) {
        TRY_ASSIGN(const std::vector<float> numbers, step.floatsAt(slot));
        if (numbers.size() != 1)
            return fail(ErrorCode::Refused, "its {} is not one number", name);
        step.set(name, numbers.front());
    }
    return {};
}

Result<> secondToAttribute(VersionStep &step, const std::string &name)
{
    TRY(listToAttribute(step, 1, name));
    step.keepInputs(1);
    return {};
}

Result<> fromAxesInput(VersionStep &step)
{
    TRY(secondToAttribute(step, "axes"));
    if (!step.has("axes") && step.integer("noop_with_empty_axes", 0) != 0)
        return fail(ErrorCode::Refused,
                    "it has no axes and is to reduce none, which an older opset cannot say");
    step.drop("noop_with_empty_axes");
    return {};
}

Result<Dims> fromTheFront(const VersionStep &step, Dims axes, std::size_t addedAxes = 0)
{
    for (std::int64_t &axis : axes) {
        if (axis < 0) {
            TRY_ASSIGN(const std::int64_t rank, step.rankOf(step.input(0)));
            axis += rank + static_cast<std::int64_t>(addedAxes);
        }
    }
    return axes;
}

Result<> fromNegativeAxes(VersionStep &step)
{
    if (step.integer("axis", 0) < 0) {
        TRY_ASSIGN(const Dims axis, fromTheFront(step, {step.integer("axis", 0)}));
        step.set("axis", axis.front());
    }
    if (const auto axes = step.attribute<Dims>("axes");
        axes && !axes->empty() && std::ranges::min(*axes) < 0) {
        TRY_ASSIGN(const Dims positive,
                   fromTheFront(step, *axes, step.node().is("Unsqueeze") ? axes->size() : 0));
        step.set("axes", positive);
    }
    return {};
}

Result<> fromNegativeSliceAxes(VersionStep &step)
{
    if (!step.input(3))
        return {};
    TRY_ASSIGN(TensorValues values, step.constantAt(3));
    TRY_ASSIGN(const Dims axes, step.integersAt(3));
    TRY_ASSIGN(const Dims positive, fromTheFront(step, axes));
    values.elements.assign(positive.begin(), positive.end());
    if (positive != axes)
        step.setInput(3, step.constant("axes", values));
    return {};
}

Result<> fromSliceInputs(VersionStep &step)
{
    if (step.input(4)) {
        TRY_ASSIGN(const Dims steps, step.integersAt(4));
        if (std::ranges::count(steps, 1) != std::ssize(steps))
            return fail(ErrorCode::Refused, "Slice has steps only from opset 10");
    }
    TRY(listToAttribute(step, 3, "axes"));
    TRY(listToAttribute(step, 2, "ends"));
    return secondToAttribute(step, "starts");
}

// Before 13 only the last axis can be singled out.
Result<> fromSingleAxis(VersionStep &step)
{
    const std::int64_t axis = step.integer("axis", -1);
    if (axis == -1 || step.rankOf(step.input(0)) == axis + 1) {
        if (!step.has("axis"))
            step.set("axis", axis);
        return {};
    }
    TRY_ASSIGN(const std::int64_t rank, step.rankOf(step.input(0)));
    if (axis < -rank || axis >= rank)
        return fail(ErrorCode::Refused, "its axis is out of range");
    Dims order(std::from_range, std::views::iota(std::int64_t{0}, rank));
    std::swap(order[static_cast<std::size_t>((axis + rank) % rank)], order.back());
    step.setInput(0, step.before("Transpose", {step.input(0)}, {{"perm", order}}));
    step.set("axis", rank - 1);
    step.after("Transpose", {}, {{"perm", order}});
    return {};
}

Result<> fromScaleForEachChannel(VersionStep &step)
{
    const auto scale = step.shapeOf(step.input(1));
    if (!scale || elementCount(*scale) != 1)
        return fail(ErrorCode::Refused, "before opset 13 it can have only one scale");
    step.drop("axis");
    return {};
}

// From 22 a window that would start in the padding is dropped.
Result<> fromDroppedWindow(VersionStep &step)
{
    const Dims kernel = step.attribute<Dims>("kernel_shape").value_or(Dims());
    const std::size_t count = kernel.size();
    const Dims strides = step.attribute<Dims>("strides").value_or(Dims(count, 1));
    const Dims dilations = step.attribute<Dims>("dilations").value_or(Dims(count, 1));
    const Dims pads = step.attribute<Dims>("pads").value_or(Dims(2 * count, 0));
    const Dims shape = step.shapeOf(step.input(0)).value_or(Dims(count + 2, -1));
    if (step.integer("ceil_mode", 0) == 0 || strides.size() != count || dilations.size() != count ||
        pads.size() != 2 * count || shape.size() != count + 2)
        return {};
    for (std::size_t axis = 0; axis < count; ++axis) {
        const auto at = [&](const Dims &list, std::size_t offset = 0) {
            return static_cast<double>(list[axis + offset]);
        };
        const double reach = ((at(kernel) - 1) * at(dilations)) + 1;
        const double size = at(shape, 2) + at(pads);
        const double lastStart =
            std::ceil((size + at(pads, count) - reach) / at(strides)) * at(strides);
        if (at(shape, 2) < 0 ? at(pads, count) + at(strides) > reach : lastStart >= size)
            return fail(ErrorCode::Refused,
                        "with ceil_mode, its output would have one more position before opset 22");
    }
    return {};
}

// Puts the numbers for some axes into a list for all. That may be two lists in one, as pads are.
template <class Number>
Result<std::vector<Number>> spreadOverAxes(const std::vector<Number> &some, const Dims &axes,
                                           std::vector<Number> all, std::int64_t rank)
{
    const std::size_t lists = all.size() / static_cast<std::size_t>(std::max(rank, 1Z));
    if (some.size() != lists * axes.size() || std::ranges::any_of(axes, [rank](std::int64_t axis) {
            return axis < -rank || axis >= rank;
        }))
        return fail(ErrorCode::Refused, "its lists do not fit its axes");
    for (std::size_t at = 0; at < some.size(); ++at) {
        const std::int64_t axis = axes[at % axes.size()];
        all[(at / axes.size() * static_cast<std::size_t>(rank)) +
            static_cast<std::size_t>(axis < 0 ? axis + rank : axis)] = some[at];
    }
    return all;
}

Result<> fromPadAxes(VersionStep &step)
{
    if (!step.input(3))
        return {};
    TRY_ASSIGN(const std::int64_t rank, step.rankOf(step.input(0)));
    TRY_ASSIGN(const Dims axes, step.integersAt(3));
    TRY_ASSIGN(const Dims some, step.integersAt(1));
    TRY_ASSIGN(const Dims pads,
               spreadOverAxes(some, axes, Dims(static_cast<std::size_t>(2 * rank)), rank));
    step.setInput(1, step.integers("pads", pads));
    step.keepInputs(step.input(2) ? 3 : 2);
    return {};
}

Result<> fromResizeAxes(VersionStep &step)
{
    const auto axes = step.attribute<Dims>("axes");
    if (!axes ||
        step.attribute<std::string>("coordinate_transformation_mode") == "tf_crop_and_resize")
        return {};
    TRY_ASSIGN(const std::int64_t rank, step.rankOf(step.input(0)));
    if (step.input(3)) {
        TRY_ASSIGN(const Dims some, step.integersAt(3));
        TRY_ASSIGN(const Dims sizes,
                   spreadOverAxes(some, *axes, step.shapeOf(step.input(0)).value_or(Dims()), rank));
        if (std::ranges::contains(sizes, -1))
            return fail(ErrorCode::Refused,
                        "before opset 18 it takes all sizes, and some are open");
        step.setInput(3, step.integers("sizes", sizes));
    } else {
        TRY_ASSIGN(const std::vector<float> some, step.floatsAt(2));
        TRY_ASSIGN(
            const std::vector<float> scales,
            spreadOverAxes(some, *axes, std::vector(static_cast<std::size_t>(rank), 1.0F), rank));
        step.setInput(2, step.floats("scales", scales));
    }
    step.setInput(1, {}); // only cropping reads the region
    step.drop("axes");
    return {};
}

bool isProvenEqual(const Dimension &a, const Dimension &b)
{
    return (isNumber(a) || !a.dim_param().empty()) && isSameSize(a, b);
}

// All parts but the last have the size divided by their number, rounded up.
ValueId computedSplit(VersionStep &step, std::int64_t axis, std::int64_t parts)
{
    const ValueId size = step.before(
        "Gather", {step.before("Shape", {step.input(0)}), step.integers("axis", {axis})});
    const ValueId others = step.integers("others", {parts - 1});
    const ValueId part =
        step.before("Div", {step.before("Add", {size, others}), step.integers("parts", {parts})});
    ValueIds sizes(static_cast<std::size_t>(parts), part);
    sizes.back() = step.before("Sub", {size, step.before("Mul", {part, others})});
    return step.before("Concat", sizes, {{"axis", std::int64_t{0}}});
}

Result<> fromUnevenSplit(VersionStep &step)
{
    if (!step.has("num_outputs"))
        return {};
    const std::int64_t parts = std::max(step.node().proto().output_size(), 1);
    const Dims shape = step.shapeOf(step.input(0)).value_or(Dims());
    const std::int64_t axis = step.integer("axis", 0);
    const auto place = static_cast<std::size_t>(axis < 0 ? axis + std::ssize(shape) : axis);
    const auto first = step.sizesOf(step.editor.output(step.id));
    const auto last =
        step.sizesOf(step.editor.output(step.id, static_cast<std::size_t>(parts - 1)));
    step.drop("num_outputs");
    if (place < std::min(first.size(), last.size()) && isProvenEqual(first[place], last[place]))
        return {};
    if (place >= shape.size() || shape[place] < 0) {
        if (step.target() < 13)
            return fail(ErrorCode::Refused, "the size that it splits is not known, and before "
                                            "opset 13 that has to divide evenly");
        step.setInput(1, computedSplit(step, axis, parts));
    } else if (shape[place] % parts != 0) {
        Dims sizes(static_cast<std::size_t>(parts), (shape[place] / parts) + 1);
        sizes.back() = shape[place] - (sizes.front() * (parts - 1));
        step.setInput(1, step.integers("split", sizes));
    }
    return {};
}

Result<> fromShapeRange(VersionStep &step)
{
    const std::int64_t start = step.integer("start", 0);
    const std::int64_t end = step.integer("end", INT64_MAX);
    step.drop("start");
    step.drop("end");
    if (start != 0 || end != INT64_MAX)
        step.after("Slice", {step.integers("starts", {start}), step.integers("ends", {end})});
    return {};
}

// A 0 may stay where the size that it would copy is the same one.
Result<> fromLiteralZeros(VersionStep &step)
{
    if (step.integer("allowzero", 0) == 0)
        return {};
    if (!std::ranges::contains(step.integersAt(1).value_or(Dims{0}), 0)) {
        step.drop("allowzero");
        return {};
    }
    const auto from = step.sizesOf(step.input(0));
    const auto to = step.sizesOf(step.editor.output(step.id));
    Dims replaced(to.size(), 0);
    std::size_t unforeseen = to.empty() ? 2 : 0;
    for (std::size_t axis = 0; axis < to.size(); ++axis) {
        if (to[axis].dim_value() > 0 || (axis < from.size() && isProvenEqual(from[axis], to[axis])))
            continue;
        replaced[axis] = 1;
        unforeseen += to[axis].dim_param().empty() ? 1U : 0U;
    }
    const auto count = std::ranges::count(replaced, 1);
    if (unforeseen > 1 || (unforeseen == 1 && count > 1))
        return {}; // there can be only one -1, so the attribute stays and is refused
    step.drop("allowzero");
    if (count > 0)
        step.setInput(1, step.withLiteralZeros(step.input(1), replaced));
    return {};
}

Result<> fromDilations(VersionStep &step)
{
    if (const auto dilations = step.attribute<Dims>("dilations");
        dilations && std::ranges::count(*dilations, 1) == std::ssize(*dilations))
        step.drop("dilations");
    return {};
}

Result<> fromResizeWithRegion(VersionStep &step)
{
    const std::string mode = step.attribute<std::string>("mode").value_or("nearest");
    const auto scales = step.floatsAt(2);
    const bool picksAlike =
        mode == "linear" ||
        (mode == "nearest" && step.attribute<std::string>("nearest_mode") == "floor" && scales &&
         !scales->empty() && std::ranges::min(*scales) >= 1);
    if (step.attribute<std::string>("coordinate_transformation_mode") != "asymmetric" ||
        step.input(3) || !picksAlike)
        return fail(ErrorCode::Refused,
                    "before opset 11 Resize takes only scales, asymmetric coordinates, and linear "
                    "mode or growing by the neighbour below");
    for (const char *name : {"coordinate_transformation_mode", "nearest_mode", "cubic_coeff_a"})
        step.drop(name);
    step.setInput(1, step.input(2));
    step.keepInputs(2);
    return {};
}

Result<> fromTrainingInputs(VersionStep &step)
{
    if (step.editor.isRandom(step.id))
        return fail(ErrorCode::Refused, "Dropout has a training mode only from opset 12");
    if (const auto ratio = step.floatsAt(1); ratio && ratio->size() == 1)
        step.set("ratio", ratio->front());
    step.drop("seed");
    step.keepInputs(1);
    return {};
}

Result<> fromShortConstant(VersionStep &step)
{
    if (const auto value = step.has("value") || step.has("sparse_value")
                               ? std::nullopt
                               : constantOutput(step.node()))
        step.update([&](Node &node) { node.attributes = {makeAttribute("value", *value)}; });
    return {};
}

Result<> requireEqualShapes(VersionStep &step)
{
    const auto first = step.shapeOf(step.input(0));
    const auto isLikeFirst = [&](ValueId input) {
        return input == step.input(0) ||
               (first && elementCount(*first) && step.shapeOf(input) == first);
    };
    if (!std::ranges::all_of(step.editor.inputs(step.id), isLikeFirst))
        return fail(
            ErrorCode::Refused,
            "its inputs may differ in shape, and it broadcasts them only from a later opset");
    return {};
}

// Before 7 only the second input stretches, and only by gaining axes in front.
Result<> fromNumpyBroadcast(VersionStep &step)
{
    if (requireEqualShapes(step))
        return {};
    const auto first = step.shapeOf(step.input(0));
    const auto second = step.shapeOf(step.input(1));
    if (!first || !second || second->size() > first->size() || !elementCount(*second) ||
        (elementCount(*second) != 1 &&
         !std::ranges::equal(*second, std::span(*first).last(second->size()))))
        return requireEqualShapes(step);
    step.set("broadcast", std::int64_t{1});
    return {};
}

VersionRules downgradeRules()
{
    using Step = VersionStep;
    return byOperatorAndVersion({
        {22, "AveragePool LpPool MaxPool", fromDroppedWindow},
        {21, "GroupNormalization",
         [](Step &) -> Result<> {
             return fail(
                 ErrorCode::Refused,
                 "its scale and bias are for each channel, and before opset 21 for each group");
         }},
        {20, "DFT",
         [](Step &step) -> Result<> {
             TRY_ASSIGN(const Dims axis, step.input(2) ? step.integersAt(2) : Dims{-2});
             step.set("axis", axis.empty() ? -2 : axis.front());
             step.keepInputs(2);
             return {};
         }},
        {20, "GridSample",
         [](Step &step) -> Result<> {
             if (const auto mode = step.attribute<std::string>("mode"); mode && mode != "nearest")
                 step.set("mode", "bi" + *mode);
             return {};
         }},
        {19, "AveragePool", fromDilations},
        {18, laterReductions, fromAxesInput},
        {18, "LpPool", fromDilations},
        {18, "Pad", fromPadAxes},
        {18, "Resize", fromResizeAxes},
        {18, "Split", fromUnevenSplit},
        {16, "RoiAlign",
         [](Step &step) -> Result<> {
             if (step.attribute<std::string>("coordinate_transformation_mode") !=
                 "output_half_pixel")
                 return fail(ErrorCode::Refused, "RoiAlign has half_pixel only from opset 16");
             step.drop("coordinate_transformation_mode");
             return {};
         }},
        {15, "Shape", fromShapeRange},
        {14, "Reshape", fromLiteralZeros},
        {13, "DequantizeLinear QuantizeLinear", fromScaleForEachChannel},
        {13, "Hardmax LogSoftmax Softmax", fromSingleAxis},
        {13, "ReduceSum Squeeze Unsqueeze", fromAxesInput},
        {13, "Resize",
         [](Step &step) -> Result<> {
             for (const std::size_t slot : {1UZ, 2UZ}) {
                 if (!step.input(slot))
                     step.setInput(slot, step.floats("none", {}));
             }
             return {};
         }},
        {13, "Split", [](Step &step) { return secondToAttribute(step, "split"); }},
        {12, "Constant", fromShortConstant},
        {12, "Dropout", fromTrainingInputs},
        {11, laterReductions, fromNegativeAxes},
        {11,
         "ArgMax ArgMin Compress Concat Flatten Gather Hardmax LogSoftmax ReduceSum Softmax Split "
         "Squeeze Unsqueeze",
         fromNegativeAxes},
        {11, "Clip",
         [](Step &step) -> Result<> {
             TRY(numberToAttribute(step, 1, "min"));
             TRY(numberToAttribute(step, 2, "max"));
             step.keepInputs(1);
             return {};
         }},
        {11, "Gemm",
         [](Step &step) -> Result<> {
             if (!step.input(2)) {
                 TRY_ASSIGN(const ElementType *type, step.elementTypeOf(step.input(0)));
                 step.setInput(2, step.scalar("C", *type, 0));
             }
             return {};
         }},
        {11, "Pad",
         [](Step &step) -> Result<> {
             TRY(numberToAttribute(step, 2, "value"));
             return secondToAttribute(step, "pads");
         }},
        {11, "Resize", fromResizeWithRegion},
        {11, "ScatterElements",
         [](Step &step) -> Result<> {
             step.become("Scatter");
             return fromNegativeAxes(step);
         }},
        {11, "Slice", fromNegativeSliceAxes},
        {10, "MaxPool", fromDilations},
        {10, "Resize",
         [](Step &step) -> Result<> {
             TRY_ASSIGN(const std::vector<float> scales, step.floatsAt(1));
             if (scales.empty() || std::ranges::min(scales) < 1)
                 return fail(ErrorCode::Refused,
                             "before opset 10 there is only Upsample, which cannot shrink");
             step.become("Upsample");
             return {};
         }},
        {10, "Slice", fromSliceInputs},
        {10, "TopK",
         [](Step &step) -> Result<> {
             TRY_ASSIGN(const Dims count, step.integersAt(1));
             step.set("k", count.empty() ? 0 : count.front());
             step.keepInputs(1);
             return {};
         }},
        {9, "Scan",
         [](Step &) -> Result<> {
             return fail(ErrorCode::Refused, "Scan has a batch axis in opset 8 and none after it");
         }},
        {9, "Upsample",
         [](Step &step) -> Result<> {
             TRY_ASSIGN(const std::vector<float> scales, step.floatsAt(1));
             step.set("scales", scales);
             step.keepInputs(1);
             return {};
         }},
        {8, "Max Mean Min Sum", requireEqualShapes},
        {7, oldBroadcasters, fromNumpyBroadcast},
        {7, "BatchNormalization Dropout",
         [](Step &step) -> Result<> {
             step.set("is_test", std::int64_t{step.node().is("Dropout") ||
                                                      step.node().proto().output_size() == 1
                                                  ? 1
                                                  : 0});
             return {};
         }},
        {7, "Gemm",
         [](Step &step) -> Result<> {
             step.set("broadcast", std::int64_t{1});
             return {};
         }},
        {7, "PRelu",
         [](Step &step) -> Result<> {
             const auto slope = step.shapeOf(step.input(1));
             return slope && elementCount(*slope) == 1 ? Result<>() : requireEqualShapes(step);
         }},
    });
}

} // namespace

VersionRule downgradeRule(std::string_view op, int version)
{
    static const VersionRules rules = downgradeRules();
    const auto found = rules.find({op, version});
    return found == rules.end() ? nullptr : found->second;
}

} // namespace smith
