#include "core/analysis/trials/dead_branches.h"

#include "core/analysis/trials/runtime_messages.h"
#include "core/io/writer.h"
#include "core/model/tensor_walk.h"

namespace smith {
namespace {

// Nothing if it is too large to load after every edit, or its weights cannot be read.
std::optional<std::string> selfContainedBytes(const Ref<Model> &model)
{
    constexpr std::uint64_t mostBytes = std::uint64_t{256} << 20U;
    bool isReadable = true;
    const Ref<Model> embedded = mapTensors(model, [&](const Ref<Tensor> &tensor) {
        if (!tensor->isExternal())
            return tensor;
        const auto inside = dataOf(*tensor).and_then(
            [&](const TensorData &data) { return withData(*tensor, data, DataForm::Raw); });
        isReadable = isReadable && inside;
        return inside.value_or(tensor);
    });
    const auto content = encodeModel(*embedded);
    if (!isReadable || !content || content->size() > mostBytes)
        return std::nullopt;
    auto bytes = content->bytes(model->source);
    return bytes ? std::optional(*std::move(bytes)) : std::nullopt;
}

} // namespace

Result<> judgeDeadBranches(Analysis &analysis, TrialRunner &runner)
{
    if (analysis.deadConflicts.empty())
        return {};
    // Any other error would make the runtime refuse the model too.
    const bool isOtherwiseSound =
        analysis.conflicts.empty() &&
        !std::ranges::contains(analysis.problems, Severity::Error, &Problem::severity);
    bool isRefused = false;
    if (auto bytes = isOtherwiseSound ? selfContainedBytes(analysis.model) : std::nullopt) {
        std::vector<proto::Trial> trials(1);
        trials.front().set_model(*std::move(bytes));
        TRY_ASSIGN(const auto results, runner.run(std::move(trials)));
        isRefused = readRuntimeMessage(results.front().load_failure().message()).isOfInference;
    }
    for (const Analysis::Conflict &conflict : analysis.deadConflicts)
        analysis.problems.push_back(
            {isRefused ? Severity::Error : Severity::Warning,
             ProblemKind::DeadBranch,
             {conflict.node},
             {},
             conflict.message +
                 (isRefused ? "; its branch is never taken, but ONNX Runtime refuses to load it"
                            : "; its branch is never taken")});
    return {};
}

} // namespace smith
