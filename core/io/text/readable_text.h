// A model or a part of it as text for people: small tensors show their numbers, and large ones
// leave them out.
#pragma once

#include "core/base/progress.h"
#include "core/io/text/text_format.h"
#include "core/model/paths.h"

namespace smith {

/// How the doc string of a tensor without its data goes on.
constexpr std::string_view leftOutNote = "[data left out, #";

Result<std::string> readableText(const Model &model, TextFormat format,
                                 const Progress &progress = {});

/// Prints one graph that has the nodes, and the weights that they read.
Result<std::string> readableText(const Model &model, std::span<const NodePath> nodes,
                                 TextFormat format, const Progress &progress = {});

/// Any graph, or one that has been put together from some records.
Result<std::string> readableText(const Graph &graph, TextFormat format,
                                 const Progress &progress = {});

/// One node, as it is offered for editing.
struct ReadableNode
{
    onnx::NodeProto message;
    std::vector<Ref<Tensor>> leftOut; // in the order of their numbers
};

Result<ReadableNode> readableNode(const Node &node);

/// Takes the note off the doc string of a tensor whose data was left out, and returns its position
/// in `leftOut`, which is past the end if the note is not from this node's text.
std::optional<std::size_t> takeLeftOutNote(onnx::TensorProto &tensor, const Node &node);

} // namespace smith
