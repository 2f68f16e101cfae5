// onnxsmith-worker MEBIBYTES: infers a model's types (proto/worker.proto).
// libonnx can crash or run away on odd models, so it runs here.
#include "core/analysis/inference/answer.h"
#include "core/base/system/process.h"

#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <onnx/defs/schema.h>

#include <iostream>

namespace {

constexpr int failureStatus = 2;

} // namespace

int main(int argc, char **argv)
try {
    using namespace smith;
    if (argc != 2) {
        std::cerr << "onnxsmith-worker is started by onnxsmith, not by hand\n";
        return failureStatus;
    }
    static std::atomic<RecordId> currentNode = 0;
    confineThisProcess(std::stoull(argv[1]), currentNode);
    // Registering the schemas takes a while, and so overlaps with the client's making the request.
    onnx::OpSchemaRegistry::Schema("Add");

    google::protobuf::io::FileInputStream input(0, 1 << 16);
    google::protobuf::Arena arena;
    const auto reply = answerRequest(input, arena, currentNode);
    return reply && google::protobuf::util::SerializeDelimitedToFileDescriptor(*reply, 1)
               ? 0
               : failureStatus;
} catch (const std::bad_alloc &) {
    return smith::outOfMemoryStatus;
} catch (const std::exception &) {
    return failureStatus;
}
