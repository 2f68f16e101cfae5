// A model as an immutable tree of shared records, one for each ONNX message that can hold a graph
// or a tensor.
//
// Each record's `childFields` calls `visit(fieldNumber, container)` for the fields that hold
// records. The reader, the writer and every whole-model walk are driven by these lists alone.
#pragma once

#include "core/model/op_key.h"
#include "core/model/record.h"
#include "core/model/shared_list.h"

#include <onnx/onnx_pb.h>

namespace smith {

class ByteSource;
struct DataFile;
struct Graph;

/// One field of a tensor's data that was left in the source file.
struct StoredData
{
    int fieldNumber = 0;
    ByteRange field; // with its tag and length
    ByteRange body;
    bool isPacked = false; // else it is a run of fields with one number each
};

/// Whether elements are in `raw_data`, or in the field for their type such as `float_data`.
enum class DataForm : std::uint8_t { Raw, Typed };

struct Tensor : Record<onnx::TensorProto>
{
    /// If there are any, `proto()` holds no data: it is in the origin's file.
    std::vector<StoredData> storedData;
    /// The file that an external tensor's location named when the model was opened.
    Ref<DataFile> dataFile;
    /// Elements that an edit gave it and that are too many for `proto()`. They are laid out as in
    /// `raw_data`, whatever the form that they will be written in.
    Ref<ByteSource> newData;
    DataForm newDataForm = DataForm::Raw;

    const std::string &name() const { return proto().name(); }
    bool isExternal() const { return proto().data_location() == onnx::TensorProto::EXTERNAL; }
    bool hasDataInProto() const { return storedData.empty() && !newData && !isExternal(); }
    void appendKeys(std::vector<ListKey> &keys) const { keys.push_back(keyOf(name())); }
    void childFields(const auto & /*visit*/) const {}
};

struct SparseTensor : Record<onnx::SparseTensorProto>
{
    Ref<Tensor> values;
    Ref<Tensor> indices;

    const std::string &name() const { return values ? values->name() : proto().values().name(); }
    void appendKeys(std::vector<ListKey> &keys) const { keys.push_back(keyOf(name())); }
    void childFields(this auto &self, const auto &visit)
    {
        visit(Proto::kValuesFieldNumber, self.values);
        visit(Proto::kIndicesFieldNumber, self.indices);
    }
};

struct ValueInfo : Record<onnx::ValueInfoProto>
{
    /// An edit gave it another type or another value, so inference may correct it even where the
    /// inferred type is what it was.
    bool needsReview = false;

    const std::string &name() const { return proto().name(); }
    void appendKeys(std::vector<ListKey> &keys) const { keys.push_back(keyOf(name())); }
    void childFields(const auto & /*visit*/) const {}
};

inline Ref<ValueInfo> untypedDeclaration(std::string_view name)
{
    auto info = std::make_shared<ValueInfo>();
    info->mutableProto().set_name(name);
    return info;
}

struct Attribute : Record<onnx::AttributeProto>
{
    Ref<Tensor> tensor;
    Ref<Graph> graph;
    Ref<SparseTensor> sparseTensor;
    std::vector<Ref<Tensor>> tensors;
    std::vector<Ref<Graph>> graphs;
    std::vector<Ref<SparseTensor>> sparseTensors;

    const std::string &name() const { return proto().name(); }

    /// `graphs`, then `graph`: only a broken attribute has both.
    std::size_t subgraphCount() const { return graphs.size() + (graph ? 1 : 0); }
    auto &subgraph(this auto &self, std::size_t index)
    {
        return index < self.graphs.size() ? self.graphs[index] : self.graph;
    }

    void childFields(this auto &self, const auto &visit)
    {
        visit(Proto::kTFieldNumber, self.tensor);
        visit(Proto::kGFieldNumber, self.graph);
        visit(Proto::kTensorsFieldNumber, self.tensors);
        visit(Proto::kGraphsFieldNumber, self.graphs);
        visit(Proto::kSparseTensorFieldNumber, self.sparseTensor);
        visit(Proto::kSparseTensorsFieldNumber, self.sparseTensors);
    }
};

inline OpKey opKeyOf(const onnx::NodeProto &node)
{
    return {node.domain(), node.op_type()};
}

struct Node : Record<onnx::NodeProto>
{
    /// The key under which a list finds the nodes that have subgraphs.
    static constexpr ListKey subgraphKey = 0;

    std::vector<Ref<Attribute>> attributes;

    const std::string &name() const { return proto().name(); }
    const std::string &op() const { return proto().op_type(); }
    OpKey key() const { return opKeyOf(proto()); }
    bool is(OpKey other) const { return op() == other.name && key().domain == other.domain; }
    /// Empty if the slot is omitted or past the end.
    std::string_view input(std::size_t slot) const
    {
        return std::cmp_less(slot, proto().input_size())
                   ? std::string_view(proto().input(static_cast<int>(slot)))
                   : std::string_view();
    }
    std::size_t inputCount() const { return static_cast<std::size_t>(proto().input_size()); }
    std::string_view firstOutput() const
    {
        return proto().output().empty() ? std::string_view() : std::string_view(proto().output(0));
    }
    /// Calls `visit(const Ref<Graph> &)` in the order of the attributes.
    void forEachSubgraph(const auto &visit) const
    {
        for (const Ref<Attribute> &attribute : attributes) {
            for (std::size_t index = 0; index < attribute->subgraphCount(); ++index)
                visit(attribute->subgraph(index));
        }
    }
    /// Puts what `map` returns in the place of each subgraph.
    void replaceSubgraphs(auto map)
    {
        for (Ref<Attribute> &attribute : attributes) {
            for (std::size_t index = 0; index < attribute->subgraphCount(); ++index) {
                if (Ref<Graph> mapped = map(attribute->subgraph(index));
                    mapped != attribute->subgraph(index)) {
                    auto copy = std::make_shared<Attribute>(*attribute);
                    copy->subgraph(index) = std::move(mapped);
                    attribute = std::move(copy);
                }
            }
        }
    }
    /// Whether an attribute takes its value from the caller of the function around it.
    bool refersToCaller() const
    {
        return std::ranges::any_of(attributes, [](const Ref<Attribute> &attribute) {
            return !attribute->proto().ref_attr_name().empty();
        });
    }

    bool hasSubgraphs() const
    {
        return std::ranges::any_of(attributes, [](const Ref<Attribute> &attribute) {
            return attribute->subgraphCount() > 0;
        });
    }

    void appendKeys(std::vector<ListKey> &keys) const
    {
        for (const std::string &value : proto().input())
            keys.push_back(keyOf(value));
        for (const std::string &value : proto().output())
            keys.push_back(keyOf(value));
        if (hasSubgraphs())
            keys.push_back(subgraphKey);
    }
    void childFields(this auto &self, const auto &visit)
    {
        visit(Proto::kAttributeFieldNumber, self.attributes);
    }
};

struct Graph : Record<onnx::GraphProto>
{
    SharedList<Node> nodes;
    SharedList<Tensor> initializers;
    SharedList<SparseTensor> sparseInitializers;
    SharedList<ValueInfo> inputs;
    SharedList<ValueInfo> outputs;
    SharedList<ValueInfo> valueInfos;

    void childFields(this auto &self, const auto &visit)
    {
        visit(Proto::kNodeFieldNumber, self.nodes);
        visit(Proto::kInitializerFieldNumber, self.initializers);
        visit(Proto::kInputFieldNumber, self.inputs);
        visit(Proto::kOutputFieldNumber, self.outputs);
        visit(Proto::kValueInfoFieldNumber, self.valueInfos);
        visit(Proto::kSparseInitializerFieldNumber, self.sparseInitializers);
    }
};

struct Function : Record<onnx::FunctionProto>
{
    /// Only nodes and value infos: a function's inputs and outputs are names in `proto()`.
    Graph body;
    std::vector<Ref<Attribute>> defaults;

    void childFields(this auto &self, const auto &visit)
    {
        visit(Proto::kNodeFieldNumber, self.body.nodes);
        visit(Proto::kAttributeProtoFieldNumber, self.defaults);
        visit(Proto::kValueInfoFieldNumber, self.body.valueInfos);
    }
};

struct TrainingInfo : Record<onnx::TrainingInfoProto>
{
    Ref<Graph> initialization;
    Ref<Graph> algorithm;

    void childFields(this auto &self, const auto &visit)
    {
        visit(Proto::kInitializationFieldNumber, self.initialization);
        visit(Proto::kAlgorithmFieldNumber, self.algorithm);
    }
};

struct Model : Record<onnx::ModelProto>
{
    Ref<Graph> graph; // never null
    std::vector<Ref<TrainingInfo>> trainingInfos;
    std::vector<Ref<Function>> functions;

    /// The file that it was read from. It stays open, so undo works after saving over it.
    Ref<InputFile> source;
    RecordId lastId = 0;

    RecordId newId() { return ++lastId; }
    void childFields(this auto &self, const auto &visit)
    {
        visit(Proto::kGraphFieldNumber, self.graph);
        visit(Proto::kTrainingInfoFieldNumber, self.trainingInfos);
        visit(Proto::kFunctionsFieldNumber, self.functions);
    }
};

/// A copy of `record` that `change` has altered.
template <class T, class Change>
Ref<T> changedCopy(const T &record, const Change &change)
{
    auto copy = std::make_shared<T>(record);
    change(*copy);
    return copy;
}

/// Whether the field with this number is one of the record's `childFields`.
template <class T>
bool holdsRecords(const T &record, int fieldNumber)
{
    bool found = false;
    record.childFields([&](int number, const auto &) { found = found || number == fieldNumber; });
    return found;
}

/// Calls `visit(record)` for what a container of `childFields` holds.
template <class Container, class Visit>
void forEachRecord(const Container &container, const Visit &visit)
{
    if constexpr (std::ranges::range<Container>) {
        for (const auto &record : container)
            visit(record);
    } else if (container) {
        visit(container);
    }
}

} // namespace smith
