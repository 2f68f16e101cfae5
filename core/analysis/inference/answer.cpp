#include "core/analysis/inference/answer.h"

#include "core/analysis/inference/forward_pass.h"

#include <google/protobuf/util/delimited_message_util.h>
#include <onnx/shape_inference/implementation.h>

namespace smith {
namespace {

proto::InferenceReply checkFully(onnx::ModelProto &model)
{
    proto::InferenceReply reply;
    try {
        onnx::shape_inference::InferShapes(model, onnx::OpSchemaRegistry::Instance(),
                                           onnx::ShapeInferenceOptions(true, 1));
    } catch (const std::runtime_error &error) {
        reply.set_complaint(error.what());
    }
    return reply;
}

} // namespace

std::optional<proto::InferenceReply> answerRequest(google::protobuf::io::ZeroCopyInputStream &input,
                                                   google::protobuf::Arena &arena,
                                                   std::atomic<RecordId> &currentNode)
{
    google::protobuf::io::CodedInputStream stream(&input);
    stream.SetRecursionLimit(400); // three messages for each level of subgraphs
    proto::WorkerRequest request;
    auto &model = *google::protobuf::Arena::Create<onnx::ModelProto>(&arena);
    if (!google::protobuf::util::ParseDelimitedFromCodedStream(&request, &stream, nullptr) ||
        !model.ParseFromCodedStream(&stream))
        return std::nullopt;

    if (request.checks_fully())
        return checkFully(model);
    RecordIds ids(model, request.id());
    return inferModel(model, ids, request, currentNode).message();
}

} // namespace smith
