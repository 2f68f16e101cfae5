#include "core/analysis/inference/value_facts.h"

namespace smith {

ValueFacts constantFacts(TypeTable &types, const onnx::TensorProto &tensor)
{
    const Shape shape = shapeOf(tensor.dims());
    ValueFacts known{types.ofTensor(tensor.data_type(), &shape)};
    known.isPoisoned =
        !elementCount(tensor.dims()) || findElementType(tensor.data_type()) == nullptr;
    if (tensor.data_location() == onnx::TensorProto::EXTERNAL) // its data was left behind
        return known;
    Tensor record;
    record.mutableProto() = tensor;
    if (auto contents = contentsOf(record)) {
        known.contents = std::make_shared<const Contents>(*std::move(contents));
        known.data = &tensor;
    }
    return known;
}

// Runtimes make it dense, whatever libonnx says.
ValueFacts constantFacts(TypeTable &types, const onnx::SparseTensorProto &tensor)
{
    const Shape shape = shapeOf(tensor.dims());
    return {types.ofTensor(tensor.values().data_type(), &shape)};
}

} // namespace smith
