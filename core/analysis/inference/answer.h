// All that the worker does, apart from being a process. See proto/worker.proto.
#pragma once

#include "core/model/record.h"
#include "proto/worker.pb.h"

#include <google/protobuf/io/zero_copy_stream.h>

#include <atomic>

namespace smith {

/// The reply to the request in `input`, or nothing if that does not parse. `currentNode` follows
/// the work, for a crash handler to read.
std::optional<proto::InferenceReply> answerRequest(google::protobuf::io::ZeroCopyInputStream &input,
                                                   google::protobuf::Arena &arena,
                                                   std::atomic<RecordId> &currentNode);

} // namespace smith
