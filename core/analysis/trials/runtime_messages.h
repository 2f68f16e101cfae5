// The one place that reads ONNX Runtime's English. Its errors have no codes that tell as much.
#pragma once

#include "core/model/op_key.h"
#include "proto/runner.pb.h"

namespace smith {

/// Why the runtime did not take a model.
enum class Refusal : std::uint8_t {
    Invalid,
    Unsupported,     // the runtime lacks a kernel or a type; the model may well be valid
    UnknownOperator, // which a library of custom operators may bring
};

struct RuntimeMessage
{
    Refusal refusal = Refusal::Invalid;
    bool isShortage = false; // of memory or of room on disk
    bool needsCustomOperator = false;
    bool isOfInference = false; // of types or of shapes
    bool isOfShapeInference = false;
    /// The nodes that the message names. An error in a subgraph comes after those around it.
    std::vector<std::string> nodeNames;
    std::string missingOperator;
    /// Without the places in the runtime's own source.
    std::string text;
};

RuntimeMessage readRuntimeMessage(std::string_view message);

Refusal refusalOf(const proto::TrialResult::Failure &failure);
/// For a trial, whose nodes have no names.
std::string plainMessageOf(const proto::TrialResult::Failure &failure);

/// Whether the runtime refuses something here that ONNX's own backend cases do.
bool isRuntimeGap(OpKey op, std::string_view message);

} // namespace smith
