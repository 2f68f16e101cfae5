#include "app/runner/values.h"

#include <onnx/onnx_pb.h>

#include <cstdio>

namespace smith {
namespace {

using Header = proto::RunnerValue;

// The runtime has these three in another order than ONNX has.
constexpr std::array<int, 3> inRuntimesOrder{onnx::TensorProto::UINT2, onnx::TensorProto::INT2,
                                             onnx::TensorProto::FLOAT8E8M0};

int onnxCode(ONNXTensorElementDataType code)
{
    const auto place = static_cast<std::size_t>(code - ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2);
    return place < inRuntimesOrder.size() ? inRuntimesOrder[place] : int{code};
}

Ort::Value receiveTensor(const Header &header)
{
    Ort::Value tensor = Ort::Value::CreateTensor(
        Ort::AllocatorWithDefaultOptions(), header.dims().data(),
        static_cast<std::size_t>(header.dims_size()), runtimeTypeOf(header.element_type()));
    if (header.element_type() != onnx::TensorProto::STRING)
        readInput(
            {static_cast<char *>(tensor.GetTensorMutableRawData()), tensor.GetTensorSizeInBytes()});
    // Not through the functions that take C strings, which would end at a zero byte.
    for (std::size_t index = 0; const std::string &text : header.text())
        text.copy(tensor.GetResizedStringTensorElementBuffer(index++, text.size()), text.size());
    return tensor;
}

Header sendTensor(const Ort::Value &tensor, Elements elements)
{
    const Ort::TensorTypeAndShapeInfo info = tensor.GetTensorTypeAndShapeInfo();
    const std::vector<std::int64_t> dims = info.GetShape();
    Header header;
    header.set_element_type(onnxCode(info.GetElementType()));
    header.mutable_dims()->Assign(dims.begin(), dims.end());
    if (elements == Elements::Nowhere)
        return header;
    if (header.element_type() == onnx::TensorProto::STRING) {
        for (std::size_t index = 0; index < info.GetElementCount(); ++index)
            header.add_text(tensor.GetStringTensorElement(index));
    } else if (info.GetElementCount() > 0 && elements == Elements::IntoMessage) {
        header.set_data(tensor.GetTensorRawData(), tensor.GetTensorSizeInBytes());
    } else if (info.GetElementCount() > 0) {
        header.set_offset(static_cast<std::uint64_t>(std::ftell(stdout)));
        writeOutput(
            {static_cast<const char *>(tensor.GetTensorRawData()), tensor.GetTensorSizeInBytes()});
    }
    return header;
}

} // namespace

ONNXTensorElementDataType runtimeTypeOf(int onnxType)
{
    const auto *moved = std::ranges::find(inRuntimesOrder, onnxType);
    return static_cast<ONNXTensorElementDataType>(moved == inRuntimesOrder.end()
                                                      ? onnxType
                                                      : ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2 +
                                                            (moved - inRuntimesOrder.begin()));
}

void readInput(std::span<char> into)
{
    if (!into.empty() && std::fread(into.data(), into.size(), 1, stdin) != 1)
        throw std::runtime_error("the request ended early");
}

void writeOutput(std::string_view bytes)
{
    if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, stdout) != 1)
        throw std::runtime_error("the folder for temporary files has no room for the results");
}

Ort::Value receiveValue(const Header &header)
{
    if (header.kind() == Header::TENSOR)
        return receiveTensor(header);
    std::vector<Ort::Value> items;
    for (const Header &item : header.item())
        items.push_back(receiveValue(item));
    if (header.kind() == Header::OPTIONAL)
        return items.empty() ? Ort::Value(nullptr) : std::move(items.front());
    if (items.empty())
        throw std::runtime_error("it cannot be given an empty sequence");
    return header.kind() == Header::MAP ? Ort::Value::CreateMap(items.at(0), items.at(1))
                                        : Ort::Value::CreateSequence(items);
}

Header sendValue(const Ort::Value &value, Elements elements)
{
    Header header;
    if (!value.HasValue()) {
        header.set_kind(Header::OPTIONAL);
        return header;
    }
    if (value.IsTensor())
        return sendTensor(value, elements);
    if (value.IsSparseTensor())
        throw std::runtime_error("an output is a sparse tensor, which cannot be shown");
    header.set_kind(value.GetTypeInfo().GetONNXType() == ONNX_TYPE_MAP ? Header::MAP
                                                                       : Header::SEQUENCE);
    for (std::size_t index = 0; index < value.GetCount(); ++index)
        *header.add_item() = sendValue(
            value.GetValue(static_cast<int>(index), Ort::AllocatorWithDefaultOptions()), elements);
    return header;
}

} // namespace smith
