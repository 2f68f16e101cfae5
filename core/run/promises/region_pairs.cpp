#include "core/run/promises/region_pairs.h"

#include "core/operators/operator_facts.h"

namespace smith {
namespace {

constexpr std::size_t mostNodesInRegion = 64;

bool isComputed(const GraphIndex &index, ValueId value)
{
    return index.producer(value) && !index.storedTensor(value);
}

// A region as it grows backwards in one snapshot.
class GrowingRegion
{
public:
    GrowingRegion(const GraphIndex &index, const Analysis &analysis, GraphId graph,
                  const GraphIndex &other, GraphId otherGraph)
        : m_index(index),
          m_analysis(analysis),
          m_graph(graph),
          m_other(other),
          m_otherGraph(otherGraph)
    {}

    /// With what it reads, back to values that both snapshots compute.
    bool add(NodeId node)
    {
        if (std::ranges::contains(m_nodes, node))
            return true;
        if (m_nodes.size() >= mostNodesInRegion || m_index.isRandom(node))
            return false;
        m_nodes.push_back(node);
        if (readsOnlyShape(node))
            return true;
        return std::ranges::all_of(m_index.reads(node), [&](ValueId read) {
            // Long arithmetic on sizes is tried in part.
            const bool isFarEnough = m_nodes.size() >= mostNodesInRegion / 2 && isKnown(read);
            return !isComputed(m_index, read) || isFarEnough ||
                   isComputed(m_other, m_other.find(m_otherGraph, m_index.name(read))) ||
                   add(m_index.producer(read));
        });
    }

    /// The computed values that it would be given at random. One whose elements are known, or are
    /// not read, agrees with the other region's inputs by itself.
    std::set<std::string_view> madeUpInputs() const
    {
        std::set<std::string_view> names;
        for (const NodeId node : m_nodes) {
            if (readsOnlyShape(node))
                continue;
            for (const ValueId read : m_index.reads(node)) {
                if (isComputed(m_index, read) && !isKnown(read) &&
                    !std::ranges::contains(m_nodes, m_index.producer(read)))
                    names.insert(m_index.name(read));
            }
        }
        return names;
    }

    NodeId producerOf(std::string_view name) const
    {
        return m_index.producer(m_index.find(m_graph, name));
    }

    Region finished(ValueIds outputs) const
    {
        Region region{.outputs = std::move(outputs)};
        for (const NodeId node : m_nodes)
            appendAfterProducers(node, region);
        return region;
    }

private:
    bool readsOnlyShape(NodeId node) const
    {
        return factsOf(m_index.node(node).key()).has(Trait::ReadsOnlyShape);
    }

    bool isKnown(ValueId value) const
    {
        const Inferred *inferred = m_analysis.inferred(m_index, value);
        return inferred != nullptr && !inferred->samples.empty() && inferred->samples.front().data;
    }

    void appendAfterProducers(NodeId node, Region &region) const
    {
        if (!std::ranges::contains(m_nodes, node) || std::ranges::contains(region.nodes, node))
            return;
        for (const ValueId read : m_index.reads(node))
            appendAfterProducers(m_index.producer(read), region);
        region.nodes.push_back(node);
    }

    const GraphIndex &m_index;
    const Analysis &m_analysis;
    GraphId m_graph;
    const GraphIndex &m_other;
    GraphId m_otherGraph;
    std::vector<NodeId> m_nodes;
};

// A rewrite may rest on how two of the inputs are related. So an input that only one side has is
// computed too, the latest first, until both start from the same.
bool growToSameInputs(const GraphPair &graphs, GrowingRegion &before, GrowingRegion &after)
{
    while (true) {
        const auto olds = before.madeUpInputs();
        std::vector<std::string_view> unmatched;
        std::ranges::set_symmetric_difference(olds, after.madeUpInputs(),
                                              std::back_inserter(unmatched));
        if (unmatched.empty())
            return true;
        const std::string_view latest = std::ranges::max(unmatched, {}, [&](std::string_view name) {
            const NodeId producer = before.producerOf(name);
            return std::pair(graphs.olds.pathOf(graphs.olds.graphOf(producer)).steps.size(),
                             graphs.olds.positionOf(producer));
        });
        GrowingRegion &side = olds.contains(latest) ? before : after;
        if (!side.add(side.producerOf(latest)))
            return false;
    }
}

} // namespace

bool isRewritten(const GraphPair &graphs, NodeId old, NodeId now)
{
    const Node &before = graphs.olds.node(old);
    const Node &after = graphs.news.node(now);
    // Subgraphs are compared by themselves.
    const bool isSame =
        &before == &after || (before.id == after.id && after.hasSubgraphs() &&
                              std::ranges::equal(before.proto().input(), after.proto().input()));
    return !isSame ||
           std::ranges::any_of(std::views::zip(graphs.olds.inputs(old), graphs.news.inputs(now)),
                               [&](const auto &inputs) {
                                   return isComputed(graphs.olds, std::get<0>(inputs)) &&
                                          !isComputed(graphs.news, std::get<1>(inputs));
                               });
}

std::optional<std::pair<Region, Region>> regionsFor(const GraphPair &graphs, NodeId old)
{
    GrowingRegion before(graphs.olds, graphs.oldAnalysis, graphs.oldGraph, graphs.news,
                         graphs.newGraph);
    GrowingRegion after(graphs.news, graphs.newAnalysis, graphs.newGraph, graphs.olds,
                        graphs.oldGraph);
    ValueIds oldOutputs;
    ValueIds newOutputs;
    for (const ValueId output : graphs.olds.outputs(old)) {
        const ValueId same =
            output ? graphs.news.find(graphs.newGraph, graphs.olds.name(output)) : ValueId();
        if (!graphs.news.producer(same))
            continue;
        oldOutputs.push_back(output);
        newOutputs.push_back(same);
        if (!after.add(graphs.news.producer(same)))
            return std::nullopt;
    }
    if (!before.add(old) || !growToSameInputs(graphs, before, after))
        return std::nullopt;
    return std::pair(before.finished(oldOutputs), after.finished(newOutputs));
}

} // namespace smith
