#include "core/analysis/checks.h"
#include "core/base/text.h"
#include "core/model/paths.h"
#include "core/model/reads.h"

#include <absl/container/flat_hash_map.h>

#include <set>

namespace smith {
namespace {

constexpr std::size_t notANode = SIZE_MAX;

struct WiringScope
{
    WiringScope *outer = nullptr;
    const Graph &graph;
    absl::flat_hash_map<std::string_view, std::size_t> producers; // notANode for inputs and weights
    std::size_t current = 0;                                      // the node being looked at
    std::vector<std::pair<std::size_t, std::size_t>> edges;       // reader, producer; by reader
    std::optional<std::pair<std::size_t, std::string_view>> firstEarlyRead;
};

std::string shortLabel(const Node &node)
{
    return node.name().empty() ? "an unnamed " + printable(node.op()) : printable(node.name());
}

class WiringCheck
{
public:
    explicit WiringCheck(Problems &problems) : m_problems(problems) {}

    NodeOrders orders;

    void check(const Graph &graph, WiringScope *outer,
               const onnx::FunctionProto *function = nullptr)
    {
        WiringScope scope{outer, graph};
        scope.producers.reserve(graph.nodes.size() + graph.initializers.size());
        if (function != nullptr) {
            for (const std::string &name : function->input())
                scope.producers.emplace(name, notANode);
        }
        defineSources(scope);
        defineOutputs(scope);
        for (const Ref<Node> &node : graph.nodes) {
            for (const std::string &name : node->proto().input())
                read(scope, *node, name);
            for (const Ref<Attribute> &attribute : node->attributes) {
                for (std::size_t index = 0; index < attribute->subgraphCount(); ++index)
                    check(*attribute->subgraph(index), &scope);
            }
            ++scope.current;
        }
        for (const Ref<ValueInfo> &output : graph.outputs)
            checkOutput(scope, output->name());
        if (function != nullptr) {
            for (const std::string &name : function->output())
                checkOutput(scope, name);
        }
        checkOrder(scope);
        if (function == nullptr)
            checkNames(graph);
    }

private:
    void add(Severity severity, RecordId node, std::string kind, std::string message)
    {
        m_problems.push_back({severity, node, std::move(kind), std::move(message)});
    }

    static RecordId ownerOf(const WiringScope &scope)
    {
        return scope.outer != nullptr ? scope.outer->graph.nodes[scope.outer->current]->id : 0;
    }

    void defineSources(WiringScope &scope)
    {
        const auto defineAll = [&](const auto &list, Severity severity, std::string_view what) {
            std::set<std::string_view> seen;
            for (const auto &record : list) {
                scope.producers.emplace(record->name(), notANode);
                if (!seen.insert(record->name()).second)
                    add(severity, ownerOf(scope), "twice " + record->name(),
                        std::format("there are two {} named {}", what, inQuotes(record->name())));
            }
        };
        defineAll(scope.graph.inputs, Severity::Error, "inputs");
        defineAll(scope.graph.initializers, Severity::Warning, "weights");
        defineAll(scope.graph.sparseInitializers, Severity::Warning, "weights");
    }

    void defineOutputs(WiringScope &scope)
    {
        std::size_t position = 0;
        for (const Ref<Node> &node : scope.graph.nodes) {
            for (const std::string &name : node->proto().output()) {
                const WiringScope *other = &scope;
                if (name.empty() || scope.producers.emplace(name, position).second)
                    other = name.empty() ? nullptr : earlierOuterScope(scope, name);
                if (other == nullptr)
                    continue;
                const std::size_t producer = other->producers.at(name);
                add(Severity::Error, node->id, "twice " + name,
                    std::format("its output {} is already defined, by {}", inQuotes(name),
                                producer == notANode ? "an input or a weight"
                                                     : shortLabel(*other->graph.nodes[producer])));
            }
            ++position;
        }
    }

    static const WiringScope *earlierOuterScope(const WiringScope &scope, std::string_view name)
    {
        for (const WiringScope *outer = scope.outer; outer != nullptr; outer = outer->outer) {
            const auto found = outer->producers.find(name);
            if (found != outer->producers.end() &&
                (found->second == notANode || found->second < outer->current))
                return outer;
        }
        return nullptr;
    }

    // What a subgraph captures is read by the node that holds it.
    void read(WiringScope &innermost, const Node &node, const std::string &name)
    {
        for (WiringScope *scope = &innermost; scope != nullptr && !name.empty();
             scope = scope->outer) {
            const auto found = scope->producers.find(name);
            if (found == scope->producers.end())
                continue;
            if (found->second != notANode) {
                scope->edges.emplace_back(scope->current, found->second);
                if (found->second >= scope->current && !scope->firstEarlyRead)
                    scope->firstEarlyRead = {scope->current, name};
            }
            return;
        }
        if (!name.empty() && m_undefined.insert(name).second)
            add(Severity::Error, node.id, "undefined " + name,
                std::format("it reads {}, which nothing defines", inQuotes(name)));
    }

    void checkOutput(const WiringScope &scope, const std::string &name)
    {
        if (scope.producers.contains(name) || m_undefined.contains(name))
            return;
        add(Severity::Error, ownerOf(scope), "output " + name,
            earlierOuterScope(scope, name) != nullptr
                ? std::format("a subgraph returns the outer value {} directly; it has to pass "
                              "through an Identity",
                              inQuotes(name))
                : std::format("nothing defines the output {}", inQuotes(name)));
    }

    void checkOrder(const WiringScope &scope)
    {
        if (!scope.firstEarlyRead)
            return;
        std::vector<std::size_t> order = workingOrder(scope.graph.nodes.size(), scope.edges);
        if (order.size() == scope.graph.nodes.size()) {
            const auto [position, name] = *scope.firstEarlyRead;
            add(Severity::Warning, scope.graph.nodes[position]->id, "order",
                std::format("it reads {} before the node that makes it; ONNX wants nodes in order, "
                            "though ONNX Runtime sorts them",
                            inQuotes(name)));
        } else {
            reportCycles(scope, order);
        }
        orders[scope.graph.id] = std::move(order);
    }

    // Each node that could not be ordered has such a producer, so walking back must close a loop.
    void reportCycles(const WiringScope &scope, std::span<const std::size_t> ordered)
    {
        const std::size_t count = scope.graph.nodes.size();
        std::vector<std::size_t> walkOf(count, notANode);
        for (const std::size_t position : ordered)
            walkOf[position] = count;
        std::vector<std::size_t> producerOf(count, notANode);
        for (const auto &[reader, producer] : scope.edges) {
            if (walkOf[producer] != count)
                producerOf[reader] = producer;
        }
        for (std::size_t start = 0; start < count; ++start) {
            std::size_t position = start;
            for (; walkOf[position] == notANode; position = producerOf[position])
                walkOf[position] = start;
            if (walkOf[position] != start)
                continue;
            std::vector<std::string> labels;
            for (std::size_t next = producerOf[position]; next != position; next = producerOf[next])
                labels.push_back(shortLabel(*scope.graph.nodes[next]));
            add(Severity::Error, scope.graph.nodes[position]->id, "cycle",
                "it depends on its own output" +
                    (labels.empty() ? "" : ", through " + elided(joined(labels, ", "), 300)));
        }
    }

    void checkNames(const Graph &graph)
    {
        absl::flat_hash_map<std::string_view, int> counts(graph.nodes.size());
        for (const Ref<Node> &node : graph.nodes) {
            if (!node->name().empty() && ++counts[node->name()] == 2)
                add(Severity::Error, node->id, "name",
                    "an earlier node has the same name, which ONNX Runtime rejects");
        }
    }

    Problems &m_problems;
    std::set<std::string_view> m_undefined;
};

} // namespace

NodeOrders checkWiring(const Model &model, Problems &problems)
{
    WiringCheck check(problems);
    check.check(*model.graph, nullptr);
    for (const Ref<Function> &function : model.functions)
        check.check(function->body, nullptr, &function->proto());
    return std::move(check.orders);
}

} // namespace smith
