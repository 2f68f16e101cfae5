// MatMul and Add are a Gemm, for matrices, or where Reshapes around them can make matrices.
#include "core/model/tensor/constants.h"
#include "core/transform/simplify/reshape_target.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

bool hasGemm(int elementType)
{
    return elementType == onnx::TensorProto::FLOAT || elementType == onnx::TensorProto::DOUBLE ||
           elementType == onnx::TensorProto::FLOAT16;
}

// Runtimes find a quantised MatMul by the nodes around it.
bool readsQuantized(const GraphIndex &graph, NodeId product)
{
    return std::ranges::any_of(graph.inputs(product), [&](ValueId input) {
        return graph.producer(input) && isDequantization(graph.node(graph.producer(input)));
    });
}

// The one reader of the sum, if it reshapes in a way that would work from a matrix too.
std::optional<std::pair<NodeId, Numbers>> reshapeAfter(const Rewriter &rewriter, ValueId sum)
{
    const GraphIndex &graph = rewriter.graph();
    if (rewriter.isPinned(sum) || graph.useCount(sum, 2) != 1)
        return std::nullopt;
    const NodeSlot use = graph.uses(sum).front();
    const auto sizes = use.slot == 0 && onlyReshapes(rewriter, use.node)
                           ? rewriter.sizes(graph.output(use.node))
                           : std::nullopt;
    const auto target = sizes ? reshapeTarget(std::nullopt, *sizes) : std::nullopt;
    return target ? std::optional(std::pair(use.node, *target)) : std::nullopt;
}

bool gemmBetweenReshapes(Rewriter &rewriter, NodeId product, NodeId add, ValueId bias,
                         const KnownSizes &weight)
{
    const GraphIndex &graph = rewriter.graph();
    const NodeId before = rewriter.ownProducer(product);
    const auto after = reshapeAfter(rewriter, graph.output(add));
    const auto inner = weight.front().number;
    if (!onlyReshapes(rewriter, before) || !after || !inner || inner == 0 ||
        rewriter.rank(bias) != 1)
        return false;
    rewriter.become(before, "Reshape",
                    {graph.input(before, 0), rewriter.constantList(before, "shape", {-1, *inner})});
    const ValueId rows = rewriter.renew(graph.output(before), "_rows");
    rewriter.become(product, "Gemm", {rows, graph.input(product, 1), bias});
    const ValueId result = rewriter.renew(graph.output(product), "_rows");
    rewriter.become(after->first, "Reshape",
                    {result, rewriter.constantList(after->first, "shape", after->second)});
    return true;
}

} // namespace

bool makeGemm(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    if (!rewriter.is(node, "Add") || !hasGemm(rewriter.elementType(graph.output(node))))
        return false;
    for (const std::size_t slot : {0UZ, 1UZ}) {
        const NodeId product = rewriter.ownProducer(node, slot);
        const ValueId bias = graph.input(node, 1 - slot);
        // Gemm's bias can neither raise the rank nor widen the product.
        if (!product || !rewriter.haveSameSizes(graph.output(product), graph.output(node)) ||
            readsQuantized(graph, product))
            continue;
        const bool lacksBias = rewriter.is(product, "Gemm") && !graph.input(product, 2);
        const auto weight = rewriter.sizes(graph.input(product, 1));
        if (!lacksBias && (!rewriter.is(product, "MatMul") || !weight || weight->size() != 2))
            continue;
        if (lacksBias || rewriter.rank(graph.input(product, 0)) == 2) {
            rewriter.become(product, "Gemm",
                            {graph.input(product, 0), graph.input(product, 1), bias},
                            graph.node(product).attributes);
            rewriter.setAttribute(product, "beta", std::nullopt);
            rewriter.absorb(product, node);
            return true;
        }
        if (weight && rewriter.rank(graph.input(product, 0)) > 2 &&
            gemmBetweenReshapes(rewriter, product, node, bias, *weight))
            return true;
    }
    return false;
}

} // namespace smith
