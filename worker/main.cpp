// onnxsmith-worker MEBIBYTES [OPSET]: reads a model from standard input and writes what inference
// finds, or the model at that opset (proto/worker.proto). libonnx can crash or run away on odd
// models, so it runs here.
#include "core/system/process.h"
#include "worker/forward_pass.h"

#include <google/protobuf/io/zero_copy_stream_impl.h>

#include <onnx/defs/schema.h>

#include "worker/conversion.h"
#include <iostream>

int main(int argc, char **argv)
try {
    using namespace smith;
    if (argc != 2 && argc != 3) {
        std::cerr << "onnxsmith-worker is started by onnxsmith, not by hand\n";
        return 2;
    }
    static std::atomic<RecordId> currentNode = 0;
    confineThisProcess(std::stoull(argv[1]), currentNode);
    // Takes a while, and so overlaps with the client's making of the request.
    onnx::OpSchemaRegistry::Schema("Add");

    google::protobuf::Arena arena;
    auto &model = *google::protobuf::Arena::Create<onnx::ModelProto>(&arena);
    google::protobuf::io::FileInputStream input(0, 1 << 16);
    google::protobuf::io::CodedInputStream stream(&input);
    stream.SetRecursionLimit(400); // three messages for each level of subgraphs
    if (!model.ParseFromCodedStream(&stream))
        return 2;
    if (argc == 3)
        return convertModel(model, std::stoi(argv[2])).SerializeToFileDescriptor(1) ? 0 : 2;
    // Freeing it all would only take time.
    std::_Exit(inferModel(model, currentNode).message().SerializeToFileDescriptor(1) ? 0 : 2);
} catch (const std::bad_alloc &) {
    return smith::outOfMemoryStatus;
} catch (const std::exception &) {
    return 2;
}
