#include "core/run/runtime_error.h"

#include "core/base/text.h"
#include "core/model/paths.h"
#include "core/process/runner_protocol.h"
#include "core/process/trial_runner.h"
#include "core/run/runnable_copy.h"

#include <QRegularExpression>

namespace smith {
namespace {

// An error in a subgraph is wrapped in those of the nodes around it, so the last one is meant.
std::optional<NodePath> namedNode(const Model &model, const QString &error)
{
    static const QRegularExpression mention(
        R"re(Name:'(.*?)' Status|with name '([^']*)'|[Nn]ode \((.*?)\) |Node, \("([^"]*)"|Node ?: ?(\S+)|Node\((.*?)\) |node name:? \(?([^\s,)]+))re");
    static const QRegularExpression missingOperator(
        R"(:(\S+)\(-?\d+\) is not a registered|No Op registered for (\S+))");
    std::vector<std::string> names;
    for (const QRegularExpressionMatch &match : mention.globalMatch(error))
        names.push_back(match.captured(match.lastCapturedIndex()).toStdString());
    const QRegularExpressionMatch missing = missingOperator.match(error);
    const std::string op = missing.captured(missing.lastCapturedIndex()).toStdString();

    std::optional<NodePath> found;
    std::ptrdiff_t best = -1;
    forEachNode(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        const std::string tag = std::format("{}{}", nodeTag, node.id);
        // An inlined function puts its name before those of its nodes.
        const auto last = std::ranges::find_last_if(names, [&](const std::string &name) {
            return name.ends_with(tag) ||
                   (!node.name().empty() &&
                    (name == node.name() || (graph.function && name.ends_with("_" + node.name()))));
        });
        const std::ptrdiff_t byOperator = !op.empty() && node.op() == op ? 0 : -1;
        if (const std::ptrdiff_t rank =
                last.empty() ? byOperator : last.begin() - names.begin() + 1;
            rank > best) {
            best = rank;
            found = NodePath{graph, position};
        }
    });
    return found;
}

} // namespace

RunFailure explainRuntimeError(const Model &model, std::string_view error)
{
    const QString text = QString::fromUtf8(error.substr(0, 8000));
    RunFailure failure;
    if (const auto path = namedNode(model, text))
        failure = {{}, nodeAt(model, *path).id, nodeLabel(model, *path)};
    static const QRegularExpression tag(QString::fromUtf8(nodeTag) + R"(\d+)");
    failure.message =
        "ONNX Runtime: " +
        printable(elided(plainRuntimeText(text)
                             .replace(tag, QString::fromUtf8(failure.nodeLabel).remove('\\'))
                             .toStdString(),
                         1000));
    proto::TrialResult::Failure cause;
    cause.set_message(error);
    failure.isModelsFault = refusalOf(cause) == Refusal::Invalid;
    static const QRegularExpression shortage(
        "bad_alloc|Failed to allocate|has no room for the results");
    failure.isOfMachine = text.contains(shortage);
    failure.isModelsFault = failure.isModelsFault && !failure.isOfMachine;
    if (text.contains("is not a registered function/op"))
        failure.message += "; libraries of custom operators are never loaded";
    return failure;
}

std::string describeFailure(const RunFailure &failure)
{
    return failure.nodeLabel.empty() ? failure.message : failure.nodeLabel + ": " + failure.message;
}

} // namespace smith
