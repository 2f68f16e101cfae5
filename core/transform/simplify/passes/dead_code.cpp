// Unlike `prune`, this keeps unknown operators and inputs with defaults.
#include "core/model/graph/dead_code.h"

#include "core/transform/simplify/simplify_passes.h"

namespace smith {

Result<std::size_t> removeDeadCode(Rewriter &rewriter)
{
    const bool isWhole = !rewriter.scope().selection;
    const auto mayEraseWeight = [&](ValueId weight) {
        return isWhole && !rewriter.graph().isFeedable(weight) && !rewriter.isSpokenFor(weight);
    };
    const DeadCode dead =
        eliminateDeadCode(rewriter.editor(), {std::bind_front(&Rewriter::mayErase, &rewriter),
                                              mayEraseWeight, isWhole});
    return dead.nodes + dead.weights + dead.functions;
}

} // namespace smith
