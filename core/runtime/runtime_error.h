// Turns what ONNX Runtime says into a message about a node.
#pragma once

#include "core/model/model.h"

namespace smith {

struct RunFailure
{
    std::string message;
    RecordId node = 0;
    std::string nodeLabel;
    /// False where the runtime lacks a kernel, an opset, time or memory.
    bool isModelsFault = false;
    /// The run lacked time, memory or room, or was killed. So the failure says nothing about the
    /// model.
    bool isOfMachine = false;
};

RunFailure explainRuntimeError(const Model &model, std::string_view error);
/// "node: message".
std::string describeFailure(const RunFailure &failure);

} // namespace smith
