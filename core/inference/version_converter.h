// Another opset, by libonnx's converter and with repairs where that would change results.
#pragma once

#include "core/inference/record_ids.h"
#include "proto/worker.pb.h"

#include <onnx/onnx_pb.h>

namespace smith {

proto::ConversionReply convertModel(onnx::ModelProto &model, const RecordIds &ids, int opset);

} // namespace smith
