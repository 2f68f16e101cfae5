// Some nodes as a small model of their own, which is what the clipboard holds.
#pragma once

#include "core/analysis/analysis.h"
#include "core/io/reader.h"
#include "core/model/paths.h"
#include "core/transform/compose/compose.pb.h"

namespace smith {

/// The most bytes of weights that one copy may hold.
constexpr std::uint64_t largestSnippet = std::uint64_t{256} << 20U;

struct Snippet
{
    std::string model;
    /// In ONNX's text syntax. It leaves out large weights.
    std::string text;
};

/// The nodes, which have to be in one graph, with the constants that they read. What else they
/// read becomes an input, by its own name. Those in the subgraphs of others come with those.
Result<Snippet> copyNodes(const Analysis &analysis, std::span<const NodePath> nodes);

/// What a paste holds, as a model. Text without a header is read at the versions of `host`.
Result<OpenedModel> openSnippet(const proto::Paste &paste, const Model &host);

} // namespace smith
