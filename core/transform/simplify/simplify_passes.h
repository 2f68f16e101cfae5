// The simplifier's passes. Each has a file in passes/, and a row in simplify_passes.cpp.
#pragma once

#include "core/transform/simplify/rewriter.h"

namespace smith {

/// Looks at one node that may change, and returns whether it has changed anything.
using NodeRewrite = bool(Rewriter &rewriter, NodeId node);
/// Goes over the whole model, and returns how often it applied. It fails only if cancelled.
using ModelRewrite = Result<std::size_t>(Rewriter &rewriter);

struct SimplifyPass
{
    enum class Stage : std::uint8_t {
        /// The pass brings nodes of which nothing is known, so if it applies, the round ends.
        Inlining,
        /// Readers go first, so that no work is spent on nodes that they no longer need.
        Backwards,
        Main,
        /// The pass would hinder the others, or waste work on what they remove.
        Last,
    };

    std::string_view name; // for --skip, and in recipes
    std::string_view summary;
    Stage stage;
    std::variant<NodeRewrite *, ModelRewrite *> rewrite;
};

/// In the order in which they run.
std::span<const SimplifyPass> simplifyPasses();

ModelRewrite inlineBranches, inlineFunctions, removeDeadCode, foldConstants, mergeSizes, mergeNodes,
    cancelTransposes, storeConstants, mergeWeights;
NodeRewrite foldSizes, fixTargets, removeNoOp, joinCasts, joinReshapes, joinTransposes, joinSlices,
    joinConcats, joinClips, slicesToSplit, keepDims, foldPad, makeGemm, foldAffine;

} // namespace smith
