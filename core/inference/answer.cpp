#include "core/inference/answer.h"

#include "core/inference/forward_pass.h"
#include "core/inference/version_converter.h"

#include <google/protobuf/util/delimited_message_util.h>

namespace smith {

std::unique_ptr<google::protobuf::MessageLite>
answerRequest(google::protobuf::io::ZeroCopyInputStream &input, google::protobuf::Arena &arena,
              std::atomic<RecordId> &currentNode)
{
    google::protobuf::io::CodedInputStream stream(&input);
    stream.SetRecursionLimit(400); // three messages for each level of subgraphs
    proto::WorkerRequest request;
    auto &model = *google::protobuf::Arena::Create<onnx::ModelProto>(&arena);
    if (!google::protobuf::util::ParseDelimitedFromCodedStream(&request, &stream, nullptr) ||
        !model.ParseFromCodedStream(&stream))
        return nullptr;

    RecordIds ids(model, request.id());
    if (request.has_convert_to_opset())
        return std::make_unique<proto::ConversionReply>(
            convertModel(model, ids, request.convert_to_opset()));
    return std::make_unique<proto::InferenceReply>(inferModel(model, ids, currentNode).message());
}

} // namespace smith
