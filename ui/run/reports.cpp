#include "ui/run/reports.h"

#include "core/base/text.h"
#include "ui/theme/icons.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

constexpr std::size_t mostReportRows = 1000;

QIcon agreementIcon(Agreement agreement)
{
    if (agreement == Agreement::Inconclusive)
        return icon("info", &Theme::warning);
    return agreement == Agreement::Different ? icon("warning", &Theme::warning)
                                             : icon("check", &Theme::added);
}

RunReport::Row nodeRow(const QString &text, RecordId node)
{
    return {icon("forward", &Theme::accent), text,        {},
            Selection::ofNodes({node}),      "showGraph", RowTone::Link};
}

void addFailure(const RunFailure &failure, const QString &prefix, bool isOfDocument,
                RunReport &report)
{
    report.detail +=
        "\n" + prefix + asSentence(isOfDocument ? failure.message : describeFailure(failure));
    if (isOfDocument && failure.node != 0)
        report.rows.push_back(nodeRow("It fails at " + toQt(failure.nodeLabel), failure.node));
}

void addRemainder(std::size_t count, const char *command, RunReport &report)
{
    if (count > mostReportRows)
        report.rows.push_back({.text = toQt(formatted("and {} more, which the {} command lists",
                                                      grouped(count - mostReportRows), command)),
                               .tone = RowTone::Dim});
}

} // namespace

RunReport emptyResultsReport()
{
    return {icon("run"),
            "Nothing has been run yet",
            "Verify Edits runs the file on disk and your edited model on the same inputs, and "
            "shows where they part.",
            {},
            {{"Run", "run"}, {"Verify Edits", "verify"}, {"Inputs…", "runInputs"}}};
}

RunReport runReport(const RunInputs &inputs, const RunOutcome &outcome, const ClassLabels &labels)
{
    RunReport report{
        icon("check", &Theme::added),
        "Ran in " + toQt(durationText(outcome.seconds)),
        QString(toQt("On " + inputs.description + ". ") + asSentence(outcome.note)).trimmed(),
        {},
        {{"Inputs…", "runInputs"}}};
    if (outcome.failure) {
        report.symbol = severityIcon(true);
        report.headline = "The model does not run";
        addFailure(*outcome.failure, {}, true, report);
        return report;
    }
    report.buttons.push_back({"Save as Test Data…", "saveTestData"});
    const bool seesPicture = std::ranges::any_of(inputs.files | std::views::values, isPictureFile);
    for (const NamedValue &value : outcome.values | std::views::take(mostReportRows)) {
        // An embedding has the same shape as scores, so it takes labels or a picture to tell.
        const auto classes = classCountOf(value.value.tensor);
        const bool isClassifier =
            classes && (!fittedLabels(labels, *classes).empty() || seesPicture);
        report.rows.push_back(
            {icon("output"),
             displayName(value.name) +
                 (isClassifier ? "" : "  —  " + toQt(previewOf(value.value).value_or(""))),
             toQt(describeType(value.value)), Selection::ofValue(value.graph, value.name),
             "showTensor"});
        report.listsClasses = isClassifier && outcome.values.size() == 1;
        const auto samples =
            isClassifier ? bestClasses(value.value.tensor, 5, labels) : Failure(Error{});
        for (bool isBest = true;
             const ScoredClass &one : samples ? samples->front() : std::vector<ScoredClass>())
            report.rows.push_back(
                {.text = toQt(one.label),
                 .trailer = toQt(one.score),
                 .tone = std::exchange(isBest, false) ? RowTone::Heading : RowTone::Normal});
    }
    const auto counts = outcome.values | std::views::transform([](const NamedValue &value) {
                            return classCountOf(value.value.tensor).value_or(0);
                        });
    const auto fits = [&](std::size_t count) { return !fittedLabels(labels, count).empty(); };
    if (!labels.empty() && std::ranges::none_of(counts, fits) &&
        std::ranges::any_of(counts, std::identity()))
        report.detail += toQt(formatted(" No output has as many classes as the {}.",
                                        counted(labels.size(), "label")));
    addRemainder(outcome.values.size(), "run", report);
    return report;
}

RunReport verificationReport(const Verification &verification, const Model &model,
                             const QString &baseline)
{
    RunReport report{agreementIcon(verification.verdict()),
                     toQt(verdictOf(verification)),
                     QString("Against %1, %2.").arg(baseline, toQt(conditionsOf(verification))),
                     {},
                     {{"Inputs…", "runInputs"}}};
    if (const auto &divergence = verification.divergence)
        report.rows.push_back(nodeRow(toQt(formatted("The first difference is at {}  —  {}",
                                                     divergence->label, divergence->detail)),
                                      divergence->node));
    if (verification.oldFailure)
        addFailure(*verification.oldFailure, "The old model: ", false, report);
    if (verification.newFailure)
        addFailure(*verification.newFailure, {}, true, report);
    for (const ComparedValue &output : verification.values | std::views::take(mostReportRows)) {
        RunReport::Row &row = report.rows.emplace_back(
            output.deviation ? agreementIcon(output.deviation->agreement()) : icon("output"),
            displayName(output.name) + "  —  " + toQt(describeOutput(output)));
        if (output.isNew)
            std::tie(row.selection, row.command) =
                std::pair(Selection::ofValue(model.graph->id, output.name), "showTensor");
    }
    addRemainder(verification.values.size(), "diff", report);
    return report;
}

RunReport diffReport(const ModelDiff &diff, const QString &baseline)
{
    std::vector<std::string> notes = diff.notes;
    if (!diff.unread.empty())
        notes.push_back(diff.unread);
    RunReport report{
        diff.differences.empty()
            ? agreementIcon(diff.unread.empty() ? Agreement::Identical : Agreement::Inconclusive)
            : icon("edit", &Theme::warning),
        toQt(summarizeDiff(diff)),
        QString("Against %1%2.")
            .arg(baseline, notes.empty() ? "" : "; " + toQt(joined(notes, "; ")))};
    const std::array symbols{icon("add", &Theme::added), icon("remove", &Theme::error),
                             icon("edit", &Theme::warning)};
    const std::vector<Difference> listed = withWeightsAsOne(diff);
    for (const Difference &difference : listed | std::views::take(mostReportRows)) {
        const Selection ofNode =
            difference.node != 0 ? Selection::ofNodes({difference.node}) : Selection();
        report.rows.push_back(
            {symbols[static_cast<std::size_t>(difference.kind)],
             toQt(difference.subject + "  —  " + difference.detail),
             std::array{"added", "removed", ""}[static_cast<std::size_t>(difference.kind)],
             difference.value.empty()
                 ? ofNode
                 : Selection::ofValue(diff.after->graph->id, difference.value)});
    }
    addRemainder(listed.size(), "diff", report);
    return report;
}

RunReport emptyProfileReport()
{
    return {icon("time"),
            "No profile yet",
            "A profile shows the time that each node takes, here and on the graph.",
            {},
            {{"Profile", "profile"}, {"Inputs…", "runInputs"}}};
}

RunReport profileReport(const RunInputs &inputs, const Profile &profile)
{
    return {icon("time", &Theme::accent),
            toQt(formatted("{} in {}", durationText(profile.total),
                           counted(profile.nodes.size(), "node"))),
            toQt(formatted("The median of {} without optimisation, on {}.",
                           counted(static_cast<std::uint64_t>(profile.runs), "run"),
                           inputs.description)),
            {},
            {{"Profile Again", "profile"}, {"Inputs…", "runInputs"}}};
}

std::vector<ChartCard::Series> profileSeries(const Model &model, const Profile &profile)
{
    constexpr std::size_t mostBars = 30;
    Portions nodes;
    std::map<std::string, Portion> byOperator;
    std::unordered_map<RecordId, double> byNode;
    for (const NodeTime &time : profile.nodes) {
        const std::vector<RecordId> ids(time.node != 0 ? 1 : 0, time.node);
        if (nodes.size() < mostBars)
            nodes.push_back(
                {time.node != 0 ? time.label : time.op + " " + time.label, time.seconds, ids});
        Portion &portion = byOperator.try_emplace(time.op, time.op).first->second;
        portion.amount += time.seconds;
        portion.nodes.append_range(ids);
        byNode[time.node] = time.seconds;
    }
    Portions operators(std::from_range, byOperator | std::views::values);
    std::ranges::stable_sort(operators, std::greater(), &Portion::amount);
    std::vector<double> amounts(model.graph->nodes.size());
    forEachNode(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        if (!graph.function)
            amounts[graph.steps.empty() ? position : graph.steps.front().node] += byNode[node.id];
    });
    constexpr ChartCard::Unit unit = ChartCard::Unit::Seconds;
    return {{"Nodes", unit, nodes},
            {"Operators", unit, operators},
            {"Modules", unit, portionsByModule(*model.graph, buildModuleTree(model), amounts)}};
}

} // namespace smith
