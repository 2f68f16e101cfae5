#include "core/runtime/runnable_copy.h"

#include "core/base/text.h"
#include "core/io/weight_layout.h"
#include "core/model/paths.h"
#include "core/model/tensor/tensor_data.h"
#include "core/model/tensor_walk.h"

namespace smith {
namespace {

Result<Ref<Tensor>> withWholePath(const Tensor &tensor)
{
    // This also refuses data that is missing, too short or outside the model's folder.
    TRY_ASSIGN(const TensorData data, dataOf(tensor));
    if (data.strings || stampOf(tensor.dataFile->path) != tensor.dataFile->stamp)
        return withData(tensor, data, DataForm::Raw); // deleted, but perhaps still held
    return changedCopy(tensor, [&](Tensor &copy) {
        for (onnx::StringStringEntryProto &entry : *copy.mutableProto().mutable_external_data()) {
            if (entry.key() == "location")
                entry.set_value(pathToText(tensor.dataFile->path.relative_path()));
        }
    });
}

// Sending them along would take as long as the runtime takes to load them.
bool leaveWeightsInSource(Model &model)
{
    constexpr std::uint64_t fewestBytes = 1U << 16U;
    const auto source = std::make_shared<const DataFile>(std::string(sourceLocation));
    const auto left = [&](const Ref<Tensor> &weight) {
        const StoredData *data =
            weight->storedData.size() == 1 ? &weight->storedData.front() : nullptr;
        const bool isPlain =
            data != nullptr && data->fieldNumber == onnx::TensorProto::kRawDataFieldNumber &&
            weight->origin.file == model.source && rawSize(weight->proto()) == data->body.size;
        return isPlain && data->body.size >= fewestBytes ? asExternal(*weight, source, data->body)
                                                         : weight;
    };
    auto weights =
        model.graph->initializers | std::views::transform(left) | std::ranges::to<std::vector>();
    if (std::ranges::equal(weights, model.graph->initializers))
        return false;
    changeGraph(model, {},
                [&](Graph &graph) { graph.initializers = SharedList<Tensor>(std::move(weights)); });
    return true;
}

void tagNodes(Model &model, bool tagsAll)
{
    const auto isDue = [&](const Ref<Node> &node) { return tagsAll || node->name().empty(); };
    const auto tagged = [&](const Ref<Node> &node) {
        return !isDue(node) ? node : changedCopy(*node, [](Node &copy) {
            copy.mutableProto().set_name(formatted("{}{}", nodeTag, copy.id));
        });
    };
    for (const GraphPath &path : graphsInsideOut(model)) {
        if (std::ranges::any_of(graphAt(model, path).nodes, isDue))
            changeGraph(model, path, [&](Graph &graph) {
                graph.nodes = SharedList<Node>(graph.nodes | std::views::transform(tagged) |
                                               std::ranges::to<std::vector>());
            });
    }
}

} // namespace

Result<RunnableCopy> runnableCopy(const Ref<Model> &model, bool tagsAllNodes)
{
    Result<> outcome;
    bool hasDataFiles = false;
    auto copy = std::make_shared<Model>(*mapTensors(model, [&](const Ref<Tensor> &tensor) {
        hasDataFiles = hasDataFiles || tensor->isExternal();
        const auto moved = outcome && tensor->isExternal() ? withWholePath(*tensor) : tensor;
        if (!moved)
            outcome = failIn("the tensor " + inQuotes(tensor->name()), moved.error());
        return moved.value_or(tensor);
    }));
    TRY(std::move(outcome));
    tagNodes(*copy, tagsAllNodes);
    // The runtime takes either all external data from memory, or none.
    return RunnableCopy{copy, !hasDataFiles && leaveWeightsInSource(*copy)};
}

Result<> verifyFiles(const Model &model)
{
    std::set<Ref<DataFile>> files;
    forEachTensor(model, [&](const Tensor &tensor) {
        if (tensor.isExternal() && tensor.dataFile)
            files.insert(tensor.dataFile);
    });
    for (const Ref<DataFile> &file : files)
        TRY(file->open());
    return model.source->verifyUnchanged();
}

} // namespace smith
