#include "core/model/tensor/type_text.h"

#include "core/base/text.h"
#include "core/model/tensor/element_type.h"

namespace smith {
namespace {

std::string formatDimension(const onnx::TensorShapeProto::Dimension &dimension)
{
    if (dimension.has_dim_value())
        return std::to_string(dimension.dim_value());
    return dimension.dim_param().empty() ? "?" : printable(dimension.dim_param());
}

std::string formatTensorType(const auto &type)
{
    std::string name = elementTypeName(type.elem_type());
    if (!type.has_shape())
        return name;
    return formatted("{}[{}]", name, joined(type.shape().dim(), ",", formatDimension));
}

} // namespace

std::string formatType(const onnx::TypeProto &type)
{
    switch (type.value_case()) {
    case onnx::TypeProto::kTensorType:
        return formatTensorType(type.tensor_type());
    case onnx::TypeProto::kSparseTensorType:
        return formatted("sparse<{}>", formatTensorType(type.sparse_tensor_type()));
    case onnx::TypeProto::kSequenceType:
        return formatted("sequence<{}>", formatType(type.sequence_type().elem_type()));
    case onnx::TypeProto::kOptionalType:
        return formatted("optional<{}>", formatType(type.optional_type().elem_type()));
    case onnx::TypeProto::kMapType:
        return formatted("map<{},{}>", elementTypeName(type.map_type().key_type()),
                         formatType(type.map_type().value_type()));
    case onnx::TypeProto::kOpaqueType:
        return formatted("opaque<{}>", printable(type.opaque_type().name()));
    case onnx::TypeProto::VALUE_NOT_SET:
        break;
    }
    return "?";
}

std::string formatType(int elementType, std::span<const std::int64_t> dims)
{
    return formatted("{}[{}]", elementTypeName(elementType),
                     joined(dims, ",", [](std::int64_t size) { return std::to_string(size); }));
}

std::string formatType(const Tensor &tensor)
{
    return formatType(tensor.proto().data_type(), tensor.proto().dims());
}

std::string formatType(const SparseTensor &tensor)
{
    const int elementType = tensor.values ? tensor.values->proto().data_type() : 0;
    return formatted("sparse<{}>", formatType(elementType, tensor.proto().dims()));
}

} // namespace smith
