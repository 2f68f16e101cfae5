// The element type that a new constant input has to have.
#pragma once

#include "core/model/graph/graph_index.h"
#include "core/model/tensor/element_type.h"

namespace smith {

/// Follows the schemas' type variables upstream until a value has a declared or stored type, so it
/// needs no inference. It remembers each walk, so all the nodes of a graph take linear time.
class TiedTypes
{
public:
    /// Gives a value's inferred element type, or 0. It is asked only where a walk ends.
    using Inference = std::function<std::int64_t(ValueId)>;

    explicit TiedTypes(const GraphIndex &index, Inference inference = {})
        : m_index(index), m_inference(std::move(inference))
    {}

    /// Null if the walk ends, as at an unknown operator.
    const ElementType *ofInput(NodeId node, const OperatorSchema &schema, std::size_t slot);

private:
    bool addSlotsWith(const std::string &variable, NodeId node, const OperatorSchema &schema);
    std::int64_t visit(ValueId value);
    std::int64_t visitProducer(ValueId value);

    const GraphIndex &m_index;
    Inference m_inference;
    std::vector<ValueId> m_trail; // values that must all have one type, breadth first
    absl::flat_hash_map<ValueId, const ElementType *> m_types;
    const ElementType *m_found = nullptr;
};

} // namespace smith
