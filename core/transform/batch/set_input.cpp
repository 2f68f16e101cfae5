#include "core/transform/batch/set_input.h"

#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/literals/type_parser.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/batch/batch_rewriter.h"
#include "core/transform/batch/set_dim.h"
#include "core/transform/batch/sizes.pb.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

onnx::TensorShapeProto declaredShape(const GraphIndex &index, ValueId input)
{
    return index.declaration(input, Role::Input)->proto().type().tensor_type().shape();
}

// The real inputs whose batch size is that of the first of them that is no mere list.
std::vector<BatchInput> inputsWithBatch(const GraphIndex &index, const Analysis &analysis)
{
    std::vector<BatchInput> inputs;
    for (const ValueId input : index.declaredValues(index.mainGraph(), Role::Input)) {
        if (const int rank = declaredShape(index, input).dim_size();
            index.kind(input) == ValueKind::Input && rank > 0)
            inputs.push_back({input, rank == 3 ? batchAxisOf(index, input) : 0});
    }
    const auto isList = [&](const BatchInput &input) {
        return declaredShape(index, input.value).dim_size() == 1;
    };
    const auto batchOf = [&](const BatchInput &input) -> Dimension {
        return declaredShape(index, input.value).dim(input.axis);
    };
    const std::vector<BatchInput> lists(std::from_range,
                                        std::ranges::stable_partition(inputs, std::not_fn(isList)));
    if (inputs.empty())
        return inputs;
    const Dimension old = batchOf(inputs.front());
    std::erase_if(inputs,
                  [&](const BatchInput &input) { return !isSameSize(batchOf(input), old); });
    if (old.dim_value() != 1 || isList(inputs.front()))
        return inputs;

    // A list of one number may be a setting for all samples, or a length for each. It is the
    // latter if the nodes bring it to the axis on which the samples lie.
    const auto troubleWith = [&](const std::vector<BatchInput> &tried) {
        const BatchPlan plan =
            planBatchChange(index, analysis, {.inputs = tried, .isForAllInputs = true});
        return plan.blockers.size() + plan.rewrites.size();
    };
    std::erase_if(inputs, isList);
    for (const BatchInput &list : lists) {
        if (!isSameSize(batchOf(list), old) || !index.isUsed(list.value))
            continue;
        const std::size_t without = troubleWith(inputs);
        inputs.push_back(list);
        if (troubleWith(inputs) > without)
            inputs.pop_back();
    }
    return inputs;
}

// Some exporters write an open size as -1, which checkers hold against any other size.
void openNegativeSizes(GraphEditor &editor)
{
    editor.retypeAll([](onnx::TypeProto &type) {
        forEachDimension(type, [](Dimension &size) {
            if (size.dim_value() < 0)
                size.clear_value();
        });
    });
}

ReportLine retypeInput(GraphEditor &editor, ValueId input,
                       const std::function<void(onnx::TypeProto &)> &retype)
{
    const auto typeText = [&] {
        return formatType(editor.declaration(input, Role::Input)->proto().type());
    };
    const std::string before = typeText();
    editor.retype(input, retype);
    return {ReportLine::Assignment{"input", std::string(editor.name(input)), before, typeText(),
                                   before == typeText()},
            editor.subjectOf(input)};
}

// Inference cannot correct these, and a runtime would trust them.
void openLostSizes(GraphEditor &editor, const BatchChange &change, std::span<const ValueId> lost)
{
    for (const ValueId value : lost) {
        editor.retype(value, [&](onnx::TypeProto &type) {
            if (const auto &sizes = type.tensor_type().shape().dim();
                !sizes.empty() && sizes[0].dim_value() == change.oldSize)
                type.mutable_tensor_type()->mutable_shape()->mutable_dim(0)->clear_value();
        });
    }
}

// Returns a note for the user.
Result<std::string> followBatch(GraphEditor &editor, BatchChange change, const Dimension &from,
                                const Dimension &to, bool isForced, const EditContext &context)
{
    constexpr std::size_t mostNamed = 8;
    if (from.dim_value() < 0)
        openNegativeSizes(editor);
    if (from.dim_value() <= 0 || isSameSize(from, to))
        return {};
    if (to.has_dim_value() && to.dim_value() == 0)
        return fail(ErrorCode::BadValue, "a batch size is at least 1");
    change.oldSize = from.dim_value();
    change.newSize = to.has_dim_value() ? std::optional(to.dim_value()) : std::nullopt;
    change.newName = to.dim_param();
    TRY_ASSIGN(const Ref<Analysis> known, context.analysis());
    const BatchPlan plan = planBatchChange(editor, *known, change);
    if (!plan.blockers.empty() && !isForced) {
        return fail(
            ErrorCode::Unproven,
            "with another batch size, each sample might not get the result that it gets now, "
            "because of {}:\n{}",
            counted(plan.blockers.size(), "node"),
            joined(plan.blockers | std::views::take(mostNamed), "\n", [&](const auto &blocker) {
                return formatted("  {} ({}): {}", editor.label(blocker.first),
                                 printable(editor.node(blocker.first).op()), blocker.second);
            }));
    }
    TRY(rewriteForBatch(editor, change, plan));
    openLostSizes(editor, change, plan.lostValues);
    return plan.rewrites.empty()
               ? ""
               : formatted("rewrote the sizes in {}", counted(plan.rewrites.size(), "node"));
}

// A size that is opened, or traded for another at the same volume, may be baked into nodes without
// any conflict showing. Twice the old size brings those out.
Result<> checkOtherSizes(const std::string &name, const onnx::TensorShapeProto &from,
                         const onnx::TensorShapeProto &to, const EditContext &context)
{
    std::vector<int> changed;
    double growth = 1;
    for (int axis = 1; axis < from.dim_size(); ++axis) {
        if (from.dim(axis).dim_value() <= 0 || isSameSize(from.dim(axis), to.dim(axis)))
            continue;
        changed.push_back(axis);
        growth *= static_cast<double>(to.dim(axis).dim_value()) /
                  static_cast<double>(from.dim(axis).dim_value());
    }
    if (changed.empty() || (growth != 0 && std::abs(growth - 1) > 1e-9))
        return {};
    TRY_ASSIGN(const Ref<Analysis> known, context.analysis());
    if (!known->conflicts.empty())
        return {}; // the old sizes are wrong, and this may be the repair
    GraphEditor doubling(known->model);
    doubling.retype(doubling.find(doubling.mainGraph(), name), [&](onnx::TypeProto &type) {
        for (const int axis : changed)
            type.mutable_tensor_type()->mutable_shape()->mutable_dim(axis)->set_dim_value(
                std::min<std::int64_t>(from.dim(axis).dim_value(), INT32_MAX) * 2);
    });
    TRY_ASSIGN(const Committed committed, doubling.commit());
    TRY_ASSIGN(const Ref<Analysis> doubled, inferTypes(committed.model, context.progress));
    if (doubled->conflicts.empty())
        return {};
    const auto paths = locateNodes(*known->model, std::array{doubled->conflicts.front().node});
    return fail(ErrorCode::Unproven,
                "the old sizes of {} are baked into the model, first at {}, and only a batch size "
                "can be rewritten",
                inQuotes(name), paths.empty() ? "a node" : nodeLabel(*known->model, paths.front()));
}

} // namespace

Result<> refuseDefaultedInput(const GraphIndex &index, ValueId value)
{
    if (!index.isWeight(value) || !index.isDeclaredAs(value, Role::Input))
        return {};
    return fail(ErrorCode::Refused,
                "the input {} has a default, which fixes its type; set that tensor instead",
                inQuotes(index.name(value)));
}

namespace {

Result<Report> setInput(GraphEditor &editor, const proto::SetInput &edit, EditContext &context)
{
    TRY_ASSIGN(const ValueId input, findValue(editor, editor.mainGraph(), edit.name()));
    TRY(refuseDefaultedInput(editor, input));
    const std::string name(editor.name(input));
    const Ref<ValueInfo> old = editor.declaration(input, Role::Input);
    if (!old)
        return fail(ErrorCode::NoMatch, "{} is no input of the model; those are {}", inQuotes(name),
                    listNames(realInputs(*editor.model().graph), 300));
    const onnx::TypeProto::Tensor &before = old->proto().type().tensor_type();
    TRY_ASSIGN(const onnx::TypeProto type, parseTypeOver(old->proto().type(), edit.type()));
    const onnx::TensorShapeProto &shape = type.tensor_type().shape();

    // The one size of a list is no batch.
    std::string note;
    if (before.shape().dim_size() == shape.dim_size() && shape.dim_size() > 1) {
        if (!edit.force())
            TRY(checkOtherSizes(name, before.shape(), shape, context));
        TRY_ASSIGN(note, followBatch(editor, {.inputs = {BatchInput{input}}}, before.shape().dim(0),
                                     shape.dim(0), edit.force(), context));
        TRY_ASSIGN(const Ref<Analysis> known, context.analysis());
        // Where other inputs have the batch too, the model is between two states.
        if (before.elem_type() == type.tensor_type().elem_type() &&
            before.shape().dim(0).dim_value() > 0 &&
            !isSameSize(before.shape().dim(0), shape.dim(0)) &&
            inputsWithBatch(editor, *known).size() == 1 &&
            std::ranges::equal(before.shape().dim() | std::views::drop(1),
                               shape.dim() | std::views::drop(1), isSameSize)) {
            context.guarantee = Guarantee::SameForEachSample;
            context.acceptsOtherResults = edit.force();
        }
    }
    ReportLine line =
        retypeInput(editor, input, [&](onnx::TypeProto &declared) { assignType(declared, type); });
    line.note = note;
    return Report{line};
}
REGISTER_EDIT(setInput);

Result<Report> setBatch(GraphEditor &editor, const proto::SetBatch &edit, EditContext &context)
{
    TRY_ASSIGN(const Dimension size, parseOneSize(edit.size()));
    TRY_ASSIGN(const Ref<Analysis> known, context.analysis());
    const std::vector<BatchInput> inputs = inputsWithBatch(editor, *known);
    if (inputs.empty())
        return fail(ErrorCode::Refused, "no input has a first size; give one a shape first");
    const Dimension old = declaredShape(editor, inputs.front().value).dim(inputs.front().axis);
    TRY_ASSIGN(const std::string note,
               followBatch(editor, {.inputs = inputs, .isForAllInputs = true}, old, size,
                           edit.force(), context));
    context.guarantee = Guarantee::SameForEachSample;
    context.acceptsOtherResults = edit.force();

    Report report{action("Set the batch size to " + printable(trimmed(edit.size())))};
    report.front().note = note;
    for (const BatchInput &input : inputs)
        report.push_back(retypeInput(editor, input.value, [&](onnx::TypeProto &type) {
            if (type.tensor_type().shape().dim_size() > input.axis)
                assignSize(*type.mutable_tensor_type()->mutable_shape()->mutable_dim(input.axis),
                           size);
        }));
    if (!isPlaceholderName(old.dim_param()))
        replaceSizes(editor, {{old.dim_param(), size}});
    return report;
}
REGISTER_EDIT(setBatch);

} // namespace

} // namespace smith
