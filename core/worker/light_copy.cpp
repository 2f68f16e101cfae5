#include "core/worker/light_copy.h"

#include "core/io/wire.h"
#include "core/symbolic/contents.h"

namespace smith {
namespace {

class LightWriter
{
public:
    explicit LightWriter(const NodeOrders &orders) : m_orders(orders) {}

    std::string bytes;

    template <class T>
    void writeBody(const T &record)
    {
        append(record.proto());
        // A later doc string replaces an earlier one.
        if constexpr (std::is_same_v<T, Node> || std::is_same_v<T, Graph>)
            writeId(T::Proto::kDocStringFieldNumber, record.id);
        if constexpr (std::is_same_v<T, Function>)
            writeId(T::Proto::kDocStringFieldNumber, record.body.id);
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

    void writeId(int number, RecordId id)
    {
        const std::string text = std::to_string(id);
        bytes += delimitedHeader(number, text.size()) + text;
    }

    void writeField(int number, const auto &record)
    {
        const std::size_t start = bytes.size();
        writeBody(record);
        bytes.insert(start, delimitedHeader(number, bytes.size() - start));
    }

    const NodeOrders &m_orders;
};

} // namespace

std::string lightCopy(const Model &model, const NodeOrders &orders)
{
    LightWriter writer(orders);
    writer.writeBody(model);
    return std::move(writer.bytes);
}

} // namespace smith
