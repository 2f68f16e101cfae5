#include "core/base/process/runner_protocol.h"

#include "core/base/system/process.h"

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

} // namespace smith
