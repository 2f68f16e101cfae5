// Runs, verifications and diffs as the panels show them.
#pragma once

#include "core/runtime/classes.h"
#include "core/runtime/compare/verify.h"
#include "ui/overview/chart_card.h"
#include "ui/run/report_panel.h"

namespace smith {

RunReport emptyResultsReport();
RunReport runReport(const RunInputs &inputs, const RunOutcome &outcome, const ClassLabels &labels);
/// `baseline` is what the document was compared with: "the file on disk", ...
RunReport verificationReport(const Verification &verification, const Model &model,
                             const QString &baseline);
RunReport diffReport(const ModelDiff &diff, const QString &baseline);

RunReport emptyProfileReport();
RunReport profileReport(const RunInputs &inputs, const Profile &profile);
std::vector<ChartCard::Series> profileSeries(const Model &model, const Profile &profile);

} // namespace smith
