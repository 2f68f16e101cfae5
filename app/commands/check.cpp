#include "app/commands/commands.h"
#include "core/analysis/assessment.h"
#include "core/base/text.h"

#include <QJsonArray>
#include <QJsonObject>

namespace smith {
namespace {

Result<ExitStatus> runCheck(const ReportOptions &options)
{
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    TRY_ASSIGN(const Ref<Analysis> analysis, analyze(opened.model));
    const Problems problems = assess(analysis, *analysis).problems;
    const std::size_t errors = countOf(problems, Severity::Error);
    QJsonArray list;
    for (const Problem &problem : problems) {
        const char *severity = problem.severity == Severity::Error ? "error" : "warning";
        if (options.isJson)
            list.append(QJsonObject{{"severity", severity},
                                    {"rule", jsonText(ruleId(problem.rule))},
                                    {"node", jsonText(problem.nodeLabel)},
                                    {"message", jsonText(problem.message)}});
        else
            printLine(std::format("{}: {}", severity, describeProblem(problem)));
    }
    if (options.isJson)
        printJson(QJsonObject{{"problems", list}});
    else
        printLine(problems.empty() ? "No problems."
                                   : counted(errors, "error") + ", " +
                                         counted(problems.size() - errors, "warning"));
    return errors > 0 ? ExitStatus::Negative : ExitStatus::Done;
}

} // namespace

const Command checkCommand{"check", "List a model's errors and warnings",
                           "  onnxsmith check model.onnx\n"
                           "  onnxsmith check model.onnx --json",
                           [](CLI::App &parser) { return declareReport(parser, runCheck); }};

} // namespace smith
