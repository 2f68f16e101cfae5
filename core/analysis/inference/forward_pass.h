// Infers every value of a model in one pass over its nodes, in order.
//
// Declared types are used only where there is no other way: for the model's inputs, after an
// unknown operator, and for what a loop carries. An error spoils what follows from it and nothing
// else, so the pass goes on and finds every independent one.
#pragma once

#include "core/analysis/inference/record_ids.h"
#include "core/analysis/inference/reply.h"

#include <atomic>

namespace smith {

/// `currentNode` follows the pass, for a crash handler to read.
Reply inferModel(const onnx::ModelProto &model, RecordIds &ids, const proto::WorkerRequest &request,
                 std::atomic<RecordId> &currentNode);

} // namespace smith
