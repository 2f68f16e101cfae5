#include "core/transform/simplify/compute_constants.h"

#include "core/model/operators/operator_facts.h"
#include "core/runtime/runtime.h"

namespace smith {
namespace {

// Values of different graphs may have the same name.
std::string uniqueName(ValueId value)
{
    return value ? formatted("v{}", value.number) : "";
}

Ref<Model> modelOf(const GraphIndex &index, std::span<const NodeId> nodes,
                   std::span<const ValueId> wanted)
{
    std::vector<Ref<Node>> copies;
    std::vector<Ref<Tensor>> weights;
    absl::flat_hash_set<ValueId> defined{ValueId()};
    for (const NodeId node : nodes) {
        copies.push_back(changedCopy(index.node(node), [&](Node &copy) {
            onnx::NodeProto &proto = copy.mutableProto();
            proto.clear_name();
            for (auto &&[name, input] :
                 std::views::zip(*proto.mutable_input(), index.inputs(node))) {
                name = uniqueName(input);
                if (defined.insert(input).second)
                    weights.push_back(changedCopy(*index.denseTensor(input), [&](Tensor &weight) {
                        weight.mutableProto().set_name(name);
                    }));
            }
            for (auto &&[name, output] :
                 std::views::zip(*proto.mutable_output(), index.outputs(node))) {
                name = uniqueName(output);
                defined.insert(output);
            }
        }));
    }
    auto graph = std::make_shared<Graph>();
    graph->id = index.model().graph->id;
    graph->mutableProto().set_name("constants");
    graph->nodes = SharedList<Node>(std::move(copies));
    graph->initializers = SharedList<Tensor>(std::move(weights));
    graph->outputs = SharedList<ValueInfo>(wanted | std::views::transform(uniqueName) |
                                           std::views::transform(untypedDeclaration) |
                                           std::ranges::to<std::vector>());

    auto model = std::make_shared<Model>();
    model->graph = graph;
    model->source = index.model().source;
    model->lastId = index.model().lastId;
    model->mutableProto().set_ir_version(onnx::IR_VERSION);
    *model->mutableProto().mutable_opset_import() = index.model().proto().opset_import();
    return model;
}

} // namespace

bool canComputeAlone(const GraphIndex &index, NodeId node)
{
    const Node &record = index.node(node);
    const std::string_view domain = record.key().domain;
    return factsOf(record.key()).isKnown() && !record.hasSubgraphs() &&
           !index.calledFunction(node) && !index.isRandom(node) &&
           index.opset(index.graphOf(node), domain) == index.opset(index.mainGraph(), domain);
}

Result<ComputedConstants> computeConstants(const GraphIndex &index, std::span<const NodeId> nodes,
                                           std::span<const ValueId> wanted,
                                           const Progress &progress)
{
    const auto outcome = runModel(
        modelOf(index, nodes, wanted), {},
        {.optimizes = false, .time = std::chrono::minutes(5), .mebibytes = 16384}, {progress.stop});
    TRY(progress.advance(0, 0));
    if (!outcome)
        return ComputedConstants{.failure = outcome.error().message};
    if (const auto &failure = outcome->failure) {
        const auto failed = std::ranges::find(nodes, failure->node,
                                              [&](NodeId node) { return index.node(node).id; });
        return ComputedConstants{{}, failure->message, failed != nodes.end() ? *failed : NodeId()};
    }
    ComputedConstants computed;
    for (const auto &[value, result] : std::views::zip(wanted, outcome->values)) {
        if (result.value.kind == RunValue::Kind::Tensor)
            computed.tensors.emplace(value, result.value.tensor);
    }
    return computed;
}

} // namespace smith
