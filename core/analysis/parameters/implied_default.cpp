#include "core/analysis/parameters/implied_default.h"

#include "core/analysis/symbolic/fold_constant.h"
#include "core/model/tensor/tensor_values.h"

#include <numeric>

namespace smith {
namespace {

using Ints = std::vector<std::int64_t>;

std::optional<Ints> kernelShape(const GraphIndex &index, NodeId id)
{
    if (auto kernel = attributeAs<Ints>(index.node(id), "kernel_shape"))
        return kernel;
    const OperatorFacts &facts = factsOf(index.node(id).key());
    const Ref<Tensor> weight =
        facts.has(Trait::Convolves)
            ? foldConstant(index, index.input(id, facts.details.secondOperand))
            : nullptr;
    if (!weight || weight->proto().dims_size() < 3)
        return std::nullopt;
    return Ints(weight->proto().dims().begin() + 2, weight->proto().dims().end());
}

std::optional<AttributeValue> windowDefault(const GraphIndex &index, NodeId id,
                                            std::string_view parameter)
{
    const auto kernel = kernelShape(index, id);
    const std::string padding = attributeAs<std::string>(index.node(id), "auto_pad").value_or("");
    if (!kernel)
        return std::nullopt;
    if (parameter == "kernel_shape")
        return *kernel;
    if (parameter == "strides" || parameter == "dilations")
        return Ints(kernel->size(), 1);
    if (parameter == "output_padding")
        return Ints(kernel->size(), 0);
    if (parameter == "pads" && (padding.empty() || padding == "NOTSET"))
        return Ints(2 * kernel->size(), 0);
    return std::nullopt;
}

std::optional<AttributeValue> sliceDefault(const GraphIndex &index, NodeId id,
                                           std::string_view parameter)
{
    if (const auto starts = attributeAs<Ints>(index.node(id), "starts")) {
        Ints axes(starts->size());
        std::ranges::iota(axes, 0);
        return parameter == "axes" ? std::optional<AttributeValue>(axes) : std::nullopt;
    }
    const Ref<Tensor> starts = foldConstant(index, index.input(id, 1));
    auto values = starts ? readTensorValues(*starts) : Failure(Error{});
    if (!values || (parameter != "axes" && parameter != "steps"))
        return std::nullopt;
    std::ranges::iota(values->elements, 0U);
    if (parameter == "steps")
        std::ranges::fill(values->elements, 1U);
    return withValues({}, *values);
}

} // namespace

std::optional<AttributeValue> impliedDefault(const GraphIndex &index, NodeId id,
                                             const OperatorSchema &schema,
                                             std::string_view parameter)
{
    if (schema.sinceVersion == 0)
        return std::nullopt;
    if (schema.attribute("kernel_shape") != nullptr && schema.attribute(parameter) != nullptr)
        return windowDefault(index, id, parameter);
    if (schema.key() == "Slice")
        return sliceDefault(index, id, parameter);
    if (schema.key() == "ConstantOfShape" && parameter == "value")
        return withValues({}, {&float32Type(), {1}, {0}});
    return std::nullopt;
}

} // namespace smith
