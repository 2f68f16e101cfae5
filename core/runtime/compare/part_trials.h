// Runs one part as it was and as it is, at several sizes and on several kinds of values.
#pragma once

#include "core/analysis/trials/trial_model.h"
#include "core/runtime/compare/finding.h"

namespace smith {

/// One of the two snapshots.
struct RegionSide
{
    explicit RegionSide(const Analysis &made)
        : analysis(made), index(*made.model), maker(index, made)
    {}

    const Analysis &analysis;
    const GraphIndex index;
    TrialMaker maker;
};

struct RegionPair
{
    Region before;
    Region after;
    bool isRewritten = false;
};

/// Formulas that are equal on paper part where values overflow, cancel or tie.
enum class ValueStyle : std::uint8_t { Ordinary, Large, FarFromZero, Zeros, Whole };

struct PartTrials
{
    struct Attempt
    {
        std::size_t setting = 0;
        ValueStyle style = ValueStyle::Ordinary;
    };

    proto::Trial before;
    proto::Trial after;
    std::vector<Attempt> attempts;
    std::uint64_t elements = 0; // of all attempts
};

/// Nothing if it has more than `mostElements` at every setting, or cannot stand alone.
std::optional<PartTrials> trialsOfPart(RegionSide &before, RegionSide &after,
                                       const RegionPair &pair, std::uint64_t mostElements);

struct PartOutcome
{
    Finding finding;
    PartTrials::Attempt attempt; // at which they differ
};
Result<PartOutcome> judgePart(std::span<const PartTrials::Attempt> attempts,
                              const proto::TrialResult &before, const proto::TrialResult &after);

} // namespace smith
