#include "core/analysis/input_sizes.h"
#include "core/base/text.h"
#include "core/batch/batch_rewriter.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/model/summary.h"
#include "core/values/type_parser.h"
#include "core/values/type_text.h"

namespace smith {
namespace {

using Dimension = onnx::TensorShapeProto::Dimension;

const Dimension *firstSizeOf(const ValueInfo &input)
{
    const auto &sizes = input.proto().type().tensor_type().shape().dim();
    return sizes.empty() ? nullptr : &sizes[0];
}

bool hasSameValue(const Dimension &a, const Dimension &b)
{
    return a.value_case() == b.value_case() && a.dim_value() == b.dim_value() &&
           a.dim_param() == b.dim_param();
}

// The denotation stays.
void assignSize(Dimension &size, const Dimension &value)
{
    size.clear_value();
    size.MergeFrom(value);
}

Result<Dimension> parseOneSize(std::string_view text)
{
    TRY_ASSIGN(const onnx::TypeProto type, parseType(std::format("float32[{}]", text)));
    if (type.tensor_type().shape().dim_size() != 1)
        return fail(ErrorCode::BadValue,
                    "{} is not one size; write a number, or a name such as batch", inQuotes(text));
    return type.tensor_type().shape().dim(0);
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
    if (from.dim_value() <= 0 || hasSameValue(from, to))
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
    std::vector<std::string> notes;
    if (!plan.rewrites.empty())
        notes.push_back(
            std::format("rewrote the sizes in {}", counted(plan.rewrites.size(), "node")));
    if (!plan.unfollowed.empty())
        notes.push_back(std::format("the batch was not followed through {}{}, so check the results",
                                    joined(plan.unfollowed | std::views::take(3), ", ", label),
                                    plan.unfollowed.size() > 3 ? " and others" : ""));
    return joined(notes, "; ");
}

void replaceSizes(onnx::TypeProto &type, const std::map<std::string, Dimension> &sizes,
                  std::map<std::string, std::size_t> &counts)
{
    const auto inShape = [&](onnx::TensorShapeProto &shape) {
        for (Dimension &size : *shape.mutable_dim()) {
            const bool isNamed = !size.dim_param().empty();
            counts[size.dim_param()] += isNamed ? 1 : 0;
            if (const auto found = sizes.find(size.dim_param()); isNamed && found != sizes.end())
                assignSize(size, found->second);
        }
    };
    if (type.tensor_type().has_shape())
        inShape(*type.mutable_tensor_type()->mutable_shape());
    else if (type.sparse_tensor_type().has_shape())
        inShape(*type.mutable_sparse_tensor_type()->mutable_shape());
    else if (type.sequence_type().has_elem_type())
        replaceSizes(*type.mutable_sequence_type()->mutable_elem_type(), sizes, counts);
    else if (type.optional_type().has_elem_type())
        replaceSizes(*type.mutable_optional_type()->mutable_elem_type(), sizes, counts);
    else if (type.map_type().has_value_type())
        replaceSizes(*type.mutable_map_type()->mutable_value_type(), sizes, counts);
}

// Returns how often each name occurred.
std::map<std::string, std::size_t> replaceSizes(Model &model,
                                                const std::map<std::string, Dimension> &sizes)
{
    std::map<std::string, std::size_t> counts;
    const auto replaced = [&](const Ref<ValueInfo> &info) {
        onnx::TypeProto type = info->proto().type();
        const auto found = [&] {
            return std::ranges::fold_left(
                sizes | std::views::keys, 0UZ,
                [&](std::size_t sum, const std::string &name) { return sum + counts[name]; });
        };
        const std::size_t before = found();
        replaceSizes(type, sizes, counts);
        return found() == before ? info : changedCopy(*info, [&](ValueInfo &copy) {
            *copy.mutableProto().mutable_type() = std::move(type);
        });
    };
    for (const GraphPath &path : graphsInsideOut(model)) {
        for (const auto list : {&Graph::inputs, &Graph::outputs, &Graph::valueInfos}) {
            auto infos = graphAt(model, path).*list | std::views::transform(replaced) |
                         std::ranges::to<std::vector>();
            if (!std::ranges::equal(infos, graphAt(model, path).*list))
                changeGraph(model, path, [&](Graph &graph) {
                    graph.*list = SharedList<ValueInfo>(std::move(infos));
                });
        }
    }
    std::erase_if(counts, [](const auto &entry) { return entry.second == 0; });
    return counts;
}

} // namespace

Result<Changes> setInput(Model &model, const proto::SetInput &edit, const AnalysisBefore &analysis)
{
    TRY_ASSIGN(const std::string name, findValue(model, {}, edit.name()));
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
        return !hasSameValue(*firstSizeOf(*input), old) ||
               (hasMatrix && old.dim_value() == 1 &&
                input->proto().type().tensor_type().shape().dim_size() == 1);
    });
    const auto names =
        inputs | std::views::transform(&ValueInfo::name) | std::ranges::to<std::vector>();
    TRY_ASSIGN(const std::string note,
               followBatch(model, names, old, size, edit.force(), analysis));

    Changes changes{deedOf("Set the batch size to " + printable(trimmed(edit.size())),
                           !hasSameValue(old, size))};
    changes.front().note = note;
    for (const std::string &name : names)
        changes.push_back(retypeInput(model, name, [&](onnx::TypeProto &type) {
            assignSize(*type.mutable_tensor_type()->mutable_shape()->mutable_dim(0), size);
        }));
    if (!isPlaceholderName(old.dim_param()))
        replaceSizes(model, {{old.dim_param(), size}});
    return changes;
}

Result<Changes> setDim(Model &model, const proto::SetDim &edit)
{
    std::map<std::string, Dimension> sizes;
    for (const auto &request : edit.size()) {
        const auto size = parseOneSize(request.value());
        if (!size)
            return failIn(printable(request.name()), size.error());
        sizes[request.name()] = *size;
    }
    const auto counts = replaceSizes(model, sizes);
    Changes changes;
    for (const auto &request : edit.size()) {
        const auto count = counts.find(request.name());
        if (count == counts.end())
            return fail(ErrorCode::NoMatch, "the model has no symbolic size {}; it has {}",
                        inQuotes(request.name()),
                        counts.empty()
                            ? "none"
                            : elided(joined(counts | std::views::keys, ", ", printable), 300));
        changes.push_back(deedOf(
            std::format("Set the size {} to {}, in {}", printable(request.name()),
                        printable(trimmed(request.value())), counted(count->second, "place")),
            sizes[request.name()].dim_param() != request.name()));
    }
    return changes;
}

} // namespace smith
