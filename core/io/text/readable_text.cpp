#include "core/io/text/readable_text.h"

#include "core/base/text.h"
#include "core/io/text/text_losses.h"
#include "core/io/text/whole_proto.h"
#include "core/model/scope.h"
#include "core/model/tensor/tensor_data.h"

#include <QByteArray>
#include <QByteArrayView>

#include <charconv>

namespace smith {
namespace {

constexpr std::uint64_t mostReadableElements = 128;

// Marks a node's own data, so that text pasted from another node does not pick it up.
std::string ownerMark(const Node &node)
{
    return formatted(" of {:04x}", qChecksum(QByteArrayView(node.firstOutput())));
}

struct ReadableTensors
{
    TextFormat format;
    const Progress &progress;
    std::string owner; // ends each note
    std::vector<Ref<Tensor>> leftOut;

    Result<onnx::TensorProto> operator()(const Ref<Tensor> &tensor)
    {
        TRY(progress.advance(0, 0));
        if (tensor->isExternal())
            return tensor->proto();
        if (elementCount(tensor->proto().dims()).value_or(0) <= mostReadableElements) {
            const auto data = dataOf(*tensor);
            // The entries of the narrow floats are bit patterns, which read no better than bytes.
            const bool staysRaw = data && format != TextFormat::Onnxtxt &&
                                  data->type->kind == ElementType::Kind::Float &&
                                  data->type->bits < 32;
            if (data)
                return protoWithData(*tensor, *data,
                                     staysRaw ? dataFormOf(*tensor) : DataForm::Typed);
            if (tensor->hasDataInProto())
                return tensor->proto();
        }
        leftOut.push_back(tensor);
        onnx::TensorProto header = withoutData(*tensor)->proto();
        *header.mutable_doc_string() += formatted("{}{}{}]", leftOutNote, leftOut.size(), owner);
        return header;
    }
};

template <class T>
Result<std::string> textOfRecord(const T &record, TextFormat format, const Progress &progress)
{
    google::protobuf::Arena arena;
    auto &message = *google::protobuf::Arena::Create<typename T::Proto>(&arena);
    TRY(fillProto(record, message, ReadableTensors{format, progress}));
    TRY(progress.advance(1, 3));
    // Protobuf text has escapes of its own.
    if (format != TextFormat::Textproto)
        TextLosses().replaceBadText(message, format == TextFormat::Onnxtxt);
    return messageAsText(message, format);
}

} // namespace

Result<std::string> readableText(const Model &model, TextFormat format, const Progress &progress)
{
    return textOfRecord(model, format, progress);
}

Result<std::string> readableText(const Graph &graph, TextFormat format, const Progress &progress)
{
    return textOfRecord(graph, format, progress);
}

Result<std::string> readableText(const Model &model, std::span<const NodePath> nodes,
                                 TextFormat format, const Progress &progress)
{
    std::vector<Ref<Node>> records;
    std::map<GraphPath, std::unordered_set<std::string_view>> read;
    for (const NodePath &path : nodes) {
        records.push_back(graphAt(model, path.graph).nodes[path.position]);
        for (GraphPath scope = path.graph;; scope = scope.owner().graph) {
            read[scope].insert_range(
                records.back()->proto().input() |
                std::views::transform([](std::string_view name) { return name; }));
            if (scope.steps.empty())
                break;
        }
    }
    std::vector<Ref<Tensor>> weights;
    for (const auto &[scope, names] : read)
        std::ranges::copy_if(
            graphAt(model, scope).initializers, std::back_inserter(weights),
            [&](const Ref<Tensor> &weight) { return names.contains(weight->name()); });
    Graph part;
    if (format == TextFormat::Onnxtxt)
        part.mutableProto().set_name("selection");
    part.nodes = SharedList<Node>(std::move(records));
    part.initializers = SharedList<Tensor>(std::move(weights));
    return textOfRecord(part, format, progress);
}

Result<ReadableNode> readableNode(const Node &node)
{
    const Progress progress;
    ReadableTensors tensors{TextFormat::Textproto, progress, ownerMark(node)};
    ReadableNode readable;
    TRY(fillProto(node, readable.message, std::ref(tensors)));
    readable.leftOut = std::move(tensors.leftOut);
    return readable;
}

std::optional<std::size_t> takeLeftOutNote(onnx::TensorProto &tensor, const Node &node)
{
    const std::string &text = tensor.doc_string();
    const std::size_t start = text.rfind(leftOutNote);
    if (start == std::string::npos || !text.ends_with(']'))
        return std::nullopt;
    std::size_t number = 0;
    if (text.ends_with(ownerMark(node) + "]"))
        std::from_chars(text.data() + start + leftOutNote.size(), text.data() + text.size(),
                        number);
    if (start == 0)
        tensor.clear_doc_string();
    else
        tensor.mutable_doc_string()->resize(start);
    return number - 1;
}

} // namespace smith
