// Stores the weights of layers as integers, each behind a DequantizeLinear.
#pragma once

#include "core/model/graph/graph_editor.h"
#include "core/model/tensor/quantize.h"
#include "core/transform/precision/kept_nodes.h"

namespace smith {

class WeightQuantizer
{
public:
    /// `block` counts for int4 only.
    WeightQuantizer(const ElementType &type, std::int64_t block) : m_type(type), m_block(block) {}

    /// The opset whose DequantizeLinear takes what this would make of the model. Nothing if the
    /// model has no weight to quantise.
    std::optional<std::int64_t> opsetFor(const Model &model, const KeptNodes &kept) const;

    /// Each weight is read once, however often this is called for one snapshot.
    Result<PrecisionSummary> quantize(GraphEditor &editor, const KeptNodes &kept,
                                      const Progress &progress);

private:
    struct Candidate
    {
        ValueId value;
        QuantizationScheme scheme;
        std::vector<NodeId> layers;
    };

    std::vector<Candidate> findCandidates(const GraphIndex &index, const KeptNodes &kept,
                                          PrecisionSummary &summary) const;

    const ElementType &m_type;
    std::int64_t m_block;
    std::map<Ref<Tensor>, QuantizedTensor> m_quantized;
};

} // namespace smith
