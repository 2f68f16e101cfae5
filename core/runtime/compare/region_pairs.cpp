#include "core/runtime/compare/region_pairs.h"

#include "core/model/operators/operator_facts.h"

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

    /// Adds the node with what it reads, back to values that both snapshots compute.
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

    /// The values that it would be given at random. One whose elements are known, or are
    /// not read, agrees with the other region's inputs by itself.
    std::set<std::string_view> madeUpInputs() const
    {
        std::set<std::string_view> names;
        for (const NodeId node : m_nodes) {
            if (readsOnlyShape(node))
                continue;
            for (const ValueId read : m_index.reads(node)) {
                if (!m_index.storedTensor(read) && !isKnown(read) &&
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

    void growByOneLevel()
    {
        for (const std::string_view name : madeUpInputs()) {
            const std::size_t size = m_nodes.size();
            // The other side needs room to catch up.
            if (producerOf(name) &&
                (!add(producerOf(name)) || m_nodes.size() > mostNodesInRegion * 3 / 4))
                m_nodes.resize(size);
        }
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

// A rewrite may rest on how two of the inputs are related. So inputs are computed too, the latest
// first, until both sides start from the same. Those that both have are left, unless `growsAll`.
bool growToSameInputs(const GraphPair &graphs, GrowingRegion &before, GrowingRegion &after,
                      bool growsAll)
{
    while (true) {
        const auto olds = before.madeUpInputs();
        const auto news = after.madeUpInputs();
        if (olds == news)
            return true;
        std::vector<std::string_view> candidates;
        if (growsAll)
            std::ranges::set_union(olds, news, std::back_inserter(candidates));
        else
            std::ranges::set_symmetric_difference(olds, news, std::back_inserter(candidates));
        std::erase_if(candidates, [&](std::string_view name) {
            return !(olds.contains(name) ? before : after).producerOf(name);
        });
        if (candidates.empty())
            return growsAll;
        const std::string_view latest =
            std::ranges::max(candidates, {}, [&](std::string_view name) {
                const NodeId producer = before.producerOf(name);
                return producer
                           ? std::pair(
                                 graphs.olds.pathOf(graphs.olds.graphOf(producer)).steps.size(),
                                 graphs.olds.positionOf(producer))
                           : std::pair(SIZE_MAX, SIZE_MAX);
            });
        if ((olds.contains(latest) && !before.add(before.producerOf(latest))) ||
            (news.contains(latest) && !after.add(after.producerOf(latest))))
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

std::optional<std::pair<Region, Region>> regionsFor(const GraphPair &graphs, NodeId old,
                                                    int extraLevels)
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
    if (!before.add(old))
        return std::nullopt;
    for (int level = 0; level < extraLevels; ++level) {
        before.growByOneLevel();
        after.growByOneLevel();
    }
    for (const bool growsAll : {false, true}) {
        GrowingRegion grownBefore = before;
        GrowingRegion grownAfter = after;
        if (growToSameInputs(graphs, grownBefore, grownAfter, growsAll))
            return std::pair(grownBefore.finished(oldOutputs), grownAfter.finished(newOutputs));
    }
    return std::nullopt;
}

} // namespace smith
