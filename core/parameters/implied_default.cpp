#include "core/parameters/implied_default.h"

#include "core/symbolic/fold_constant.h"
#include "core/tensor/tensor_values.h"

#include <numeric>

namespace smith {
namespace {

using Ints = std::vector<std::int64_t>;

std::optional<Ints> kernelShape(const Model &model, const NodePath &path, std::string_view op)
{
    if (auto kernel = attributeAs<Ints>(nodeAt(model, path), "kernel_shape"))
        return kernel;
    const Ref<Tensor> weight =
        op.contains("Conv") ? foldInput(model, path, op == "QLinearConv" ? 3 : 1) : nullptr;
    if (!weight || weight->proto().dims_size() < 3)
        return std::nullopt;
    return Ints(weight->proto().dims().begin() + 2, weight->proto().dims().end());
}

std::optional<AttributeValue> windowDefault(const Model &model, const NodePath &path,
                                            std::string_view op, std::string_view parameter)
{
    const auto kernel = kernelShape(model, path, op);
    const std::string padding =
        attributeAs<std::string>(nodeAt(model, path), "auto_pad").value_or("");
    if (!kernel)
        return std::nullopt;
    if (parameter == "kernel_shape")
        return *kernel;
    if (parameter == "strides" || parameter == "dilations")
        return Ints(kernel->size(), 1);
    if (parameter == "output_padding")
        return Ints(kernel->size(), 0);
    if (parameter == "pads" && !padding.starts_with("SAME"))
        return Ints(2 * kernel->size(), 0);
    return std::nullopt;
}

std::optional<AttributeValue> sliceDefault(const Model &model, const NodePath &path,
                                           std::string_view parameter)
{
    if (const auto starts = attributeAs<Ints>(nodeAt(model, path), "starts")) {
        Ints axes(starts->size());
        std::ranges::iota(axes, 0);
        return parameter == "axes" ? std::optional<AttributeValue>(axes) : std::nullopt;
    }
    const Ref<Tensor> starts = foldInput(model, path, 1);
    auto values = starts ? readTensorValues(*starts) : Failure(Error{});
    if (!values || (parameter != "axes" && parameter != "steps"))
        return std::nullopt;
    std::ranges::iota(values->elements, 0U);
    if (parameter == "steps")
        std::ranges::fill(values->elements, 1U);
    return withValues({}, *values);
}

} // namespace

std::optional<AttributeValue> impliedDefault(const Model &model, const NodePath &path,
                                             const OperatorSchema &schema,
                                             std::string_view parameter)
{
    if (schema.sinceVersion == 0)
        return std::nullopt;
    if (schema.attribute("kernel_shape") != nullptr && schema.attribute(parameter) != nullptr)
        return windowDefault(model, path, schema.name, parameter);
    if (schema.name == "Slice")
        return sliceDefault(model, path, parameter);
    if (schema.name == "ConstantOfShape" && parameter == "value")
        return withValues({}, {&float32Type(), {1}, {0}});
    return std::nullopt;
}

} // namespace smith
