// What all clients of onnxsmith-runner share.
#pragma once

#include "core/base/system/path_text.h"
#include "proto/runner.pb.h"

namespace smith {

Path runnerProgram();
/// The request after its size, as the runner reads it.
std::string framedRequest(const proto::RunRequest &request);

} // namespace smith
