#include "core/analysis/inference/request.h"

#include "core/base/ensure.h"
#include "core/model/bytes/wire.h"
#include "core/model/tensor/tensor_values.h"
#include "proto/worker.pb.h"

#include <google/protobuf/util/delimited_message_util.h>

#include <sstream>

namespace smith {
namespace {

class RequestWriter
{
public:
    explicit RequestWriter(const NodeOrders &orders) : m_orders(orders) {}

    proto::WorkerRequest header;
    std::string bytes;

    template <class T>
    void writeBody(const T &record)
    {
        append(record.proto());
        if constexpr (std::is_same_v<T, Node>)
            header.add_id(record.id);
        if constexpr (std::is_same_v<T, Graph> || std::is_same_v<T, Function>)
            header.add_id(graphIdOf(record));
        record.childFields([&]<class Container>(int number, const Container &container) {
            if constexpr (std::is_same_v<Container, SharedList<Node>>) {
                if (const auto order = m_orders.find(graphIdOf(record)); order != m_orders.end()) {
                    for (const std::size_t position : order->second)
                        writeField(number, *container[position]);
                    return;
                }
            }
            forEachRecord(container, [&](const auto &child) { writeField(number, *child); });
        });
    }

    void writeBody(const TrainingInfo & /*unused by inference*/) {}

    void writeBody(const Tensor &tensor)
    {
        if (tensor.hasDataInProto()) {
            append(tensor.proto());
            return;
        }
        const ElementType *type = findElementType(tensor.proto().data_type());
        const std::uint64_t most =
            type != nullptr && type->bits >= 32 && type->isInteger() ? maxContentElements : 16;
        const bool isSmall = elementCount(tensor.proto().dims()).value_or(UINT64_MAX) <= most;
        if (const auto values = isSmall ? readTensorValues(tensor) : Failure(Error{})) {
            append(withValues(tensor, *values)->proto());
            return;
        }
        onnx::TensorProto stub = tensor.proto();
        stub.clear_external_data();
        stub.set_data_location(onnx::TensorProto::EXTERNAL);
        append(stub);
    }

private:
    // Fails only past 2 GiB, and then the worker refuses the request.
    void append(const google::protobuf::MessageLite &message)
    {
        std::ignore = message.AppendToString(&bytes);
    }

    // A template, since clang also checks the call for records that have no nodes.
    template <class T>
    static RecordId graphIdOf(const T &graph)
    {
        return static_cast<const Graph &>(graph).id;
    }
    static RecordId graphIdOf(const Function &function) { return function.body.id; }

    void writeField(int number, const auto &record)
    {
        const std::size_t start = bytes.size();
        writeBody(record);
        bytes.insert(start, delimitedHeader(number, bytes.size() - start));
    }

    const NodeOrders &m_orders;
};

} // namespace

std::string workerRequest(const Model &model, const NodeOrders &orders,
                          const ShapeOverrides &overrides, const proto::WorkerRequest &more)
{
    RequestWriter writer(orders);
    writer.writeBody(model);
    writer.header.mutable_shape_override()->Assign(overrides.begin(), overrides.end());
    writer.header.MergeFrom(more);
    std::ostringstream header;
    ENSURE(google::protobuf::util::SerializeDelimitedToOstream(writer.header, &header));
    return std::move(header).str() + writer.bytes;
}

} // namespace smith
