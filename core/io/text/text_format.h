// The three text formats of ONNX, for whole protobuf messages.
#pragma once

#include "core/base/system/files.h"

#include <onnx/onnx_pb.h>

namespace smith {

enum class TextFormat : std::uint8_t { Textproto, Json, Onnxtxt };

/// By the extension, as Python's onnx maps them, but in any letter case. Nothing for binary.
std::optional<TextFormat> textFormatOf(const Path &path);

/// "textproto", "json", "onnxtxt": also its usual extension.
std::string_view textFormatName(TextFormat format);
std::optional<TextFormat> findTextFormat(std::string_view name);

/// Leaves out what the format has no words for. onnxtxt takes a model or a graph.
Result<std::string> messageAsText(const google::protobuf::Message &message, TextFormat format);

/// Errors give the line and the column.
Result<> parseTextproto(std::string_view text, google::protobuf::Message &message);
Result<> parseModelText(const std::string &text, TextFormat format, onnx::ModelProto &model);

/// In onnxtxt, one after another.
Result<std::vector<onnx::FunctionProto>> parseFunctions(const std::string &text);

bool hasComments(std::string_view text, TextFormat format);

} // namespace smith
