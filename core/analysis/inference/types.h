// The types of one inference, each stored once, with their sizes as expressions.
//
// libonnx sees an expression as a `dim_param` that holds its text, and passes it along like any
// name. Every unknown size gets an expression of its own, so that it can cancel later.
#pragma once

#include "core/analysis/symbolic/operation.h"

#include <unordered_map>

namespace smith {

struct InferredType
{
    onnx::TypeProto proto;
    std::optional<Shape> shape;           // of a tensor of known rank
    onnx::TypeProto shown;                // with unknown sizes blank
    std::vector<std::string> expressions; // the sizes in `shown` that are not the model's names
    std::string text;

    /// 0 if it is no tensor.
    int elementType() const { return proto.tensor_type().elem_type(); }
};

class TypeTable
{
public:
    /// For what libonnx inferred. `shape`, if given, fills in a tensor's unknown sizes.
    /// Null if the type says nothing.
    const InferredType *inferred(onnx::TypeProto type, const Shape *shape = nullptr);
    /// For what the file declares: its names are the model's own.
    const InferredType *declared(onnx::TypeProto type);
    const InferredType *ofTensor(int elementType, const Shape *shape);

private:
    void setSize(onnx::TensorShapeProto::Dimension &dimension, const Expr &size);
    Expr sizeOf(const onnx::TensorShapeProto::Dimension &dimension) const;

    std::unordered_map<std::string, Expr> m_sizes;
    std::unordered_map<std::string, InferredType> m_types; // by their bytes
};

/// `[2,batch,?]`, for messages.
std::string shapeText(const Shape &shape);
std::string sizeText(const Expr &size);

} // namespace smith
