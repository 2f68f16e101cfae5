// What inference knows of a value.
#pragma once

#include "core/analysis/inference/types.h"

namespace smith {

struct ValueFacts
{
    const InferredType *type = nullptr;
    Ref<Contents> contents;
    const onnx::TensorProto *data = nullptr; // of a constant
    std::uint32_t provenance = 0;            // see proto/worker.proto
    /// The value follows an error. Nothing is checked on it, so that one cause gives one problem.
    bool isPoisoned = false;
};

/// The provenance of something that rests on both.
inline std::uint32_t joinedProvenance(std::uint32_t a, std::uint32_t b)
{
    return a == 0 || b == 0 || a == b ? std::max(a, b) : ((a * 0x9e3779b1U) + b) | 1U;
}

ValueFacts constantFacts(TypeTable &types, const onnx::TensorProto &tensor);
ValueFacts constantFacts(TypeTable &types, const onnx::SparseTensorProto &tensor);

} // namespace smith
