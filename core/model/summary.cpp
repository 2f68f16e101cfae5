#include "core/model/summary.h"

#include "core/base/text.h"
#include "core/model/paths.h"

#include <unordered_set>

namespace smith {

std::size_t countNodes(const Model &model)
{
    std::size_t count = 0;
    forEachGraph(model, [&](const GraphPath &path, const Graph &graph) {
        count += path.function ? 0 : graph.nodes.size();
    });
    return count;
}

std::vector<Ref<ValueInfo>> realInputs(const Graph &graph)
{
    std::unordered_set<std::string_view> weights;
    for (const Ref<Tensor> &tensor : graph.initializers)
        weights.insert(tensor->name());
    for (const Ref<SparseTensor> &tensor : graph.sparseInitializers)
        weights.insert(tensor->name());
    std::vector<Ref<ValueInfo>> inputs;
    for (const Ref<ValueInfo> &input : graph.inputs) {
        if (!weights.contains(input->name()))
            inputs.push_back(input);
    }
    return inputs;
}

std::vector<Ref<ValueInfo>> weightInputs(const Graph &graph)
{
    const std::vector<Ref<ValueInfo>> real = realInputs(graph);
    std::vector<Ref<ValueInfo>> others;
    for (auto next = real.begin(); const Ref<ValueInfo> &input : graph.inputs) {
        if (next != real.end() && *next == input)
            ++next;
        else
            others.push_back(input);
    }
    return others;
}

std::string listNames(std::span<const Ref<ValueInfo>> infos, std::size_t limit)
{
    return elided(
        joined(infos, ", ", [](const Ref<ValueInfo> &info) { return printable(info->name()); }),
        limit);
}

std::string describeProducer(const Model &model)
{
    return printable(
        trimmed(model.proto().producer_name() + " " + model.proto().producer_version()));
}

std::vector<std::pair<std::string, std::string>> modelFacts(const Model &model)
{
    const onnx::ModelProto &proto = model.proto();
    const auto opsetText = [](const onnx::OperatorSetIdProto &opset) {
        return formatted("{} {}", opset.domain().empty() ? "ai.onnx" : printable(opset.domain()),
                         opset.version());
    };
    std::vector<std::pair<std::string, std::string>> facts{
        {"Graph", printable(model.graph->proto().name())},
        {"Producer", describeProducer(model)},
        {"Domain", printable(proto.domain())},
        {"Model version", proto.model_version() == 0 ? "" : std::to_string(proto.model_version())},
        {"IR version", std::to_string(proto.ir_version())},
        {"Opsets", joined(proto.opset_import(), ", ", opsetText)},
        {"Nodes", grouped(countNodes(model))},
        {"Functions", model.functions.empty() ? "" : grouped(model.functions.size())},
    };
    std::erase_if(facts, [](const auto &fact) { return fact.second.empty(); });
    return facts;
}

} // namespace smith
