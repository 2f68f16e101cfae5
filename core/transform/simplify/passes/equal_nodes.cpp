// Nodes with the same operator, attributes and inputs give the same.
#include "core/analysis/trials/standalone.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/constants.h"
#include "core/transform/simplify/earlier_values.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

bool mayBeMerged(const Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const Node &record = graph.node(node);
    return rewriter.mayChange(node) && graph.output(node) && factsOf(record.key()).isKnown() &&
           !record.is("Constant") && !record.hasSubgraphs() && !isQuantizing(record) &&
           !graph.calledFunction(node) && !graph.isRandom(node);
}

using NodeKey = std::pair<std::string, std::vector<std::uint64_t>>;

std::optional<NodeKey> keyOfNode(const Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const Node &record = graph.node(node);
    std::vector<std::string> attributes;
    for (const Ref<Attribute> &attribute : record.attributes) {
        const auto message = standaloneMessage(*attribute);
        if (!message)
            return std::nullopt;
        attributes.push_back(message->SerializeAsString());
    }
    std::ranges::sort(attributes);
    NodeKey key{formatted("{} {} ", record.key().domain, record.op()), {}};
    for (const ValueId output : graph.outputs(node))
        key.first += output ? '+' : '-';
    for (const std::string &attribute : attributes)
        key.first += formatted("{}:{}", attribute.size(), attribute);
    for (const ValueId input : graph.inputs(node)) {
        const std::uint64_t content = rewriter.contentKey(input);
        key.second.push_back(content != 0 ? content << 32U : input.number);
    }
    // Only two inputs are sorted. With more, the order decides the rounding, and for Min and Max
    // what a NaN does.
    if (factsOf(record.key()).has(Trait::Commutative) && key.second.size() == 2 &&
        !record.is("Min") && !record.is("Max"))
        std::ranges::sort(key.second);
    return key;
}

} // namespace

Result<std::size_t> mergeNodes(Rewriter &rewriter)
{
    const GraphIndex &graph = rewriter.graph();
    EarlierValues<NodeKey> earlier(graph);
    std::size_t count = 0;
    for (const NodeId node : rewriter.nodesInOrder()) {
        auto key = mayBeMerged(rewriter, node) ? keyOfNode(rewriter, node) : std::nullopt;
        const NodeId twin =
            key ? graph.producer(earlier.findOrAdd(graph.output(node), *std::move(key))) : NodeId();
        if (!twin)
            continue;
        bool hasMerged = false;
        for (const auto &[ours, theirs] : std::views::zip(graph.outputs(node), graph.outputs(twin)))
            hasMerged = (graph.isUsed(ours) && rewriter.replace(ours, theirs)) || hasMerged;
        count += hasMerged ? 1 : 0;
    }
    return count;
}

} // namespace smith
