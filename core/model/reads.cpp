#include "core/model/reads.h"

#include <queue>

namespace smith {

NameSet weightNames(const Graph &graph)
{
    NameSet names(graph.initializers.size());
    for (const Ref<Tensor> &weight : graph.initializers)
        names.insert(weight->name());
    for (const Ref<SparseTensor> &weight : graph.sparseInitializers)
        names.insert(weight->name());
    return names;
}

NameSet definedNames(const Graph &graph)
{
    NameSet names = weightNames(graph);
    for (const Ref<ValueInfo> &input : graph.inputs)
        names.insert(input->name());
    for (const Ref<Node> &node : graph.nodes)
        names.insert(node->proto().output().begin(), node->proto().output().end());
    names.erase("");
    return names;
}

Producers producersOf(const Graph &graph)
{
    Producers producers(graph.nodes.size());
    for (std::size_t position = 0; const Ref<Node> &node : graph.nodes) {
        for (const std::string &output : node->proto().output())
            producers.emplace(output, position);
        ++position;
    }
    producers.erase("");
    return producers;
}

void forEachRead(const Node &node, const std::function<void(std::string_view)> &visit)
{
    for (const std::string &input : node.proto().input()) {
        if (!input.empty())
            visit(input);
    }
    forEachCapture(node, visit);
}

void forEachCapture(const Graph &body, const std::function<void(std::string_view)> &visit)
{
    const std::function<void(std::string_view)> visitIfOuter =
        [&, own = definedNames(body)](std::string_view name) {
            if (!own.contains(name))
                visit(name);
        };
    for (const Ref<Node> &inner : body.nodes)
        forEachRead(*inner, visitIfOuter);
    for (const Ref<ValueInfo> &output : body.outputs)
        visitIfOuter(output->name());
    for (const auto &annotation : body.proto().quantization_annotation()) {
        for (const auto &entry : annotation.quant_parameter_tensor_names())
            visitIfOuter(entry.value());
    }
}

void forEachCapture(const Node &node, const std::function<void(std::string_view)> &visit)
{
    for (const Ref<Attribute> &attribute : node.attributes) {
        for (std::size_t index = 0; index < attribute->subgraphCount(); ++index)
            forEachCapture(*attribute->subgraph(index), visit);
    }
}

NameSet constantNames(const Graph &graph,
                      const std::function<bool(std::string_view)> &isOuterConstant)
{
    NameSet constants = weightNames(graph);
    constants.reserve(constants.size() + (graph.nodes.size() / 4));
    const NameSet own = isOuterConstant ? definedNames(graph) : NameSet();
    bool isConstant = false;
    const std::function<void(std::string_view)> note = [&](std::string_view name) {
        isConstant =
            isConstant && (constants.contains(name) ||
                           (isOuterConstant && !own.contains(name) && isOuterConstant(name)));
    };
    for (const Ref<Node> &node : graph.nodes) {
        // Without inputs, anything but a Constant may be a source of random numbers.
        isConstant =
            node->inputCount() > 0 ? !node->op().starts_with("Random") : node->is("Constant");
        forEachRead(*node, note);
        if (isConstant)
            constants.insert(node->proto().output().begin(), node->proto().output().end());
    }
    return constants;
}

std::vector<std::size_t> workingOrder(std::size_t nodeCount,
                                      std::span<const std::pair<std::size_t, std::size_t>> edges)
{
    std::vector<std::size_t> waitingFor(nodeCount, 0);
    std::vector<std::vector<std::size_t>> readers(nodeCount);
    for (const auto &[reader, producer] : edges) {
        ++waitingFor[reader];
        readers[producer].push_back(reader);
    }
    std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
    for (std::size_t position = 0; position < nodeCount; ++position) {
        if (waitingFor[position] == 0)
            ready.push(position);
    }
    std::vector<std::size_t> order;
    while (!ready.empty()) {
        order.push_back(ready.top());
        ready.pop();
        for (const std::size_t reader : readers[order.back()]) {
            if (--waitingFor[reader] == 0)
                ready.push(reader);
        }
    }
    return order;
}

std::vector<std::size_t> workingOrder(const Graph &graph)
{
    const Producers producers = producersOf(graph);
    std::vector<std::pair<std::size_t, std::size_t>> edges;
    std::size_t reader = 0;
    const std::function<void(std::string_view)> addEdge = [&](std::string_view name) {
        if (const auto producer = producers.find(name); producer != producers.end())
            edges.emplace_back(reader, producer->second);
    };
    for (const Ref<Node> &node : graph.nodes) {
        forEachRead(*node, addEdge);
        ++reader;
    }
    if (std::ranges::all_of(edges, [](const auto &edge) { return edge.first > edge.second; }))
        return std::views::iota(0UZ, reader) | std::ranges::to<std::vector>();
    return workingOrder(reader, edges);
}

} // namespace smith
