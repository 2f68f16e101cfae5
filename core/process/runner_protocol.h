// What all clients of onnxsmith-runner share.
#pragma once

#include "core/system/path_text.h"
#include "proto/runner.pb.h"

#include <QString>

namespace smith {

Path runnerProgram();
/// The request after its size, as the runner reads it.
std::string framedRequest(const proto::RunRequest &request);
/// One of ONNX Runtime's messages, without the places in its own source.
QString plainRuntimeText(QString text);

} // namespace smith
