#include "app/commands/commands.h"
#include "app/commands/sizes_option.h"
#include "core/analysis/assessment.h"
#include "core/base/text.h"
#include "core/transform/catalog/catalog.h"
#include "core/transform/targets/fit.pb.h"
#include "core/transform/targets/target_check.h"

#include <QJsonArray>
#include <QJsonObject>

namespace smith {
namespace {

Result<ExitStatus> runCheck(const ReportOptions &options, const std::string &targetName,
                            const SizesOption &sizes)
{
    TRY_ASSIGN(const Ref<DeploymentTarget> target,
               targetName.empty() ? Ref<DeploymentTarget>() : findDeploymentTarget(targetName));
    TRY_ASSIGN(const OpenedModel opened, openModel(options.model));
    TRY_ASSIGN(const Ref<Analysis> analysis, analyze(opened.model));
    Assessment assessment = assess(analysis, *analysis);
    if (!sizes.assignments.empty()) {
        TRY_ASSIGN(const Ref<SizeView> view, sizes.viewOf(opened.model));
        addSizeProblems(assessment, *view);
    }
    if (target)
        addTargetProblems(assessment, *target);
    const Problems &problems = assessment.problems;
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
            printLine(formatted("{}: {}", severity, describeProblem(problem)));
    }
    if (options.isJson)
        printJson(QJsonObject{{"problems", list}});
    else
        printLine(problems.empty() ? "No problems."
                                   : counted(errors, "error") + ", " +
                                         counted(problems.size() - errors, "warning"));
    return errors > 0 ? ExitStatus::Negative : ExitStatus::Done;
}

CommandAction declareCheck(CLI::App &parser)
{
    const auto options = std::make_shared<ReportOptions>();
    const auto target = std::make_shared<std::string>();
    addModelArgument(parser, options->model);
    addJsonFlag(parser, options->isJson);
    parser
        .add_option("--target", *target,
                    "Also list what this cannot run: " +
                        optionsOf(*proto::Fit::descriptor()).front().help())
        ->type_name("NAME|FILE");
    const auto sizes = std::make_shared<SizesOption>();
    sizes->addTo(parser);
    return [options, target, sizes] { return runCheck(*options, *target, *sizes); };
}

} // namespace

const Command checkCommand{"check", "List a model's errors and warnings",
                           "  onnxsmith check model.onnx\n"
                           "  onnxsmith check model.onnx --target tensorrt --json",
                           declareCheck};

} // namespace smith
