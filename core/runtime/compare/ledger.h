// Lists the parts that an edit has changed, and what is known of each. A value that both snapshots
// have by one name has to be the same in both, so between such values lie parts that can be run by
// themselves, with no memory for the whole model.
#pragma once

#include "core/analysis/analysis.h"
#include "core/runtime/compare/finding.h"
#include "core/runtime/probes.h"

namespace smith {

class TrialRunner;

/// One entry stands for all parts that differ only in their names.
struct ChangedPart
{
    Finding finding;
    /// Otherwise only its operator has another version.
    bool isRewritten = true;
    /// What it gives, by names that both models have.
    std::vector<Probe> results;
    std::uint64_t elements = 0; // of those, at the largest setting; 0 if that is not known
    /// The nodes that the edit has to leave alone if the part is wrong.
    std::vector<RecordId> oldNodes;
    /// If it differed on ordinary values: at which setting of the sizes. The whole model may clear
    /// it there, since a rewrite can rest on what comes before it.
    std::optional<std::size_t> alarmSetting;
};

class Ledger
{
public:
    /// The analyses have samples for the same settings, and must outlive this.
    Ledger(const Analysis &before, const Analysis &after);
    ~Ledger();

    /// Runs the parts that are small enough.
    Result<> runSmallParts(TrialRunner &runner, const Progress &progress);
    /// Runs the rewritten ones of which nothing is known yet, one at a time and at nearly any size.
    Result<> runLargeParts(TrialRunner &runner, const Progress &progress);

    std::vector<ChangedPart> parts;

private:
    class Runs;
    std::unique_ptr<Runs> m_runs;
};

} // namespace smith
