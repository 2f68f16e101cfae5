#include "core/transform/simplify/simplify_passes.h"

namespace smith {

std::span<const SimplifyPass> simplifyPasses()
{
    using enum SimplifyPass::Stage;
    static const auto passes = std::to_array<SimplifyPass>({
        {"inline-branches", "Replace an If by the branch that it always takes", Inlining,
         inlineBranches},
        {"inline-functions", "Replace a call by the function's nodes, if that adds none", Inlining,
         inlineFunctions},
        {"dead-code", "Drop what no output needs", Backwards, removeDeadCode},
        {"fold-sizes", "Store sizes and small values that never vary", Backwards, foldSizes},
        {"constant-targets", "Give Reshape, Expand and Slice constants that fit any size",
         Backwards, fixTargets},
        {"no-ops", "Drop nodes that give what they are given", Main, removeNoOp},
        {"casts", "Join Casts, unless the first loses something", Main, joinCasts},
        {"reshapes", "Join Reshape, Flatten, Squeeze and Unsqueeze", Main, joinReshapes},
        {"transposes", "Join Transposes, also into Gemm", Main, joinTransposes},
        {"slices", "Join Slices", Main, joinSlices},
        {"concats", "Join Concats, and undo a Split", Main, joinConcats},
        {"clips", "Join Clip, Relu, Min and Max", Main, joinClips},
        {"split", "Turn Slices that share out an axis into a Split", Main, slicesToSplit},
        {"keepdims", "Fold Unsqueeze and Squeeze into a reduction", Main, keepDims},
        {"pad-into-conv", "Fold a Pad of zeros into Conv", Main, foldPad},
        {"gemm", "Turn MatMul and Add into Gemm", Main, makeGemm},
        {"scale-into-weights", "Fold BatchNormalization, Add and Mul into weights", Main,
         foldAffine},
        {"fold-constants", "Store what constants compute, unless the file would grow", Main,
         foldConstants},
        {"equal-sizes", "Compute each size once", Main, mergeSizes},
        {"equal-nodes", "Merge nodes that compute the same", Main, mergeNodes},
        {"move-transposes", "Move Transposes until they cancel", Main, cancelTransposes},
        {"store-constants", "Turn Constant nodes into weights", Last, storeConstants},
        {"equal-weights", "Store equal weights once", Last, mergeWeights},
    });
    return passes;
}

} // namespace smith
