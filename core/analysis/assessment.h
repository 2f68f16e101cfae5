// What the edits so far amount to: the model as it would be saved, and its problems.
//
// Declared shapes are derived, not edited. The history holds only the user's edits; the corrections
// that a snapshot needs are worked out here, against the model as it was opened.
#pragma once

#include "core/analysis/analysis.h"

namespace smith {

struct Correction
{
    RecordId node = 0; // that makes the value
    std::string value;
    std::string before;
    std::string after;
    bool isOutput = false; // of the model
};

struct Assessment
{
    Ref<Analysis> analysis;
    Ref<Model> corrected; // the same snapshot if nothing needs correcting
    std::vector<Correction> corrections;
    Problems problems; // of the corrected model: errors first, then in the file's order
};

Assessment assess(const Ref<Analysis> &now, const Analysis &opened);

/// The errors of `after` that `before` did not have, leaving out those that a repair uncovered.
Problems addedErrors(const Assessment &before, const Assessment &after);
/// The new warnings which say that an edit may have done harm that cannot be checked.
Problems addedWarnings(const Assessment &before, const Assessment &after);

std::size_t countOf(const Problems &problems, Severity severity);
/// "node: message".
std::string describeProblem(const Problem &problem);
std::string describeCorrection(const Correction &correction);

} // namespace smith
