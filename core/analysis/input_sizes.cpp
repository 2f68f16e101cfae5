#include "core/analysis/input_sizes.h"

#include "core/inference/request.h"
#include "core/model/paths.h"
#include "core/model/summary.h"
#include "core/process/child_process.h"
#include "core/tensor/dimensions.h"

namespace smith {

std::optional<std::string> openSizeName(const ValueInfo &input, int axis)
{
    const auto &size = input.proto().type().tensor_type().shape().dim(axis);
    if (isNumber(size))
        return std::nullopt;
    return isPlaceholderName(size.dim_param()) ? std::format("{}[{}]", input.name(), axis)
                                               : size.dim_param();
}

bool looksLikeImage(const ValueInfo &input)
{
    const auto &dims = input.proto().type().tensor_type().shape().dim();
    const auto isColours = [&](int axis) {
        return dims[axis].dim_value() == 3 || dims[axis].dim_value() == 1;
    };
    return dims.size() == 4 && (isColours(1) || isColours(3)) && !input.name().contains("past");
}

InputSizes openSizes(const Model &model)
{
    InputSizes sizes;
    for (const Ref<ValueInfo> &input : realInputs(*model.graph)) {
        const auto &dims = input->proto().type().tensor_type().shape().dim();
        for (int axis = 0; axis < dims.size(); ++axis) {
            if (const auto name = openSizeName(*input, axis))
                sizes.try_emplace(*name, looksLikeImage(*input) && axis > 0 ? 224 : 1);
        }
    }
    return sizes;
}

namespace {

Ref<Model>
withOpenSizesChanged(const Ref<Model> &model, const InputSizes &sizes,
                     const std::function<void(Dimension &, const InputSizes::value_type &)> &change)
{
    const auto changed = [&](const Ref<ValueInfo> &input) {
        return changedCopy(*input, [&](ValueInfo &copy) {
            for (int axis = 0; axis < input->proto().type().tensor_type().shape().dim_size();
                 ++axis) {
                if (const auto found = sizes.find(openSizeName(*input, axis).value_or(""));
                    found != sizes.end())
                    change(*copy.mutableProto()
                                .mutable_type()
                                ->mutable_tensor_type()
                                ->mutable_shape()
                                ->mutable_dim(axis),
                           *found);
            }
        });
    };
    return changedCopy(*model, [&](Model &copy) {
        changeGraph(copy, {}, [&](Graph &graph) {
            graph.inputs = SharedList<ValueInfo>(graph.inputs | std::views::transform(changed) |
                                                 std::ranges::to<std::vector>());
        });
    });
}

} // namespace

InputSizes fittedSizes(const Ref<Model> &model, InputSizes sizes,
                       const std::set<std::string> &settled, const Progress &progress)
{
    // Inference follows only sizes that have a name, so each gets one.
    const auto nameOf = [](const std::string &key) {
        return std::format("size{}", std::hash<std::string>{}(key));
    };
    std::vector<proto::WorkerRequest::OpenSize> open;
    for (const auto &[key, value] : sizes) {
        open.emplace_back().set_name(nameOf(key));
        open.back().set_value(value);
        open.back().set_is_settled(settled.contains(key));
    }
    const Ref<Model> named =
        withOpenSizesChanged(model, sizes, [&](Dimension &size, const auto &entry) {
            size.set_dim_param(nameOf(entry.first));
        });

    const ProcessLimits limits;
    ChildProcess worker(limits, progress);
    worker.send(workerRequest(*named, {}, {}, open));
    if (proto::InferenceReply reply; worker.receive(reply)) {
        for (auto &&[size, fitted] :
             std::views::zip(sizes | std::views::values, reply.fitted_size()))
            size = fitted;
    }
    return sizes;
}

Ref<Model> withInputSizes(const Ref<Model> &model, const InputSizes &sizes)
{
    if (sizes.empty())
        return model;
    return withOpenSizesChanged(
        model, sizes, [](Dimension &size, const auto &entry) { size.set_dim_value(entry.second); });
}

} // namespace smith
