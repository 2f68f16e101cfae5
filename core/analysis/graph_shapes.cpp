#include "core/analysis/graph_shapes.h"

#include <cmath>

namespace smith {

double volumeOf(std::span<const double> extents)
{
    return std::ranges::fold_left(extents, 1.0, std::multiplies());
}

GraphShapes::GraphShapes(const Analysis &analysis, const GraphIndex &index,
                         std::function<double(const std::string &)> sizeOf)
    : m_analysis(analysis), m_index(index), m_sizeOf(std::move(sizeOf))
{}

std::optional<Extents> GraphShapes::of(ValueId value) const
{
    if (m_index.isWeight(value)) {
        return std::visit(
            [](const auto &weight) { return Extents(std::from_range, weight->proto().dims()); },
            *m_index.storedTensor(value));
    }
    const Inferred *inferred = m_analysis.inferred(m_index, value);
    if (inferred == nullptr || !inferred->type.tensor_type().has_shape())
        return std::nullopt;
    Extents extents;
    extents.reserve(static_cast<std::size_t>(inferred->type.tensor_type().shape().dim_size()));
    for (const auto &size : inferred->type.tensor_type().shape().dim()) {
        if (size.has_dim_value())
            extents.push_back(static_cast<double>(size.dim_value()));
        else
            extents.push_back(m_sizeOf && !size.dim_param().empty() ? m_sizeOf(size.dim_param())
                                                                    : NAN);
    }
    return extents;
}

} // namespace smith
