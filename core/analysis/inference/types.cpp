#include "core/analysis/inference/types.h"

#include "core/base/text.h"
#include "core/model/tensor/dimensions.h"
#include "core/model/tensor/type_text.h"

namespace smith {

void TypeTable::setSize(onnx::TensorShapeProto::Dimension &dimension, const Expr &size)
{
    if (const auto number = size.number())
        dimension.set_dim_value(*number);
    else
        dimension.set_dim_param(m_sizes.try_emplace(size.text(), size).first->first);
}

Expr TypeTable::sizeOf(const onnx::TensorShapeProto::Dimension &dimension) const
{
    if (dimension.has_dim_value())
        return dimension.dim_value();
    const auto found = m_sizes.find(dimension.dim_param());
    return found == m_sizes.end() ? Expr::unknownSize() : found->second;
}

const InferredType *TypeTable::inferred(onnx::TypeProto type, const Shape *shape)
{
    if (type.value_case() == onnx::TypeProto::VALUE_NOT_SET ||
        (type.has_tensor_type() && type.tensor_type().elem_type() == 0))
        return nullptr;
    if (type.has_tensor_type() && (shape != nullptr || type.tensor_type().has_shape())) {
        const bool hadRank = type.tensor_type().has_shape();
        auto &dimensions = *type.mutable_tensor_type()->mutable_shape()->mutable_dim();
        while (!hadRank && std::cmp_less(dimensions.size(), shape->size()))
            dimensions.Add();
        const bool fits = shape != nullptr && std::cmp_equal(dimensions.size(), shape->size());
        std::size_t axis = 0;
        for (auto &dimension : dimensions) {
            dimension.clear_denotation();
            if (!dimension.has_dim_value() && (fits || !m_sizes.contains(dimension.dim_param())))
                setSize(dimension, fits ? (*shape)[axis] : Expr::unknownSize());
            ++axis;
        }
    }

    const auto [entry, isNew] = m_types.try_emplace(type.SerializeAsString());
    InferredType &result = entry->second;
    if (!isNew)
        return &result;
    if (type.tensor_type().has_shape()) {
        result.shape.emplace();
        for (const auto &dimension : type.tensor_type().shape().dim())
            result.shape->push_back(sizeOf(dimension));
    }
    result.shown = type;
    forEachDimension(result.shown, [&](onnx::TensorShapeProto::Dimension &dimension) {
        const Expr size = sizeOf(dimension);
        if (!size.isKnown())
            dimension.Clear();
        else if (!size.number() && !size.isName())
            result.expressions.push_back(dimension.dim_param());
    });
    result.text = formatType(result.shown);
    result.proto = std::move(type);
    return &result;
}

const InferredType *TypeTable::declared(onnx::TypeProto type)
{
    forEachDimension(type, [&](onnx::TensorShapeProto::Dimension &dimension) {
        if (isNumber(dimension))
            return;
        const std::string name = dimension.dim_param();
        setSize(dimension, Expr::inputSize(isPlaceholderName(name) ? "" : name));
    });
    return inferred(std::move(type));
}

const InferredType *TypeTable::ofTensor(int elementType, const Shape *shape)
{
    onnx::TypeProto type;
    type.mutable_tensor_type()->set_elem_type(elementType);
    return inferred(std::move(type), shape);
}

std::string sizeText(const Expr &size)
{
    return size.isKnown() ? printable(size.text()) : "?";
}

std::string shapeText(const Shape &shape)
{
    return "[" + joined(shape, ",", sizeText) + "]";
}

} // namespace smith
