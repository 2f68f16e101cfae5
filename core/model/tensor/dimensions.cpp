#include "core/model/tensor/dimensions.h"

#include <algorithm>

namespace smith {

bool isPlaceholderName(const std::string &name)
{
    return name.empty() || name.starts_with('?') || name == "None" || name == "-1" || name == "*";
}

bool isSameSize(const Dimension &a, const Dimension &b)
{
    return a.value_case() == b.value_case() && a.dim_value() == b.dim_value() &&
           a.dim_param() == b.dim_param();
}

void assignSize(Dimension &size, const Dimension &value)
{
    size.clear_value();
    size.MergeFrom(value);
}

void forEachDimension(onnx::TypeProto &type, const std::function<void(Dimension &)> &visit)
{
    const auto visitShape = [&](onnx::TensorShapeProto &shape) {
        std::ranges::for_each(*shape.mutable_dim(), std::cref(visit));
    };
    if (type.tensor_type().has_shape())
        visitShape(*type.mutable_tensor_type()->mutable_shape());
    else if (type.sparse_tensor_type().has_shape())
        visitShape(*type.mutable_sparse_tensor_type()->mutable_shape());
    else if (type.sequence_type().has_elem_type())
        forEachDimension(*type.mutable_sequence_type()->mutable_elem_type(), visit);
    else if (type.optional_type().has_elem_type())
        forEachDimension(*type.mutable_optional_type()->mutable_elem_type(), visit);
    else if (type.map_type().has_value_type())
        forEachDimension(*type.mutable_map_type()->mutable_value_type(), visit);
}

onnx::TypeProto typeOfTensor(const onnx::TensorProto &tensor)
{
    onnx::TypeProto type;
    type.mutable_tensor_type()->set_elem_type(tensor.data_type());
    onnx::TensorShapeProto &shape = *type.mutable_tensor_type()->mutable_shape();
    for (const std::int64_t size : tensor.dims())
        shape.add_dim()->set_dim_value(size);
    return type;
}

void assignType(onnx::TypeProto &declared, const onnx::TypeProto &type)
{
    const onnx::TensorShapeProto &shape = type.tensor_type().shape();
    if (!declared.has_tensor_type() || !type.has_tensor_type()) {
        declared = type;
        return;
    }
    onnx::TypeProto::Tensor &tensor = *declared.mutable_tensor_type();
    tensor.set_elem_type(type.tensor_type().elem_type());
    if (type.tensor_type().has_shape() &&
        (!tensor.has_shape() || tensor.shape().dim_size() != shape.dim_size()))
        *tensor.mutable_shape() = shape;
    for (int axis = 0; axis < shape.dim_size(); ++axis)
        assignSize(*tensor.mutable_shape()->mutable_dim(axis), shape.dim(axis));
}

} // namespace smith
