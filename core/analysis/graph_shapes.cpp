#include "core/analysis/graph_shapes.h"

#include <cmath>

namespace smith {

double volumeOf(std::span<const double> extents)
{
    return std::ranges::fold_left(extents, 1.0, std::multiplies());
}

GraphShapes::GraphShapes(const Analysis &analysis,
                         std::function<double(const std::string &)> sizeOf)
    : m_analysis(analysis), m_sizeOf(std::move(sizeOf))
{
    const Graph &graph = *analysis.model->graph;
    m_slots.reserve(graph.nodes.size());
    for (std::size_t index = 0; const Ref<ValueInfo> &input : graph.inputs)
        m_slots[input->name()] = {graph.id, index++};
    for (const Ref<Tensor> &weight : graph.initializers)
        m_weights[weight->name()] = weight->proto().dims();
    for (const Ref<SparseTensor> &weight : graph.sparseInitializers)
        m_weights[weight->name()] = weight->proto().dims();
    for (const Ref<Node> &node : graph.nodes) {
        for (std::size_t index = 0; const std::string &output : node->proto().output())
            m_slots[output] = {node->id, index++};
    }
    m_slots.erase("");
}

std::optional<Extents> GraphShapes::of(std::string_view name) const
{
    if (const auto weight = m_weights.find(name); weight != m_weights.end())
        return Extents(weight->second.begin(), weight->second.end());
    const auto slot = m_slots.find(name);
    const Inferred *inferred =
        slot == m_slots.end() ? nullptr : m_analysis.value(slot->second).inferred;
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
