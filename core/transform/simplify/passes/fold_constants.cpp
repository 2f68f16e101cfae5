// Stores what nodes compute from constants alone. Nodes that read one another are judged together:
// their results may take the bytes that they and their own inputs took, and little more.
#include "core/analysis/overview.h"
#include "core/model/tensor/constants.h"
#include "core/transform/simplify/compute_constants.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

using Cone = std::vector<NodeId>; // producers first

class FoldingPass
{
public:
    explicit FoldingPass(Rewriter &rewriter)
        : m_rewriter(rewriter), m_graph(rewriter.graph()), m_nodes(rewriter.nodesInOrder())
    {}

    Result<std::size_t> run()
    {
        // A failure names one node, and the others get another try.
        constexpr int mostRuns = 12;
        for (int attempt = 0; attempt < mostRuns; ++attempt) {
            const std::vector<Cone> cones = affordableCones();
            const Cone nodes(std::from_range, cones | std::views::join);
            if (nodes.empty())
                break;
            TRY_ASSIGN(const ComputedConstants computed,
                       computeConstants(m_graph, nodes, resultsOf(nodes), m_rewriter.progress()));
            if (computed.failure.empty())
                return std::ranges::fold_left(cones, 0UZ, [&](std::size_t count, const Cone &cone) {
                    return count + store(cone, computed);
                });
            for (const NodeId node : nodes) {
                if (!computed.failedNode || isLike(node, computed.failedNode))
                    giveUp(node, computed.failure);
            }
        }
        return 0;
    }

private:
    void giveUp(NodeId node, const std::string &cause)
    {
        const Node &record = m_graph.node(node);
        m_rewriter.scope().uncomputable.try_emplace(
            record.id, formatted("{}: {}", nodeLabel(record, std::nullopt), cause));
    }

    // A kernel that one lacks, the other lacks too.
    bool isLike(NodeId a, NodeId b) const
    {
        const auto typeOf = [&](ValueId value) { return m_rewriter.elementType(value); };
        return m_graph.node(a).is(m_graph.node(b).key()) &&
               std::ranges::equal(m_graph.inputs(a), m_graph.inputs(b), {}, typeOf, typeOf) &&
               typeOf(m_graph.output(a)) == typeOf(m_graph.output(b));
    }

    // Inference knows no sizes within a function, but these nodes are given theirs.
    bool makesTooMuch(NodeId node) const
    {
        constexpr std::uint64_t mostBytes = std::uint64_t{1} << 30U;
        const Node &record = m_graph.node(node);
        const auto sizes = record.is("ConstantOfShape") || record.is("Expand") || record.is("Tile")
                               ? m_rewriter.integers(m_graph.inputs(node).back())
                               : std::nullopt;
        return (sizes && elementCount(*sizes).value_or(UINT64_MAX) > mostBytes / 8) ||
               m_rewriter.scope().tooLarge.contains(record.id) ||
               std::ranges::any_of(m_graph.outputs(node), [&](ValueId output) {
                   return m_rewriter.byteCount(output) > mostBytes;
               });
    }

    bool isChosen(NodeId node) const { return m_isChosen[node]; }

    bool canFold(NodeId node)
    {
        const Node &record = m_graph.node(node);
        const auto isReady = [&](ValueId input) {
            return !input || isChosen(m_graph.producer(input)) || m_rewriter.stored(input);
        };
        if (!m_rewriter.mayChange(node) || record.is("Constant") || m_leftOut.contains(node) ||
            !std::ranges::all_of(m_graph.inputs(node), isReady) || isQuantizing(record) ||
            !canComputeAlone(m_graph, node) || m_rewriter.scope().uncomputable.contains(record.id))
            return false;
        if (makesTooMuch(node))
            return false;
        for (const ValueId input : m_graph.inputs(node)) {
            const Ref<Tensor> tensor = m_rewriter.stored(input);
            if (const auto data = tensor ? dataOf(*tensor) : TensorData(); !data) {
                giveUp(node, data.error().message);
                return false;
            }
        }
        return true;
    }

    std::vector<Cone> connectedCones()
    {
        m_isChosen = {};
        IdMap<NodeId, NodeId> leaders;
        const auto leaderOf = [&](NodeId node) {
            while (leaders[node] != node)
                node = leaders[node] = leaders[leaders[node]];
            return node;
        };
        Cone chosen;
        for (const NodeId node : m_nodes) {
            if (!canFold(node))
                continue;
            chosen.push_back(node);
            m_isChosen[node] = true;
            leaders[node] = node;
            for (const ValueId input : m_graph.inputs(node)) {
                if (isChosen(m_graph.producer(input)))
                    leaders[leaderOf(m_graph.producer(input))] = node;
            }
        }
        std::map<NodeId, Cone> cones;
        for (const NodeId node : chosen)
            cones[leaderOf(node)].push_back(node);
        return {std::from_range, cones | std::views::values | std::views::as_rvalue};
    }

    std::vector<ValueId> resultsOf(const Cone &cone) const
    {
        std::vector<ValueId> results;
        for (const NodeId node : cone) {
            for (const ValueId output : m_graph.outputs(node)) {
                if (output && (m_graph.isDeclaredAs(output, Role::Output) ||
                               !std::ranges::all_of(m_graph.uses(output), [&](NodeSlot use) {
                                   return isChosen(use.node);
                               })))
                    results.push_back(output);
            }
        }
        return results;
    }

    // The stored tensors that would go with it.
    absl::flat_hash_set<ValueId> ownInputsOf(const Cone &cone) const
    {
        absl::flat_hash_map<ValueId, std::size_t> reads;
        for (const NodeId node : cone) {
            for (const ValueId input : m_graph.inputs(node))
                ++reads[input];
        }
        absl::flat_hash_set<ValueId> own;
        for (const auto &[input, count] : reads) {
            if (m_rewriter.stored(input) && m_graph.useCount(input, count + 1) == count)
                own.insert(input);
        }
        return own;
    }

    std::uint64_t bytesOf(const auto &values) const
    {
        return std::ranges::fold_left(values, std::uint64_t{0},
                                      [&](std::uint64_t sum, ValueId value) {
                                          return sum + m_rewriter.byteCount(value).value_or(0);
                                      });
    }

    std::uint64_t allowanceFor(NodeId node) const
    {
        constexpr std::uint64_t littleMore = 64;
        return bytesOfNode(m_graph.node(node)) + littleMore;
    }

    std::uint64_t budgetOf(const Cone &cone) const
    {
        return std::ranges::fold_left(
            cone, bytesOf(ownInputsOf(cone)),
            [&](std::uint64_t sum, NodeId node) { return sum + allowanceFor(node); });
    }

    // Leaves out the nodes at which the data grows, or else all. What follows them goes with them.
    void prune(const Cone &cone)
    {
        const auto own = ownInputsOf(cone);
        const std::size_t known = m_leftOut.size();
        for (const NodeId node : cone) {
            const ValueIds inputs = m_graph.inputs(node);
            const auto wouldGo = [&](ValueId input) {
                return own.contains(input) || isChosen(m_graph.producer(input));
            };
            const ValueIds freed =
                inputs | std::views::filter(wouldGo) | std::ranges::to<ValueIds>();
            if (bytesOf(m_graph.outputs(node)) > bytesOf(freed) + allowanceFor(node))
                m_leftOut.insert(node);
        }
        if (m_leftOut.size() == known)
            m_leftOut.insert(cone.begin(), cone.end());
    }

    // A graph's output would only become another node, and a sequence cannot be stored.
    bool dropUnstorable(const Cone &cone)
    {
        const std::size_t known = m_leftOut.size();
        for (const ValueId result : resultsOf(cone)) {
            const NodeId node = m_graph.producer(result);
            const bool isPointless =
                m_graph.isDeclaredAs(result, Role::Output) &&
                (cone.size() == 1 || m_graph.opset(m_graph.graphOf(node)) < 9 ||
                 m_graph.outputs(node).size() > 1);
            if (isPointless || m_rewriter.isNoTensor(result))
                m_leftOut.insert(node);
        }
        // What makes a sequence for such a node would be the next to go.
        for (const NodeId node : cone | std::views::reverse) {
            for (const ValueId input :
                 m_leftOut.contains(node) ? m_graph.inputs(node) : ValueIds()) {
                if (m_rewriter.isNoTensor(input))
                    m_leftOut.insert(m_graph.producer(input));
            }
        }
        return m_leftOut.size() != known;
    }

    std::uint64_t growthOf(const Cone &cone) const
    {
        const std::uint64_t budget = budgetOf(cone);
        return std::max(bytesOf(resultsOf(cone)), budget) - budget;
    }

    // The file may regain what simplifying has saved. Cones that are small beside the weights are
    // taken all or none, since a budget for some of them would be there again in a second run.
    void pruneWhatGrows(const std::vector<Cone> &cones)
    {
        std::multimap<std::uint64_t, const Cone *> growing;
        for (const Cone &cone : cones) {
            if (const std::uint64_t growth = dropUnstorable(cone) ? 0 : growthOf(cone); growth > 0)
                growing.emplace(growth, &cone);
        }
        if (growing.empty())
            return;
        const std::uint64_t weights = totalWeights(*m_rewriter.editor().snapshot()).bytes;
        const auto small =
            std::ranges::subrange(growing.begin(), growing.upper_bound(weights / 100));
        if (std::ranges::fold_left(small | std::views::keys, std::uint64_t{0}, std::plus()) <=
            weights / 25)
            growing.erase(small.begin(), small.end());
        std::uint64_t taken = 0;
        for (const NodeId node : m_nodes)
            taken += bytesOfNode(m_graph.node(node));
        for (const auto &[growth, cone] : growing) {
            if (taken += growth; taken > m_rewriter.scope().bytesForNodes)
                prune(*cone);
        }
    }

    std::vector<Cone> affordableCones()
    {
        while (true) {
            std::vector<Cone> cones = connectedCones();
            const std::size_t known = m_leftOut.size();
            pruneWhatGrows(cones);
            if (m_leftOut.size() == known) {
                std::erase_if(cones, [&](const Cone &cone) { return resultsOf(cone).empty(); });
                return cones;
            }
        }
    }

    // Sizes that inference did not know are judged now.
    std::size_t store(const Cone &cone, const ComputedConstants &computed)
    {
        absl::flat_hash_map<ValueId, Ref<Tensor>> tensors;
        std::uint64_t bytes = 0;
        for (const ValueId result : resultsOf(cone)) {
            const auto data = computed.tensors.find(result);
            const auto tensor = data != computed.tensors.end()
                                    ? withData(Tensor(), data->second, DataForm::Raw)
                                    : Failure(Error{});
            if (!tensor)
                return 0;
            tensors[result] = *tensor;
            bytes += rawSize((*tensor)->proto()).value_or((*tensor)->proto().ByteSizeLong());
        }
        const std::uint64_t growth = growthOf(cone);
        if (bytes > budgetOf(cone) + growth) {
            for (const ValueId result : resultsOf(cone))
                m_rewriter.scope().tooLarge.insert(m_graph.node(m_graph.producer(result)).id);
            return 0;
        }
        std::uint64_t &spare = m_rewriter.scope().bytesForNodes;
        spare -= std::min(spare, growth);
        for (const NodeId node : cone | std::views::reverse) {
            if (!m_rewriter.mayChange(node))
                continue;
            std::vector<Ref<Tensor>> outputs;
            for (const ValueId output : m_graph.outputs(node))
                outputs.push_back(tensors[output]);
            m_rewriter.store(node, outputs);
        }
        return cone.size();
    }

    Rewriter &m_rewriter;
    const GraphIndex &m_graph;
    const std::vector<NodeId> m_nodes;
    IdMap<NodeId, bool> m_isChosen;
    absl::flat_hash_set<NodeId> m_leftOut;
};

} // namespace

Result<std::size_t> foldConstants(Rewriter &rewriter)
{
    return FoldingPass(rewriter).run();
}

} // namespace smith
