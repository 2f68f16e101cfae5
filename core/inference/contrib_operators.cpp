#include "core/inference/contrib_operators.h"

#include "core/inference/node_inference.h"
#include "core/inference/shape_rules.h"

namespace smith {
namespace {

std::optional<Shape> productShape(const Operation &operation, Shape a, Shape b)
{
    if (a.size() < 2 || b.size() < 2 || operation.integer("transBatchA", 0) != 0 ||
        operation.integer("transBatchB", 0) != 0)
        return std::nullopt;
    const Expr rows = a[a.size() - (operation.integer("transA", 0) != 0 ? 1 : 2)];
    const Expr columns = b[b.size() - (operation.integer("transB", 0) != 0 ? 2 : 1)];
    a.resize(a.size() - 2);
    b.resize(b.size() - 2);
    auto shape = broadcast(a, b);
    if (shape)
        shape->append_range(std::array{rows, columns});
    return shape;
}

std::optional<Shape> likeShape(const Operation &operation)
{
    const Shape *first = operation.input(0).shape;
    const Shape *second = operation.input(1).shape;
    if (first == nullptr || operation.integer("channels_last", 0) != 0)
        return std::nullopt;
    if (operation.op == "Identity")
        return *first;
    if (operation.op == "MatMul" || operation.op == "Gemm")
        return second != nullptr ? productShape(operation, *first, *second) : std::nullopt;
    if (operation.op != "GlobalAveragePool")
        return symbolicShape(operation, 0);
    Shape shape = *first;
    std::ranges::fill(shape | std::views::drop(2), Expr(1));
    return shape;
}

} // namespace

const InferredType *contribOutputType(const onnx::NodeProto &node,
                                      std::span<const ValueFacts> inputs, TypeTable &types)
{
    const OperatorDetails &details = factsOf(opKeyOf(node)).details;
    if (details.shapedLike == OpKey() || details.typedLikeInput >= inputs.size() ||
        inputs[details.typedLikeInput].type == nullptr)
        return nullptr;
    Operation operation = operationOf(node, inputs);
    operation.op = details.shapedLike;
    operation.inputs = {operation.input(0), operation.input(details.secondOperand)};
    const auto shape = likeShape(operation);
    return shape ? types.ofTensor(inputs[details.typedLikeInput].type->elementType(), &*shape)
                 : nullptr;
}

} // namespace smith
