#include "core/process/runner_protocol.h"

#include "core/system/process.h"

#include <QRegularExpression>

namespace smith {

Path runnerProgram()
{
    return programFolder() / "onnxsmith-runner";
}

std::string framedRequest(const proto::RunRequest &request)
{
    const std::string bytes = request.SerializeAsString();
    const auto size =
        std::bit_cast<std::array<char, sizeof(std::uint64_t)>>(std::uint64_t{bytes.size()});
    return std::string(size.begin(), size.end()) + bytes;
}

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

} // namespace smith
