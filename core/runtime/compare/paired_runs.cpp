#include "core/runtime/compare/paired_runs.h"

#include "core/analysis/overview.h"
#include "core/model/summary.h"

#include <future>

namespace smith {

RunOptions boundedRun(const Model &model, bool optimizes)
{
    // To share buffers is what shows wrong declarations, but takes quadratic time to plan.
    constexpr std::uint64_t mostNodesToShare = 3000;
    return {.optimizes = optimizes,
            .sharesBuffers = countNodes(model) <= mostNodesToShare,
            .time = timeToRun(model),
            .mebibytes = 8192 + (3 * (totalWeights(model).bytes >> 20U))};
}

Result<Outcomes> runSide(const RunSide &side, const Progress &progress)
{
    const auto outcomes = runOnEach(side.model, side.samples, side.options, {progress.stop});
    TRY(progress.advance(0, 0));
    if (outcomes)
        return outcomes;
    return Outcomes(side.samples.size(),
                    {RunFailure{.message = outcomes.error().message,
                                .isOfMachine = outcomes.error().code == ErrorCode::Unwritable}});
}

Result<std::pair<Outcomes, Outcomes>> runSides(const RunSide &before, const RunSide &after,
                                               const Progress &progress)
{
    constexpr std::uint64_t mostBytesTwice = 1U << 30U;
    auto pending =
        std::async(totalWeights(*before.model).bytes <= mostBytesTwice ? std::launch::async
                                                                       : std::launch::deferred,
                   [&] { return runSide(before, progress); });
    TRY_ASSIGN(Outcomes news, runSide(after, progress));
    TRY_ASSIGN(Outcomes olds, pending.get());
    return std::pair(std::move(olds), std::move(news));
}

Rounding roundingOfWhole(const GraphIndex &model)
{
    const auto quantizes = [&](NodeId node) {
        return model.node(node).key().name == "QuantizeLinear";
    };
    return {.ofLargestFloat32 = 1e-3,
            .isQuantized = std::ranges::any_of(model.allNodes(), quantizes),
            .absolute = 5e-7};
}

bool drawsRandomNumbers(const GraphIndex &model)
{
    return std::ranges::any_of(model.allNodes(), [&](NodeId node) { return model.isRandom(node); });
}

} // namespace smith
