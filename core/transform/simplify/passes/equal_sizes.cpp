// Exporters ask each tensor anew for the batch size and the length. Inference knows which of
// these lists are the same, however they were computed.
#include "core/transform/simplify/earlier_values.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

using SizesKey = std::vector<std::pair<std::optional<std::int64_t>, std::uint32_t>>;

class SizeMerger
{
public:
    explicit SizeMerger(Rewriter &rewriter)
        : m_rewriter(rewriter), m_graph(rewriter.graph()), m_lists(m_graph), m_shapes(m_graph)
    {}

    bool visit(NodeId node)
    {
        const ValueId output = m_graph.output(node);
        const auto elements = m_rewriter.isPlain(node) && m_graph.outputs(node).size() == 1 &&
                                      !m_graph.node(node).hasSubgraphs()
                                  ? m_rewriter.elements(output)
                                  : std::nullopt;
        const auto rank = elements ? m_rewriter.rank(output) : std::nullopt;
        if (!elements || !rank || *rank > 1 || m_rewriter.stored(output))
            return false;
        SizesKey key{{m_rewriter.elementType(output), *rank}};
        for (const KnownSize &element : *elements)
            key.emplace_back(element.number, element.symbol);
        if (const ValueId same = m_lists.findOrAdd(output, std::move(key)))
            return m_rewriter.replace(output, same);
        if (gatherFromShape(node, *elements, *rank))
            return true;
        if (m_rewriter.is(node, "Shape")) {
            for (const KnownSize &element : *elements) {
                if (!element.number)
                    m_shapes.findOrAdd(output, element.symbol);
            }
        }
        return false;
    }

private:
    // Makes the elements by one Gather from the first shape that has these sizes, if that saves a
    // node.
    bool gatherFromShape(NodeId node, const KnownSizes &elements, std::size_t rank)
    {
        const auto open =
            std::ranges::find_if(elements, [](const KnownSize &size) { return !size.number; });
        const ValueId shape =
            open != elements.end() ? m_shapes.find(m_graph.graphOf(node), open->symbol) : ValueId();
        if (!shape || m_rewriter.elementType(m_graph.output(node)) != onnx::TensorProto::INT64 ||
            m_rewriter.is(node, "Shape"))
            return false;
        const auto wouldGo = [&](std::size_t slot) {
            const ValueId input = m_graph.input(node, slot);
            return input != shape && m_rewriter.ownProducer(node, slot) &&
                   !m_rewriter.stored(input);
        };
        if (std::ranges::none_of(std::views::iota(0UZ, m_graph.node(node).inputCount()), wouldGo))
            return false;
        const KnownSizes sizes = m_rewriter.elements(shape).value_or(KnownSizes());
        Numbers indices;
        for (const KnownSize &element : elements)
            indices.push_back(std::ranges::find(sizes, element) - sizes.begin());
        if (std::ranges::contains(indices, std::ssize(sizes)))
            return false;
        m_rewriter.become(
            node, "Gather",
            {shape, m_rewriter.constant(node, "indices",
                                        integerValues(Dims(rank, std::ssize(indices)), indices))});
        return true;
    }

    Rewriter &m_rewriter;
    const GraphIndex &m_graph;
    EarlierValues<SizesKey> m_lists;
    EarlierValues<std::uint32_t> m_shapes; // by the symbols that they hold
};

} // namespace

Result<std::size_t> mergeSizes(Rewriter &rewriter)
{
    SizeMerger merger(rewriter);
    std::size_t count = 0;
    for (const NodeId node : rewriter.nodesInOrder())
        count += merger.visit(node) ? 1U : 0U;
    return count;
}

} // namespace smith
