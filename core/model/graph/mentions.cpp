#include "core/model/graph/mentions.h"

namespace smith {
namespace {

void renameEach(google::protobuf::RepeatedPtrField<std::string> &names, const Renaming &renamed)
{
    for (std::string &name : names)
        name = name.empty() ? name : renamed(name);
}

void renameSharding(Node &node, const Renaming &renamed)
{
    for (auto &configuration : *node.mutableProto().mutable_device_configurations()) {
        for (auto &sharding : *configuration.mutable_sharding_spec())
            sharding.set_tensor_name(renamed(sharding.tensor_name()));
    }
}

template <class T>
Ref<T> withRenamedValues(const T &named, const Renaming &renamed)
{
    return changedCopy(named, [&](T &copy) {
        if constexpr (std::is_same_v<T, SparseTensor>)
            copy.values = copy.values ? withRenamedValues(*copy.values, renamed) : nullptr;
        else
            copy.mutableProto().set_name(renamed(named.name()));
    });
}

} // namespace

void renameShardedValue(Node &node, std::string_view from, std::string_view to)
{
    if (node.proto().device_configurations().empty() || from.empty())
        return;
    renameSharding(node, [old = std::string(from), to](const std::string &name) {
        return name == old ? std::string(to) : name;
    });
}

void renameInGradient(Node &gradient, const Renaming &renamed)
{
    for (Ref<Attribute> &attribute : gradient.attributes) {
        const Ref<Attribute> changed = changedCopy(*attribute, [&](Attribute &copy) {
            renameEach(*copy.mutableProto().mutable_strings(), renamed);
            if (copy.proto().has_s())
                copy.mutableProto().set_s(renamed(copy.proto().s()));
        });
        if (changed->proto().SerializeAsString() != attribute->proto().SerializeAsString())
            attribute = changed;
    }
}

void updateAnnotations(onnx::GraphProto &graph, const NameSet &gone, const Renaming &renamed)
{
    erase_if(*graph.mutable_quantization_annotation(),
             [&](const onnx::TensorAnnotation &annotation) {
                 return gone.contains(annotation.tensor_name());
             });
    for (onnx::TensorAnnotation &annotation : *graph.mutable_quantization_annotation()) {
        annotation.set_tensor_name(renamed(annotation.tensor_name()));
        for (auto &entry : *annotation.mutable_quant_parameter_tensor_names())
            entry.set_value(renamed(entry.value()));
    }
}

Ref<Node> withRenamedValues(const Node &node, const Renaming &renamed)
{
    return changedCopy(node, [&](Node &copy) {
        renameEach(*copy.mutableProto().mutable_input(), renamed);
        renameEach(*copy.mutableProto().mutable_output(), renamed);
        renameSharding(copy, renamed);
        if (copy.is({trainingDomain, "Gradient"}))
            renameInGradient(copy, renamed);
        copy.replaceSubgraphs(
            [&](const Ref<Graph> &inner) { return withRenamedValues(*inner, renamed); });
    });
}

Ref<Graph> withRenamedValues(const Graph &graph, const Renaming &renamed)
{
    return changedCopy(graph, [&](Graph &copy) {
        updateAnnotations(copy.mutableProto(), {}, renamed);
        copy.childFields([&]<class T>(int, SharedList<T> &list) {
            std::vector<Ref<T>> records;
            for (const Ref<T> &record : list)
                records.push_back(withRenamedValues(*record, renamed));
            list = SharedList<T>(std::move(records));
        });
    });
}

Ref<TrainingInfo> withRenamedValues(const TrainingInfo &training, const Renaming &renamed)
{
    return changedCopy(training, [&](TrainingInfo &copy) {
        if (copy.algorithm)
            copy.algorithm = withRenamedValues(*copy.algorithm, renamed);
        for (auto &binding : *copy.mutableProto().mutable_initialization_binding())
            binding.set_key(renamed(binding.key()));
        for (auto &binding : *copy.mutableProto().mutable_update_binding()) {
            binding.set_key(renamed(binding.key()));
            if (binding.has_value())
                binding.set_value(renamed(binding.value()));
        }
    });
}

NameSet annotationParameters(const Model &model)
{
    NameSet names;
    forEachGraph(model, [&](const GraphPath &, const Graph &graph) {
        for (const auto &annotation : graph.proto().quantization_annotation()) {
            for (const auto &entry : annotation.quant_parameter_tensor_names())
                names.insert(entry.value());
        }
    });
    return names;
}

} // namespace smith
