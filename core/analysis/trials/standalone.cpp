#include "core/analysis/trials/standalone.h"

#include "core/model/tensor/tensor_data.h"

namespace smith {
namespace {

class StandaloneWriter
{
public:
    bool write(const Tensor &tensor, onnx::TensorProto &message)
    {
        const auto data = dataOf(tensor);
        if (!data || data->count() > m_elementsLeft)
            return false;
        m_elementsLeft -= data->count();
        auto whole = protoWithData(Tensor(), *data, DataForm::Raw);
        if (!whole)
            return false;
        message = *std::move(whole);
        return true;
    }

    bool write(const Attribute &attribute, onnx::AttributeProto &message)
    {
        if (!attribute.graphs.empty() || attribute.sparseTensor || !attribute.tensors.empty() ||
            !attribute.sparseTensors.empty())
            return false;
        message = attribute.proto();
        return (!attribute.tensor || write(*attribute.tensor, *message.mutable_t())) &&
               (!attribute.graph || write(*attribute.graph, *message.mutable_g()));
    }

    bool write(const Node &node, onnx::NodeProto &message)
    {
        message.set_op_type(node.op());
        message.set_domain(node.key().domain);
        message.set_overload(node.proto().overload());
        *message.mutable_input() = node.proto().input();
        *message.mutable_output() = node.proto().output();
        return std::ranges::all_of(node.attributes, [&](const Ref<Attribute> &attribute) {
            return write(*attribute, *message.add_attribute());
        });
    }

private:
    bool write(const Graph &graph, onnx::GraphProto &message)
    {
        if (graph.nodes.size() > m_nodesLeft || !graph.sparseInitializers.empty())
            return false;
        m_nodesLeft -= graph.nodes.size();
        message.set_name("body");

        for (const Ref<ValueInfo> &input : graph.inputs)
            *message.add_input() = input->proto();
        // Without their types, which an edit may have outdated.
        for (const Ref<ValueInfo> &output : graph.outputs)
            message.add_output()->set_name(output->name());
        for (const Ref<Tensor> &weight : graph.initializers) {
            onnx::TensorProto &tensor = *message.add_initializer();
            if (!write(*weight, tensor))
                return false;
            tensor.set_name(weight->name());
        }
        return std::ranges::all_of(
            graph.nodes, [&](const Ref<Node> &node) { return write(*node, *message.add_node()); });
    }

    std::uint64_t m_elementsLeft = 1U << 20U;
    std::size_t m_nodesLeft = 300;
};

template <class Record>
std::optional<typename Record::Proto> writtenAlone(const Record &record)
{
    typename Record::Proto message;
    return StandaloneWriter().write(record, message) ? std::optional(std::move(message))
                                                     : std::nullopt;
}

} // namespace

std::optional<onnx::TensorProto> standaloneMessage(const Tensor &tensor)
{
    return writtenAlone(tensor);
}

std::optional<onnx::AttributeProto> standaloneMessage(const Attribute &attribute)
{
    return writtenAlone(attribute);
}

std::optional<onnx::NodeProto> standaloneMessage(const Node &node)
{
    return writtenAlone(node);
}

} // namespace smith
