// Weights that ONNX Runtime's operators keep as several numbers to a byte.
#pragma once

#include "core/model/tensor/tensor_place.h"

namespace smith {

/// How many numbers the tensors of a model stand for.
class ParameterCounts
{
public:
    explicit ParameterCounts(const Model &model);

    /// Like `sizeOf`, but counts the numbers of a packed weight in place of its bytes.
    TensorSize sizeOf(const AnyTensor &tensor) const;

private:
    std::unordered_map<const Tensor *, std::uint64_t> m_packed;
};

/// The weight of a MatMulNBits as N rows of K floats, worked out as it is read. Nothing if the
/// node's tensors are not constants that fit its attributes.
std::optional<TensorData> unpackedWeight(const Model &model, const NodePath &matMul);

} // namespace smith
