#include "core/runtime/runtime_error.h"

#include "core/analysis/trials/runtime_messages.h"
#include "core/base/text.h"
#include "core/model/paths.h"
#include "core/runtime/runnable_copy.h"

#include <QRegularExpression>

namespace smith {
namespace {

// Of several nodes that the message names, the last one is the innermost.
std::optional<NodePath> namedNode(const Model &model, const RuntimeMessage &message)
{
    const std::vector<std::string> &names = message.nodeNames;
    const std::string &op = message.missingOperator;
    std::optional<NodePath> found;
    std::ptrdiff_t best = -1;
    forEachNode(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        const std::string tag = formatted("{}{}", nodeTag, node.id);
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
    const RuntimeMessage message = readRuntimeMessage(error);
    RunFailure failure;
    if (const auto path = namedNode(model, message))
        failure = {{}, nodeAt(model, *path).id, nodeLabel(model, *path)};
    static const QRegularExpression tag(QString::fromUtf8(nodeTag) + R"(\d+)");
    failure.message =
        "ONNX Runtime: " +
        printable(elided(QString::fromStdString(message.text)
                             .replace(tag, QString::fromUtf8(failure.nodeLabel).remove('\\'))
                             .toStdString(),
                         1000));
    failure.isModelsFault = message.refusal == Refusal::Invalid;
    failure.isOfMachine = message.isShortage;
    if (message.needsCustomOperator)
        failure.message += "; libraries of custom operators are never loaded";
    return failure;
}

std::string describeFailure(const RunFailure &failure)
{
    return failure.nodeLabel.empty() ? failure.message : failure.nodeLabel + ": " + failure.message;
}

} // namespace smith
