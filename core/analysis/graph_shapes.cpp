#include "core/analysis/graph_shapes.h"

namespace smith {

std::optional<SizeProducts> sizesOf(const Analysis &analysis, const GraphIndex &index,
                                    ValueId value)
{
    if (index.isWeight(value))
        return std::visit(
            [](const auto &weight) {
                return SizeProducts(std::from_range, weight->proto().dims());
            },
            *index.storedTensor(value));
    const Inferred *inferred = analysis.inferred(index, value);
    if (inferred == nullptr || !inferred->type.tensor_type().has_shape())
        return std::nullopt;
    SizeProducts sizes;
    for (int axis = 0; const auto &size : inferred->type.tensor_type().shape().dim()) {
        const auto product = inferred->products.find(axis++);
        if (size.has_dim_value())
            sizes.emplace_back(size.dim_value());
        else if (product != inferred->products.end())
            sizes.push_back(product->second);
        else
            sizes.push_back(size.dim_param().empty() ? SizeProduct::unknown()
                                                     : SizeProduct(1, {size.dim_param()}));
    }
    return sizes;
}

} // namespace smith
