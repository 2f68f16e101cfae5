#include "worker/contrib_operators.h"

#include "worker/node_inference.h"
#include "worker/shape_rules.h"

namespace smith {
namespace {

// An operator whose output has the shape of a standard one's.
struct Likeness
{
    std::string_view standard;
    std::size_t second = SIZE_MAX; // the slot of the standard operator's second input
    std::size_t typeFrom = 0;      // the slot that has the output's element type
};

const Likeness *likenessOf(const onnx::NodeProto &node)
{
    static const std::unordered_map<std::string_view, Likeness> table{
        {"BiasGelu", {"Identity"}},
        {"DequantizeLinear", {"Identity", SIZE_MAX, 1}},
        {"DynamicQuantizeMatMul", {"MatMul", 1}},
        {"FastGelu", {"Identity"}},
        {"FusedConv", {"Conv", 1}},
        {"FusedGemm", {"Gemm", 1}},
        {"FusedMatMul", {"MatMul", 1}},
        {"Gelu", {"Identity"}},
        {"MatMulIntegerToFloat", {"MatMul", 1, 2}},
        {"QGemm", {"Gemm", 3, 8}},
        {"QLinearAdd", {"Add", 3}},
        {"QLinearAveragePool", {"AveragePool"}},
        {"QLinearGlobalAveragePool", {"GlobalAveragePool"}},
        {"QLinearLeakyRelu", {"Identity"}},
        {"QLinearMul", {"Add", 3}},
        {"QLinearSigmoid", {"Identity"}},
        {"QLinearSoftmax", {"Identity"}},
        {"QuantizeLinear", {"Identity", SIZE_MAX, 2}},
        {"QuickGelu", {"Identity"}},
        {"SkipLayerNormalization", {"Identity"}},
        {"SkipSimplifiedLayerNormalization", {"Identity"}},
    };
    const auto found = node.domain() == "com.microsoft" ? table.find(node.op_type()) : table.end();
    return found == table.end() ? nullptr : &found->second;
}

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

const InferredType *contribOutputType(const onnx::NodeProto &node, std::span<const Known> inputs,
                                      TypeTable &types)
{
    const Likeness *likeness = likenessOf(node);
    if (likeness == nullptr || likeness->typeFrom >= inputs.size() ||
        inputs[likeness->typeFrom].type == nullptr)
        return nullptr;
    Operation operation = operationOf(node, inputs);
    operation.op = likeness->standard;
    operation.inputs = {operation.input(0), operation.input(likeness->second)};
    const auto shape = likeShape(operation);
    return shape ? types.ofTensor(inputs[likeness->typeFrom].type->elementType(), &*shape)
                 : nullptr;
}

} // namespace smith
