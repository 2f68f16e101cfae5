#include "core/analysis/input_sizes.h"

#include "core/model/paths.h"
#include "core/model/summary.h"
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

Ref<Model> withInputSizes(const Ref<Model> &model, const InputSizes &sizes)
{
    if (sizes.empty())
        return model;
    const auto fixed = [&](const Ref<ValueInfo> &input) {
        return changedCopy(*input, [&](ValueInfo &copy) {
            for (int axis = 0; axis < input->proto().type().tensor_type().shape().dim_size();
                 ++axis) {
                if (const auto found = sizes.find(openSizeName(*input, axis).value_or(""));
                    found != sizes.end())
                    copy.mutableProto()
                        .mutable_type()
                        ->mutable_tensor_type()
                        ->mutable_shape()
                        ->mutable_dim(axis)
                        ->set_dim_value(found->second);
            }
        });
    };
    return changedCopy(*model, [&](Model &copy) {
        changeGraph(copy, {}, [&](Graph &graph) {
            graph.inputs = SharedList<ValueInfo>(graph.inputs | std::views::transform(fixed) |
                                                 std::ranges::to<std::vector>());
        });
    });
}

} // namespace smith
