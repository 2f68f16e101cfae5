#include "core/analysis/trials/runtime_messages.h"

#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"

#include <QRegularExpression>

namespace smith {
namespace {

QString plainRuntimeText(QString text)
{
    static const std::array<std::pair<QRegularExpression, const char *>, 6> rewrites{{
        {QRegularExpression(R"(\s+)"), " "},
        {QRegularExpression(R"(^.*Status Message: )"), ""},
        {QRegularExpression(R"(\S+\.(cc|h|cpp):\d+ .*? was false\. (?=\S))"), ""},
        {QRegularExpression(
             R"(\S+\.(cc|h|cpp):\d+ ([^()]*(\((?:[^()]|(?3))*\))( const)?( \[with [^\]]*\])? )?)"),
         ""},
        {QRegularExpression(
             R"(\[ONNXRuntimeError\] : \d+ : \w+ : |Fatal error: |\[(Shape|Type)InferenceError\] |This is an invalid model\. |Exception during initialization: )"),
         ""},
        {QRegularExpression(R"(^Node \(.*?\) Op \(\w+\) )"), ""},
    }};
    for (const auto &[pattern, replacement] : rewrites)
        text.replace(pattern, replacement);
    return text.trimmed();
}

} // namespace

RuntimeMessage readRuntimeMessage(std::string_view message)
{
    constexpr std::size_t mostBytes = 8000;
    static const QRegularExpression unknown(
        "is not a registered function/op|No Op registered for|does not have type information|type "
        "inference failed");
    static const QRegularExpression unsupported(
        "Could not find an implementation|Failed to find kernel|MLDataType for|not currently "
        "registered|construct locale|only \\*guarantees\\* support");
    static const QRegularExpression shortage(
        "bad_alloc|Failed to allocate|has no room for the results");
    static const QRegularExpression mention(
        R"re(Name:'(.*?)' Status|with name '([^']*)'|[Nn]ode \((.*?)\) |Node, \("([^"]*)"|Node ?: ?(\S+)|Node\((.*?)\) |node name:? \(?([^\s,)]+))re");
    static const QRegularExpression missingOperator(
        R"(:(\S+)\(-?\d+\) is not a registered|No Op registered for (\S+))");
    const auto lastCapture = [](const QRegularExpressionMatch &match) {
        return match.captured(match.lastCapturedIndex()).toStdString();
    };

    const QString text = QString::fromUtf8(message.substr(0, mostBytes));
    RuntimeMessage read{.isShortage = text.contains(shortage),
                        .needsCustomOperator = text.contains("is not a registered function/op"),
                        .isOfInference = text.contains("Inference"),
                        .isOfShapeInference = text.contains("ShapeInferenceError"),
                        .missingOperator = lastCapture(missingOperator.match(text)),
                        .text = plainRuntimeText(text).toStdString()};
    if (text.contains(unknown))
        read.refusal = Refusal::UnknownOperator;
    else if (read.isShortage || text.contains(unsupported))
        read.refusal = Refusal::Unsupported;
    for (const QRegularExpressionMatch &match : mention.globalMatch(text))
        read.nodeNames.push_back(lastCapture(match));
    return read;
}

Refusal refusalOf(const proto::TrialResult::Failure &failure)
{
    const Refusal refusal = readRuntimeMessage(failure.message()).refusal;
    return refusal == Refusal::Invalid && failure.is_unimplemented() ? Refusal::Unsupported
                                                                     : refusal;
}

std::string plainMessageOf(const proto::TrialResult::Failure &failure)
{
    static const QRegularExpression preamble(
        R"(^(In Node, \(.*\) , Error |Type Error: |Error )| in node \(\)| of node \(\)|\.+$)");
    return printable(elided(QString::fromStdString(readRuntimeMessage(failure.message()).text)
                                .remove(preamble)
                                .toStdString(),
                            400));
}

bool isRuntimeGap(OpKey op, std::string_view message)
{
    // Parts of the runtime's messages. tests/peer/backend_test.py finds any that is missing.
    static const RuleTable<std::vector<std::string_view>> gaps{
        {"ConvInteger", {"Non per-tensor quantization"}},
        {"DFT", {"is_onesided and inverse"}},
        {"GRU", {"Batchwise recurrent operations"}},
        {"LSTM", {"Batchwise recurrent operations"}},
        {"RNN", {"Batchwise recurrent operations"}},
    };
    const auto *parts = gaps.find(op);
    return parts != nullptr && std::ranges::any_of(*parts, [&](std::string_view part) {
               return message.contains(part);
           });
}

} // namespace smith
