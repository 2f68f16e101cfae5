// Stores the small values whose elements inference has proven, such as a size that is fixed.
#include "core/transform/simplify/simplify_passes.h"

namespace smith {

bool foldSizes(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const Node &record = graph.node(node);
    const ValueId output = graph.output(node);
    if (record.proto().output_size() != 1 || record.is("Constant") || record.hasSubgraphs() ||
        graph.calledFunction(node))
        return false;
    const auto data = rewriter.provenData(output);
    if (!data || data->bytes->size() > std::max<std::uint64_t>(bytesOfNode(record), 128))
        return false;
    // A Constant node would only take its place, and before opset 9 holds only floats.
    const auto isComputed = [&](ValueId input) { return static_cast<bool>(graph.producer(input)); };
    if (graph.isDeclaredAs(output, Role::Output) &&
        (graph.opset(graph.graphOf(node)) < 9 ||
         std::ranges::none_of(graph.inputs(node), isComputed)))
        return false;
    const auto tensor = withData(Tensor(), *data, DataForm::Raw);
    if (tensor)
        rewriter.store(node, std::array{*tensor});
    return tensor.has_value();
}

} // namespace smith
