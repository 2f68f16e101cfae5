// Converters from channels-last frameworks put a Transpose on each side of every Conv. Nodes that
// work in any layout can lie between two of them, which then cancel.
#include "core/model/operators/operator_facts.h"
#include "core/transform/simplify/simplify_passes.h"
#include "core/transform/simplify/slice_ranges.h"

namespace smith {
namespace {

Numbers inverseOf(const Numbers &order)
{
    Numbers inverse(order.size());
    for (const auto &[position, axis] : order | std::views::enumerate)
        inverse[static_cast<std::size_t>(axis)] = position;
    return inverse;
}

// Connected nodes that all work in the layout that one permutation has given.
class LayoutRegion
{
public:
    LayoutRegion(Rewriter &rewriter, Numbers order, GraphId graph)
        : m_rewriter(rewriter),
          m_graph(rewriter.graph()),
          m_order(std::move(order)),
          m_inverse(inverseOf(m_order)),
          m_scope(graph)
    {}

    const std::vector<NodeId> &nodes() const { return m_nodes; }

    void growFrom(NodeId start)
    {
        offer(start);
        for (std::size_t next = 0; next < m_nodes.size();) { // it grows
            const NodeId node = m_nodes[next++];
            for (const ValueId input : dataInputsOf(node)) {
                if (!isLayoutFree(input))
                    offer(m_graph.producer(input));
            }
            for (const NodeSlot use : m_graph.uses(m_graph.output(node)))
                offer(use.node, use.slot);
        }
    }

    /// False, with nothing done, unless more Transposes go than come.
    bool takeFormerLayout()
    {
        std::set<ValueId> inputs;
        std::vector<NodeId> exits;
        std::ptrdiff_t gain = 0;
        for (const NodeId node : m_nodes) {
            for (const ValueId input : dataInputsOf(node)) {
                if (!isLayoutFree(input) && !m_members.contains(m_graph.producer(input)))
                    inputs.insert(input);
            }
            bool leaves = m_graph.isDeclaredAs(m_graph.output(node), Role::Output);
            for (const NodeSlot use : m_graph.uses(m_graph.output(node))) {
                if (hasOrder(use.node, m_inverse))
                    exits.push_back(use.node);
                else
                    leaves = leaves || !isInner(use);
            }
            gain -= leaves ? 1 : 0;
        }
        for (const ValueId input : inputs) {
            // What is made of the region's own results would go round with it.
            const NodeId producer = m_graph.producer(input);
            if (std::ranges::contains(exits, producer) ||
                (!m_rewriter.stored(input) && m_rewriter.rank(input) != m_order.size()))
                return false;
            gain += gainAt(input);
        }
        gain += std::ranges::count_if(exits, [&](NodeId exit) {
            return !m_rewriter.isPinned(m_graph.output(exit)) ||
                   m_graph.useCount(m_graph.input(exit, 0), 2) == 1;
        });
        if (gain <= 0)
            return false;
        change(inputs);
        // A Transpose whose result nothing reads any more has gone already.
        std::erase_if(exits, [&](NodeId exit) { return !m_rewriter.mayChange(exit); });
        for (const NodeId exit : exits)
            m_rewriter.become(exit, "Identity",
                              {m_graph.input(m_graph.producer(m_graph.input(exit, 0)), 0)});
        return true;
    }

private:
    bool hasOrder(NodeId node, const Numbers &order) const
    {
        return m_rewriter.is(node, "Transpose") && m_rewriter.permutation(node) == order;
    }
    bool isLayoutFree(ValueId value) const
    {
        const auto sizes = m_rewriter.sizes(value);
        return sizes && sizes->size() < m_order.size() &&
               std::ranges::count(*sizes, KnownSize{1}) == std::ssize(*sizes);
    }
    bool takesAllAsData(NodeId node) const
    {
        const OpKey op = m_graph.node(node).key();
        return factsOf(op).has(Trait::Broadcasts) || op == "Concat" || op == "PRelu";
    }
    ValueIds dataInputsOf(NodeId node) const
    {
        return takesAllAsData(node) ? m_graph.inputs(node) : ValueIds{m_graph.input(node, 0)};
    }
    bool isInner(NodeSlot use) const
    {
        return m_members.contains(use.node) && (use.slot == 0 || takesAllAsData(use.node));
    }

    bool worksInAnyLayout(NodeId node) const
    {
        const OpKey op = m_graph.node(node).key();
        const OperatorFacts &facts = factsOf(op);
        if (op == "Pad")
            return !m_graph.input(node, 3) &&
                   m_rewriter.list(node, "pads", 1).value_or(Numbers()).size() ==
                       2 * m_order.size();
        if (factsOf(op).has(Trait::Reduces) && !factsOf(op).has(Trait::Picks))
            return m_rewriter.integer(node, "keepdims", 1) == 1 &&
                   !m_rewriter.list(node, "axes", 1).value_or(Numbers()).empty();
        if (op == "Slice")
            return sliceRanges(m_rewriter, node).has_value();
        if (op == "Softmax" || op == "LogSoftmax")
            return m_graph.opset(m_scope) >= 13;
        return op == "Concat" || (facts.has(Trait::Elementwise) && !facts.has(Trait::Random));
    }

    void offer(NodeId node, std::size_t slot = 0)
    {
        if (m_rewriter.isPlain(node) && !m_members.contains(node) &&
            m_graph.graphOf(node) == m_scope && m_graph.outputs(node).size() == 1 &&
            (slot == 0 || takesAllAsData(node)) &&
            m_rewriter.rank(m_graph.output(node)) == m_order.size() && worksInAnyLayout(node) &&
            (!m_rewriter.scope().selection || !m_rewriter.isPinned(m_graph.output(node)))) {
            m_members.insert(node);
            m_nodes.push_back(node);
        }
    }

    // A small constant is folded afterwards; a large one that is shared could not be.
    int gainAt(ValueId input) const
    {
        if (const Ref<Tensor> tensor = m_rewriter.stored(input)) {
            const bool isFolded =
                m_rewriter.scope().foldsConstants && dataOf(*tensor) &&
                (m_rewriter.byteCount(input) <= 256 || m_graph.useCount(input, 2) == 1);
            return isFolded ? 0 : -2;
        }
        if (!hasOrder(m_graph.producer(input), m_order))
            return -1;
        return !m_rewriter.isPinned(input) &&
                       std::ranges::all_of(m_graph.uses(input),
                                           [&](NodeSlot use) { return isInner(use); })
                   ? 1
                   : 0;
    }

    ValueId inFormerLayout(ValueId input, NodeId reader)
    {
        if (hasOrder(m_graph.producer(input), m_order))
            return m_graph.input(m_graph.producer(input), 0);
        const Place place = m_rewriter.editor().before(reader);
        if (KnownSizes sizes = m_rewriter.sizes(input).value_or(KnownSizes());
            m_rewriter.stored(input)) {
            sizes.insert(sizes.begin(), m_order.size() - sizes.size(), KnownSize{1});
            const Ref<Tensor> widened = changedCopy(*m_rewriter.stored(input), [&](Tensor &copy) {
                copy.mutableProto().clear_dims();
                for (const KnownSize &size : sizes)
                    copy.mutableProto().add_dims(size.number.value_or(1));
            });
            input = m_rewriter.editor().constant(place, std::string(m_graph.name(input)), widened);
        }
        return m_rewriter.create(place, reader, "Transpose", {input},
                                 {makeAttribute("perm", m_inverse)});
    }

    void moveAxes(NodeId node)
    {
        const auto former = [&](std::int64_t axis) {
            return m_order[normalAxis(axis, m_order.size()).value_or(0)];
        };
        const OpKey op = m_graph.node(node).key();
        if (op == "Pad") {
            const Numbers pads = m_rewriter.list(node, "pads", 1).value_or(Numbers());
            Numbers moved(pads.size());
            for (std::size_t index = 0; index < pads.size(); ++index)
                moved[static_cast<std::size_t>(m_order[index % m_order.size()]) +
                      (index - (index % m_order.size()))] = pads[index];
            m_rewriter.setList(node, "pads", 1, moved);
        } else if (const auto ranges = sliceRanges(m_rewriter, node)) {
            SliceRanges moved;
            for (const auto &[axis, range] : *ranges)
                moved[former(axis)] = range;
            setSliceRanges(m_rewriter, node, moved);
        } else if (factsOf(op).has(Trait::Reduces) && !factsOf(op).has(Trait::Picks)) {
            Numbers axes = m_rewriter.list(node, "axes", 1).value_or(Numbers());
            std::ranges::transform(axes, axes.begin(), former);
            m_rewriter.setList(node, "axes", 1, axes);
        } else if (!factsOf(op).has(Trait::Elementwise)) {
            m_rewriter.setAttribute(node, "axis", former(m_rewriter.integer(node, "axis", -1)));
        }
    }

    // Each output gets a new name. A Transpose gives the old one, for as long as something reads
    // it.
    void change(const std::set<ValueId> &inputs)
    {
        GraphEditor &editor = m_rewriter.editor();
        absl::flat_hash_map<ValueId, ValueId> former;
        std::vector<ValueId> olds;
        std::ranges::for_each(m_nodes, [this](NodeId node) { moveAxes(node); });
        for (const NodeId node : m_nodes) {
            const ValueId old = olds.emplace_back(m_graph.output(node));
            const std::string name(m_graph.name(old));
            editor.update(node, [&](Node &draft) {
                draft.mutableProto().set_output(0, editor.freshValueName(name + "_moved"));
            });
            former[old] = m_graph.output(node);
            const NodeId back = m_graph.producer(
                m_rewriter.create(editor.after(node), node, "Transpose", {former[old]},
                                  {makeAttribute("perm", m_order)}));
            editor.update(back, [&](Node &draft) { draft.mutableProto().set_output(0, name); });
            m_rewriter.revisit(back);
        }
        for (const NodeId node : m_nodes) {
            for (std::size_t slot = 0; const ValueId input : dataInputsOf(node)) {
                if (inputs.contains(input) && !former.contains(input))
                    former[input] = inFormerLayout(input, node);
                if (former.contains(input))
                    editor.setInput(node, slot, former.at(input));
                ++slot;
            }
        }
        olds.append_range(inputs);
        for (const ValueId old : olds)
            m_rewriter.release(old);
    }

    Rewriter &m_rewriter;
    const GraphIndex &m_graph;
    const Numbers m_order;
    const Numbers m_inverse;
    const GraphId m_scope;
    std::vector<NodeId> m_nodes;
    absl::flat_hash_set<NodeId> m_members;
};

} // namespace

Result<std::size_t> cancelTransposes(Rewriter &rewriter)
{
    const GraphIndex &graph = rewriter.graph();
    absl::flat_hash_set<std::pair<NodeId, Numbers>> tried;
    std::size_t count = 0;
    const auto tryFrom = [&](NodeId start, const Numbers &order) {
        if (!rewriter.isPlain(start) || tried.contains({start, order}))
            return;
        LayoutRegion region(rewriter, order, graph.graphOf(start));
        region.growFrom(start);
        for (const NodeId node : region.nodes())
            tried.emplace(node, order);
        count += region.takeFormerLayout() ? 1U : 0U;
    };
    for (const NodeId node : graph.allNodes()) {
        const auto order =
            rewriter.is(node, "Transpose") ? rewriter.permutation(node) : std::nullopt;
        if (!order)
            continue;
        for (const NodeSlot use : graph.uses(graph.output(node)))
            tryFrom(use.node, *order);
    }
    return count;
}

} // namespace smith
