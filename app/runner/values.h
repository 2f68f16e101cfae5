// Between the runtime's values and the runner's standard input and output (proto/runner.proto).
#pragma once

#include "proto/runner.pb.h"

#include <core/session/onnxruntime_cxx_api.h>
#include <span>

namespace smith {

ONNXTensorElementDataType runtimeTypeOf(int onnxType);

/// Reading and writing throw on failure, as the runtime does.
void readInput(std::span<char> into);
void writeOutput(std::string_view bytes);

/// Null for an optional value that is absent.
Ort::Value receiveValue(const proto::RunnerValue &header);

/// Where an output's elements go.
enum class Elements : std::uint8_t { ToStandardOutput, IntoMessage, Nowhere };
proto::RunnerValue sendValue(const Ort::Value &value, Elements elements);

} // namespace smith
