#include "core/analysis/input_sizes.h"
#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/named_sizes.h"
#include "core/literals/type_parser.h"
#include "core/model/summary.h"
#include "core/passes/batch/batch_rewriter.h"
#include "core/tensor/dimensions.h"
#include "core/tensor/type_text.h"

#include <cmath>

namespace smith {
namespace {

const Dimension *firstSizeOf(const ValueInfo &input)
{
    const auto &sizes = input.proto().type().tensor_type().shape().dim();
    return sizes.empty() ? nullptr : &sizes[0];
}

Change retypeInput(Model &model, const std::string &name,
                   const std::function<void(onnx::TypeProto &)> &retype)
{
    Change change{.subject = "input", .name = name, .graph = model.graph->id, .value = name};
    changeGraph(model, {}, [&](Graph &graph) {
        for (SharedList<ValueInfo> *list : {&graph.valueInfos, &graph.inputs}) {
            for (const std::size_t position : positionsNamed(*list, name)) {
                change.before = formatType((*list)[position]->proto().type());
                list->replace(position, changedCopy(*(*list)[position], [&](ValueInfo &info) {
                                  retype(*info.mutableProto().mutable_type());
                              }));
                change.after = formatType((*list)[position]->proto().type());
            }
        }
    });
    change.isEffective = change.before != change.after;
    return change;
}

// Inference cannot correct these, and a runtime would trust them.
void openLostSizes(Model &model, const BatchChange &change, std::span<const std::string> values)
{
    const NameSet lost(values.begin(), values.end());
    const auto opened = [&](const Ref<ValueInfo> &info) {
        const Dimension *first = firstSizeOf(*info);
        if (!lost.contains(info->name()) || first == nullptr ||
            first->dim_value() != change.oldSize)
            return info;
        return changedCopy(*info, [](ValueInfo &copy) {
            copy.mutableProto()
                .mutable_type()
                ->mutable_tensor_type()
                ->mutable_shape()
                ->mutable_dim(0)
                ->clear_value();
        });
    };
    changeGraph(model, {}, [&](Graph &graph) {
        for (SharedList<ValueInfo> *list : {&graph.valueInfos, &graph.outputs})
            *list = SharedList<ValueInfo>(*list | std::views::transform(opened) |
                                          std::ranges::to<std::vector>());
    });
}

// Returns a note for the user.
Result<std::string> followBatch(Model &model, std::vector<std::string> inputs,
                                const Dimension &from, const Dimension &to, bool isForced,
                                const AnalysisBefore &analysis)
{
    constexpr std::size_t mostNamed = 8;
    if (from.dim_value() <= 0 || isSameSize(from, to))
        return {};
    if (to.has_dim_value() && to.dim_value() == 0)
        return fail(ErrorCode::BadValue, "a batch size is at least 1");
    const BatchChange change{std::move(inputs), from.dim_value(),
                             to.has_dim_value() ? std::optional(to.dim_value()) : std::nullopt,
                             to.dim_param()};
    TRY_ASSIGN(const Ref<Analysis> known, analysis());
    const BatchPlan plan = planBatchChange(*known, change);
    const auto label = [&](std::size_t position) {
        return std::format("{} ({})", nodeLabel(*known->model, {{}, position}),
                           printable(known->model->graph->nodes[position]->op()));
    };
    if (!plan.blockers.empty() && !isForced) {
        return fail(
            ErrorCode::Unproven,
            "with another batch size, each sample might not get the result that it gets now, "
            "because of {}:\n{}",
            counted(plan.blockers.size(), "node"),
            joined(plan.blockers | std::views::take(mostNamed), "\n", [&](const auto &blocker) {
                return std::format("  {}: {}", label(blocker.first), blocker.second);
            }));
    }
    rewriteForBatch(model, change, plan);
    if (!plan.lostValues.empty())
        openLostSizes(model, change, plan.lostValues);
    return plan.rewrites.empty()
               ? ""
               : std::format("rewrote the sizes in {}", counted(plan.rewrites.size(), "node"));
}

// A size that is opened, or traded for another at the same volume, may be baked into nodes without
// any conflict showing. Twice the old size brings those out.
Result<> checkOtherSizes(const std::string &name, const onnx::TensorShapeProto &from,
                         const onnx::TensorShapeProto &to, const AnalysisBefore &analysis,
                         const Progress &progress)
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
    TRY_ASSIGN(const Ref<Analysis> known, analysis());
    if (!known->conflicts.empty())
        return {}; // the old sizes are wrong, and this may be the repair
    const auto trial = std::make_shared<Model>(*known->model);
    retypeInput(*trial, name, [&](onnx::TypeProto &type) {
        for (const int axis : changed)
            type.mutable_tensor_type()->mutable_shape()->mutable_dim(axis)->set_dim_value(
                std::min<std::int64_t>(from.dim(axis).dim_value(), INT32_MAX) * 2);
    });
    TRY_ASSIGN(const Ref<Analysis> doubled, analyze(trial, progress));
    if (doubled->conflicts.empty())
        return {};
    const auto paths = locateNodes(*trial, std::array{doubled->conflicts.front().node});
    return fail(ErrorCode::Unproven,
                "the old sizes of {} are baked into the model, first at {}, and only a batch size "
                "can be rewritten",
                inQuotes(name), paths.empty() ? "a node" : nodeLabel(*trial, paths.front()));
}

} // namespace

Result<Changes> setInput(Model &model, const proto::SetInput &edit, const AnalysisBefore &analysis,
                         const Progress &progress)
{
    TRY_ASSIGN(const std::string name, findValue(model, {}, edit.name()));
    TRY(refuseDefaultedInput(model, name));
    if (findDefinition(model, {}, name)->kind != Definition::Kind::Input)
        return fail(
            ErrorCode::NoMatch, "{} is no input of the model; those are {}", inQuotes(name),
            elided(joined(realInputs(*model.graph), ", ",
                          [](const Ref<ValueInfo> &input) { return printable(input->name()); }),
                   300));
    const Ref<ValueInfo> old =
        model.graph->inputs[positionsNamed(model.graph->inputs, name).front()];
    const onnx::TypeProto::Tensor &before = old->proto().type().tensor_type();
    const std::string_view text = trimmed(edit.type());
    TRY_ASSIGN(const onnx::TypeProto type,
               parseType(text.starts_with('[')
                             ? elementTypeName(before.elem_type()) + std::string(text)
                             : std::string(text)));
    const onnx::TensorShapeProto &shape = type.tensor_type().shape();

    // The one size of a list is no batch.
    std::string note;
    if (before.shape().dim_size() == shape.dim_size() && shape.dim_size() > 1) {
        if (!edit.force())
            TRY(checkOtherSizes(name, before.shape(), shape, analysis, progress));
        TRY_ASSIGN(note, followBatch(model, {name}, before.shape().dim(0), shape.dim(0),
                                     edit.force(), analysis));
    }
    Change change = retypeInput(model, name, [&](onnx::TypeProto &declared) {
        if (!declared.has_tensor_type() || !type.has_tensor_type()) {
            declared = type;
            return;
        }
        onnx::TypeProto::Tensor &tensor = *declared.mutable_tensor_type();
        tensor.set_elem_type(type.tensor_type().elem_type());
        if (type.tensor_type().has_shape() &&
            (!tensor.has_shape() || tensor.shape().dim_size() != shape.dim_size()))
            *tensor.mutable_shape() = shape;
        for (int axis = 0; axis < shape.dim_size(); ++axis)
            assignSize(*tensor.mutable_shape()->mutable_dim(axis), shape.dim(axis));
    });
    change.note = note;
    return Changes{change};
}

Result<Changes> setBatch(Model &model, const proto::SetBatch &edit, const AnalysisBefore &analysis)
{
    TRY_ASSIGN(const Dimension size, parseOneSize(edit.size()));
    std::vector<Ref<ValueInfo>> inputs = realInputs(*model.graph);
    std::erase_if(inputs,
                  [](const Ref<ValueInfo> &input) { return firstSizeOf(*input) == nullptr; });
    if (inputs.empty())
        return fail(ErrorCode::Refused, "no input has a first size; give one a shape first");
    const Dimension old = *firstSizeOf(*inputs.front());
    // A list of one number beside images is a setting, not a batch.
    const bool hasMatrix = inputs.front()->proto().type().tensor_type().shape().dim_size() > 1;
    std::erase_if(inputs, [&](const Ref<ValueInfo> &input) {
        return !isSameSize(*firstSizeOf(*input), old) ||
               (hasMatrix && old.dim_value() == 1 &&
                input->proto().type().tensor_type().shape().dim_size() == 1);
    });
    const auto names =
        inputs | std::views::transform(&ValueInfo::name) | std::ranges::to<std::vector>();
    TRY_ASSIGN(const std::string note,
               followBatch(model, names, old, size, edit.force(), analysis));

    Changes changes{
        deedOf("Set the batch size to " + printable(trimmed(edit.size())), !isSameSize(old, size))};
    changes.front().note = note;
    for (const std::string &name : names)
        changes.push_back(retypeInput(model, name, [&](onnx::TypeProto &type) {
            assignSize(*type.mutable_tensor_type()->mutable_shape()->mutable_dim(0), size);
        }));
    if (!isPlaceholderName(old.dim_param()))
        replaceSizes(model, {{old.dim_param(), size}});
    return changes;
}

} // namespace smith
