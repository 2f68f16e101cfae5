#include "core/analysis/checks.h"
#include "core/base/text.h"
#include "core/model/graph/topological_order.h"

namespace smith {
namespace {

class WiringCheck
{
public:
    WiringCheck(const GraphIndex &index, Problems &problems) : m_index(index), m_problems(problems)
    {}

    NodeOrders orders;

    void check(GraphId graph)
    {
        const Graph &record = m_index.graph(graph);
        checkListed(graph, record.inputs, Severity::Error, "inputs");
        checkListed(graph, record.initializers, Severity::Warning, "weights");
        checkListed(graph, record.sparseInitializers, Severity::Warning, "weights");
        const std::vector<NodeId> nodes = m_index.nodes(graph);
        for (const NodeId node : nodes) {
            checkDefinitions(node);
            checkReads(node);
            for (const GraphId inner : m_index.subgraphs(node))
                check(inner);
        }
        for (const Ref<ValueInfo> &output : m_index.declarations(graph, Role::Output))
            checkOutput(graph, output->name());
        checkOrder(graph, nodes);
        if (!m_index.pathOf(graph).isFunctionBody())
            checkNames(nodes);
    }

private:
    Problem &add(Severity severity, ProblemKind rule, NodeId node, std::string_view key,
                 std::string message)
    {
        return m_problems.emplace_back(severity, rule, Subject{node ? m_index.node(node).id : 0},
                                       std::string(key), std::move(message));
    }

    std::string shortLabel(NodeId id) const
    {
        const Node &node = m_index.node(id);
        return node.name().empty() ? "an unnamed " + printable(node.op()) : printable(node.name());
    }

    void checkListed(GraphId graph, const auto &list, Severity severity, std::string_view what)
    {
        NameSet seen;
        for (const auto &record : list) {
            if (!seen.insert(record->name()).second)
                add(severity, ProblemKind::DuplicateValue, m_index.ownerOf(graph), record->name(),
                    formatted("there are two {} named {}", what, inQuotes(record->name())));
        }
    }

    // A subgraph may reuse the name of an outer value that comes after the node that holds it.
    ValueId earlierOuterValue(GraphId graph, std::string_view name) const
    {
        for (NodeId owner = m_index.ownerOf(graph); owner;) {
            const ValueId value = m_index.find(m_index.graphOf(owner), name);
            const NodeId producer = m_index.producer(value);
            // ONNX Runtime turns each Constant into a weight, which comes before all nodes.
            if (!producer || m_index.node(producer).is("Constant"))
                return value;
            if (m_index.positionOf(producer) <
                m_index.positionOf(m_index.ancestorIn(m_index.graphOf(value), owner)))
                return value;
            owner = m_index.ownerOf(m_index.graphOf(value));
        }
        return {};
    }

    void checkDefinitions(NodeId node)
    {
        for (const ValueId output : m_index.outputs(node)) {
            const std::string_view name = m_index.name(output);
            const ValueId first = m_index.find(m_index.graphOf(node), name);
            const ValueId other =
                first != output ? first : earlierOuterValue(m_index.graphOf(node), name);
            if (other)
                add(Severity::Error, ProblemKind::DuplicateValue, node, name,
                    formatted("its output {} is already defined, by {}", inQuotes(name),
                              m_index.producer(other) ? shortLabel(m_index.producer(other))
                                                      : "an input or a weight"));
        }
    }

    void checkReads(NodeId node)
    {
        for (const ValueId input : m_index.inputs(node)) {
            const std::string_view name = m_index.name(input);
            if (input && m_index.kind(input) == ValueKind::Undefined &&
                m_undefined.insert(name).second)
                add(Severity::Error, ProblemKind::UndefinedValue, node, name,
                    formatted("it reads {}, which nothing defines", inQuotes(name)));
        }
    }

    void checkOutput(GraphId graph, const std::string &name)
    {
        const ValueId value = m_index.find(graph, name);
        if ((value && m_index.graphOf(value) == graph) || m_undefined.contains(name))
            return;
        add(Severity::Error, ProblemKind::UndefinedOutput, m_index.ownerOf(graph), name,
            earlierOuterValue(graph, name)
                ? formatted("a subgraph returns the outer value {} directly; it has to pass "
                            "through an Identity",
                            inQuotes(name))
                : formatted("nothing defines the output {}", inQuotes(name)));
    }

    // The node that makes the value, if it is in the same graph as `reader`.
    NodeId producerBeside(NodeId reader, ValueId value) const
    {
        return m_index.graphOf(value) == m_index.graphOf(reader) ? m_index.producer(value)
                                                                 : NodeId();
    }

    void checkOrder(GraphId graph, std::span<const NodeId> nodes)
    {
        const TopologicalOrder order = topologicalOrder(m_index, graph);
        if (order.isFileOrder)
            return;
        std::vector<std::size_t> &positions = orders[m_index.graph(graph).id];
        for (const NodeId node : order.nodes | std::views::take(order.acyclicCount))
            positions.push_back(m_index.positionOf(node));
        if (order.hasCycle())
            reportCycles(nodes, positions);
        else
            reportFirstEarlyRead(nodes);
    }

    void reportFirstEarlyRead(std::span<const NodeId> nodes)
    {
        for (const NodeId node : nodes) {
            for (const ValueId read : m_index.reads(node)) {
                const NodeId producer = producerBeside(node, read);
                if (!producer || m_index.positionOf(producer) < m_index.positionOf(node))
                    continue;
                add(Severity::Warning, ProblemKind::NodeOrder, node, {},
                    formatted(
                        "it reads {} before the node that makes it; ONNX wants nodes in order, "
                        "though ONNX Runtime sorts them",
                        inQuotes(m_index.name(read))))
                    .fix = Fix{"Sort the nodes", "sort_nodes {}"};
                return;
            }
        }
    }

    // Each node that could not be ordered has such a producer, so walking back must close a loop.
    void reportCycles(std::span<const NodeId> nodes, std::span<const std::size_t> ordered)
    {
        constexpr std::size_t unvisited = SIZE_MAX;
        const std::size_t count = nodes.size();
        std::vector<std::size_t> walkOf(count, unvisited);
        for (const std::size_t position : ordered)
            walkOf[position] = count;
        std::vector<std::size_t> producerOf(count);
        for (const NodeId node : nodes) {
            for (const ValueId read : m_index.reads(node)) {
                if (const NodeId producer = producerBeside(node, read);
                    producer && walkOf[m_index.positionOf(producer)] != count)
                    producerOf[m_index.positionOf(node)] = m_index.positionOf(producer);
            }
        }
        for (std::size_t start = 0; start < count; ++start) {
            std::size_t position = start;
            for (; walkOf[position] == unvisited; position = producerOf[position])
                walkOf[position] = start;
            if (walkOf[position] != start)
                continue;
            std::vector<std::string> labels;
            for (std::size_t next = producerOf[position]; next != position; next = producerOf[next])
                labels.push_back(shortLabel(nodes[next]));
            add(Severity::Error, ProblemKind::Cycle, nodes[position], {},
                "it depends on its own output" +
                    (labels.empty() ? "" : ", through " + elided(joined(labels, ", "), 300)));
        }
    }

    void checkNames(std::span<const NodeId> nodes)
    {
        absl::flat_hash_map<std::string_view, int> counts(nodes.size());
        for (const NodeId node : nodes) {
            // The runtime has made weights of the Constants before it looks at the names.
            if (const std::string &name = m_index.node(node).name();
                !name.empty() && !m_index.node(node).is("Constant") && ++counts[name] == 2)
                add(Severity::Error, ProblemKind::DuplicateNodeName, node, {},
                    "an earlier node has the same name, which ONNX Runtime rejects")
                    .fix = Fix{"Make the node names unique", "name_nodes {}"};
        }
    }

    const GraphIndex &m_index;
    Problems &m_problems;
    NameSet m_undefined;
};

} // namespace

NodeOrders checkWiring(const GraphIndex &index, Problems &problems)
{
    WiringCheck check(index, problems);
    check.check(index.mainGraph());
    for (std::size_t function = 0; function < index.model().functions.size(); ++function)
        check.check(index.bodyOf(function));
    return std::move(check.orders);
}

} // namespace smith
