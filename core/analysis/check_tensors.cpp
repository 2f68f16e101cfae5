#include "core/analysis/checks.h"
#include "core/analysis/declared_type.h"
#include "core/base/text.h"
#include "core/model/bytes/data_file.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/scope.h"
#include "core/model/tensor/tensor_data.h"
#include "core/model/tensor/type_text.h"

#include <set>

namespace smith {
namespace {

struct DataAmount
{
    std::uint64_t size = 0;
    bool isRaw = false; // then the size is in bytes, else in entries
};

// Nothing where only reading a large tensor would tell.
std::optional<DataAmount> amountOf(const Tensor &tensor, const ElementType &type)
{
    using Proto = onnx::TensorProto;
    constexpr std::uint64_t mostBytesToRead = 1U << 18U;
    if (tensor.newData)
        return DataAmount{tensor.newData->size(), true};
    if (!tensor.storedData.empty()) {
        const StoredData &last = tensor.storedData.back();
        if (last.fieldNumber == Proto::kRawDataFieldNumber)
            return DataAmount{last.body.size, true};
        const bool isFloats = last.fieldNumber == Proto::kFloatDataFieldNumber &&
                              type.field == ElementType::Field::Float;
        if (tensor.storedData.size() == 1 && last.isPacked && isFloats)
            return DataAmount{last.body.size / 4};
    }
    const auto stored =
        tensor.storedData.empty() ? Result<Proto>() : withStoredData(tensor, mostBytesToRead);
    if (!stored)
        return std::nullopt;
    const Proto &proto = tensor.storedData.empty() ? tensor.proto() : *stored;
    if (proto.has_raw_data())
        return DataAmount{proto.raw_data().size(), true};
    const std::array sizes{proto.float_data_size(),  proto.double_data_size(),
                           proto.int32_data_size(),  proto.int64_data_size(),
                           proto.uint64_data_size(), proto.string_data_size()};
    return DataAmount{static_cast<std::uint64_t>(sizes[static_cast<std::size_t>(type.field)])};
}

// We read the data all the same, as Python's onnx does.
std::optional<std::string> entryFault(const onnx::TensorProto &tensor)
{
    constexpr std::array<std::string_view, 4> keys{"location", "offset", "length", "checksum"};
    for (const onnx::StringStringEntryProto &entry : tensor.external_data()) {
        const bool isKnown =
            std::ranges::contains(keys, entry.key()) || entry.key().starts_with("prepacked");
        if (!isKnown || entry.value().empty())
            return formatted("ONNX Runtime rejects the {} entry {} of its external data",
                             isKnown ? "empty" : "unknown", inQuotes(entry.key()));
    }
    return std::nullopt;
}

std::optional<std::string> sizeFault(const Tensor &tensor)
{
    const ElementType *type = findElementType(tensor.proto().data_type());
    const auto count = elementCount(tensor.proto().dims());
    if (type == nullptr || !count)
        return formatType(tensor) + " is no valid type";
    const std::uint64_t bytes = rawSize(tensor.proto()).value_or(0);
    std::optional<DataAmount> amount;
    if (tensor.isExternal()) {
        const auto range = externalRange(tensor, bytes);
        if (!range)
            return range.error().message;
        if (auto fault = entryFault(tensor.proto()))
            return fault;
        amount = {range->size, true};
    } else {
        amount = amountOf(tensor, *type);
    }
    if (!amount || tensor.proto().has_segment())
        return std::nullopt;
    const bool isPacked = type->bits > 0 && type->bits < 8;
    const std::uint64_t entries =
        isPacked ? bytes : *count * (type->kind == ElementType::Kind::Complex ? 2 : 1);
    const std::uint64_t expected = amount->isRaw ? bytes : entries;
    if (amount->size == expected)
        return std::nullopt;
    return formatted("{} takes {}, but it has {}", formatType(tensor),
                     counted(expected, amount->isRaw ? "byte" : "value"), grouped(amount->size));
}

class TensorCheck
{
public:
    TensorCheck(const GraphIndex &index, Problems &problems)
        : m_index(index), m_model(index.model()), m_problems(problems)
    {}

    void checkGraph(const GraphPath &path, const Graph &graph)
    {
        const auto checkWeight = [&](const Tensor &tensor, const std::string &name) {
            check(tensor, "the weight", name, [&] {
                const ValueId weight = m_index.find(m_index.graphAt(path), name);
                const NodeId reader = weight ? m_index.firstReader(weight) : NodeId();
                return Subject{reader ? m_index.node(reader).id : 0, graph.id, name};
            });
        };
        for (const Ref<Tensor> &tensor : graph.initializers)
            checkWeight(*tensor, tensor->name());
        checkDefaults(m_index.graphAt(path));
        for (const Ref<SparseTensor> &sparse : graph.sparseInitializers)
            sparse->childFields([&](int, const Ref<Tensor> &part) {
                forEachRecord(part, [&](const auto &) { checkWeight(*part, sparse->name()); });
            });
        for (const auto *list : {&graph.inputs, &graph.outputs, &graph.valueInfos}) {
            for (const Ref<ValueInfo> &info : *list)
                checkVersion(info->proto().type().tensor_type().elem_type(), info->name());
        }
        for (const Ref<Node> &node : graph.nodes) {
            for (const Ref<Attribute> &attribute : node->attributes) {
                const auto checkValue = [&](const Ref<Tensor> &tensor) {
                    check(*tensor, "attribute", attribute->name(),
                          [&] { return Subject{node->id}; });
                };
                forEachRecord(attribute->tensor, checkValue);
                forEachRecord(attribute->tensors, checkValue);
                if (factsOf(node->key()).details.outputTypeAttribute == attribute->name())
                    checkVersion(attribute->proto().i(), node->firstOutput());
            }
        }
    }

private:
    void checkDefaults(GraphId graph)
    {
        for (const Ref<ValueInfo> &input : m_index.declarations(graph, Role::Input)) {
            const ValueId value = m_index.find(graph, input->name());
            const Ref<Tensor> tensor = m_index.denseTensor(value);
            if (tensor && findMismatch(input->proto().type(), typeOfTensor(tensor->proto())) !=
                              Mismatch::None)
                m_problems.push_back(
                    {Severity::Error, ProblemKind::TensorData, m_index.subjectOf(value),
                     input->name(),
                     formatted("the input {} is declared as {}, but its default is {}",
                               inQuotes(input->name()), formatType(input->proto().type()),
                               formatType(*tensor))});
        }
    }

    void check(const Tensor &tensor, std::string_view role, const std::string &name,
               const auto &subject)
    {
        checkVersion(tensor.proto().data_type(), name);
        const auto fault = sizeFault(tensor);
        if (!fault)
            return;
        // A data file that is missing or cut short is one problem, however many tensors it holds.
        if (tensor.isExternal() && !externalRange(tensor, rawSize(tensor.proto()).value_or(0))) {
            if (m_badFiles.insert(tensor.dataFile->location).second)
                m_problems.push_back({Severity::Error,
                                      ProblemKind::DataFile,
                                      {},
                                      tensor.dataFile->location,
                                      formatted("{} {}: {}", role, inQuotes(name), *fault)});
            return;
        }
        m_problems.push_back({Severity::Error, ProblemKind::TensorData, subject(), name,
                              formatted("{} {}: {}", role, inQuotes(name), *fault)});
    }

    void checkVersion(std::int64_t code, std::string_view name)
    {
        const std::int64_t needed = irVersionOfType(code);
        if (needed > m_model.proto().ir_version() && needed > 3 && m_newTypes.insert(code).second) {
            m_problems.push_back(
                {Severity::Warning,
                 ProblemKind::TypeVersion,
                 {},
                 elementTypeName(code),
                 formatted("{} is {}, which needs IR version {}, but the model has {}",
                           inQuotes(name), elementTypeName(code), needed,
                           m_model.proto().ir_version())});
        }
    }

    const GraphIndex &m_index;
    const Model &m_model;
    Problems &m_problems;
    std::set<std::string> m_badFiles;
    std::set<std::int64_t> m_newTypes;
};

} // namespace

void checkTensors(const GraphIndex &index, Problems &problems)
{
    TensorCheck check(index, problems);
    forEachGraph(index.model(),
                 [&](const GraphPath &path, const Graph &graph) { check.checkGraph(path, graph); });
}

} // namespace smith
