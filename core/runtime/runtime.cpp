#include "core/runtime/runtime.h"

#include "core/analysis/overview.h"
#include "core/base/process/child_process.h"
#include "core/base/process/runner_protocol.h"
#include "core/base/system/scratch_file.h"
#include "core/io/writer.h"
#include "core/model/bytes/wire.h"
#include "core/model/graph/dead_code.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/scope.h"
#include "core/model/summary.h"
#include "core/runtime/runnable_copy.h"
#include "proto/runner.pb.h"

#include <QFile>
#include <QTemporaryDir>

namespace smith {
namespace {

using SizeBytes = std::array<char, sizeof(std::uint64_t)>;

std::optional<std::string> whyNotRunnable(const Model &model)
{
    if (const auto opset = opsetVersion(model, {}, ""); opset > newestRunnableOpset)
        return formatted(
            "the model has opset {}, and ONNX Runtime runs up to {}; convert it with Model > "
            "Change the Opset or IR Version, or set-version --opset {}",
            *opset, newestRunnableOpset, newestOpset());
    if (model.proto().ir_version() > newestRunnableIrVersion)
        return formatted(
            "the model has IR version {}, and ONNX Runtime runs up to {}; lower it with Model > "
            "Change the Opset or IR Version, or set-version --ir {}",
            model.proto().ir_version(), newestRunnableIrVersion, int{onnx::IR_VERSION});
    if (model.graph->outputs.empty())
        return "the model has no outputs";
    return std::nullopt;
}

proto::RunnerValue headerOfInput(const RunValue &value, Patchwork &numbers)
{
    proto::RunnerValue header;
    header.set_kind(static_cast<proto::RunnerValue::Kind>(value.kind));
    for (const RunValue &item : value.items)
        *header.add_item() = headerOfInput(item, numbers);
    if (value.kind != RunValue::Kind::Tensor)
        return header;
    header.set_element_type(value.tensor.type->code);
    header.mutable_dims()->Assign(value.tensor.dims.begin(), value.tensor.dims.end());
    if (value.tensor.strings)
        header.mutable_text()->Assign(value.tensor.strings->begin(), value.tensor.strings->end());
    else
        numbers.append(value.tensor.bytes);
    return header;
}

// Only as much as leads to the probes, which may then run where the whole does not.
Result<Ref<Model>> cutToOutputs(const Ref<Model> &model, std::span<const std::string> outputs)
{
    GraphEditor editor(model);
    const NameSet kept(outputs.begin(), outputs.end());
    std::vector<Ref<ValueInfo>> infos = editor.declarations(editor.mainGraph(), Role::Output);
    std::erase_if(infos, [&](const Ref<ValueInfo> &info) { return !kept.contains(info->name()); });
    editor.setInterface(editor.mainGraph(), Role::Output, infos);
    eliminateDeadCode(editor);
    return editor.commit().transform([](const Committed &committed) { return committed.model; });
}

Result<> sendRequest(ChildProcess &runner, proto::RunRequest request, const Model &model,
                     std::span<const NamedValues> samples, const Progress &progress)
{
    TRY_ASSIGN(Patchwork payload, encodeModel(model));
    if (payload.size() > maxMessageSize)
        return fail(ErrorCode::Refused, "with its edits the model passes 2 GiB; save it first, "
                                        "which moves its weights to a data file");
    request.set_model_size(payload.size());
    for (const NamedValue &input : samples.front())
        request.add_input_name(input.name);
    for (const NamedValues &inputs : samples) {
        proto::RunRequest::Sample &sample = *request.add_sample();
        for (const NamedValue &input : inputs)
            *sample.add_input() = headerOfInput(input.value, payload);
    }
    runner.write(framedRequest(request));
    std::uint64_t sent = 0;
    const auto send = [&](std::string_view part) {
        runner.write(part); // if it has stopped listening, its reply says why
        return progress.advance(sent += part.size(), payload.size());
    };
    TRY(payload.streamTo(send, model.source));
    runner.send({});
    return progress.advance(0, 1); // the runtime does not say how far it is
}

Result<proto::RunReply> replyIn(const InputFile &file)
{
    SizeBytes bytes{};
    TRY(file.read(file.size() - bytes.size(), bytes));
    const auto size = std::bit_cast<std::uint64_t>(bytes);
    std::string text;
    TRY(file.append({file.size() - bytes.size() - size, std::min(size, file.size())}, text));
    proto::RunReply reply;
    if (!reply.ParseFromString(text))
        return fail(ErrorCode::Refused, "the runtime's reply is damaged");
    return reply;
}

// The runtime hands an optional value over as its content.
RunValue asDeclared(RunValue value, const Model &model, const Probe &probe)
{
    const onnx::TypeProto *type =
        probe.graph == model.graph->id ? declaredType(*model.graph, probe.name) : nullptr;
    if (type == nullptr || !type->has_optional_type() || value.kind == RunValue::Kind::Optional)
        return value;
    return {RunValue::Kind::Optional, {}, {std::move(value)}};
}

} // namespace

Result<std::vector<RunOutcome>> runOnEach(const Ref<Model> &model,
                                          std::span<const NamedValues> samples,
                                          const RunOptions &options, const Progress &progress)
{
    const auto allFail = [&](const RunFailure &failure) {
        return std::vector(samples.size(), RunOutcome{failure});
    };
    if (samples.empty())
        return {};
    TRY_ASSIGN(ScratchFile results, ScratchFile::create());
    std::optional<QTemporaryDir> profileFolder;
    const ProcessLimits limits{options.time, options.mebibytes, runnerProgram()};
    ChildProcess runner(limits, progress, results.heldPath());

    std::vector<Probe> wanted;
    if (options.givesOutputs) {
        for (const Ref<ValueInfo> &output : model->graph->outputs)
            wanted.push_back({model->graph->id, output->name()});
    }
    wanted.append_range(options.probes);
    TRY_ASSIGN(ProbedModel probed, withProbes(model, wanted, progress));
    if (!options.givesOutputs) {
        TRY_ASSIGN(probed.model, cutToOutputs(probed.model, probed.outputs));
    }
    if (const auto cause = whyNotRunnable(*probed.model))
        return allFail({*cause});

    proto::RunRequest request;
    // A name that is asked for twice would come back only once.
    const std::set<std::string> names(probed.outputs.begin(), probed.outputs.end());
    request.mutable_output_name()->Assign(names.begin(), names.end());
    request.set_shares_buffers(options.sharesBuffers);
    request.set_optimizes(options.optimizes && !options.profiles);
    if (options.profiles) {
        if (!profileFolder.emplace().isValid())
            return fail(ErrorCode::Unwritable, "cannot make a temporary folder: {}",
                        profileFolder->errorString().toStdString());
        request.set_profile_prefix(
            QFile::encodeName(profileFolder->filePath("profile")).toStdString());
        request.set_repeats(static_cast<std::uint32_t>(
            std::clamp<std::size_t>(20'000 / (countNodes(*model) + 1), 1, 10)));
    }
    TRY_ASSIGN(const RunnableCopy runnable, runnableCopy(probed.model, options.profiles));
    if (runnable.refersToSource) {
        request.set_source_path(pathToText(model->source->heldPath()));
        request.set_source_location(sourceLocation);
    }
    TRY(sendRequest(runner, request, *runnable.model, samples, progress));
    const auto ended = runner.waitForEnd();
    TRY(progress.advance(0, 0));
    TRY(verifyFiles(*probed.model));
    if (!ended)
        return allFail({.message = "ONNX Runtime " + ended.error().cause, .isOfMachine = true});

    TRY_ASSIGN(const Ref<InputFile> file, std::move(results).finish());
    TRY_ASSIGN(const proto::RunReply reply, replyIn(*file));
    if (reply.has_error())
        return allFail(explainRuntimeError(*model, reply.error()));
    std::vector<RunOutcome> outcomes;
    for (const proto::RunReply::Run &run : reply.run()) {
        RunOutcome &outcome = outcomes.emplace_back(RunOutcome{.seconds = run.seconds()});
        if (run.has_error()) {
            outcome.failure = explainRuntimeError(*model, run.error());
            continue;
        }
        std::map<std::string_view, const proto::RunnerValue *> headers;
        for (const auto &[name, header] : std::views::zip(names, run.output()))
            headers[name] = &header;
        for (const auto &[probe, name] : std::views::zip(wanted, probed.outputs))
            outcome.values.push_back(
                {probe.name, asDeclared(valueOfOutput(*headers.at(name), file), *model, probe),
                 probe.graph});
        if (options.profiles) {
            TRY_ASSIGN(outcome.profile, readProfile(*model, reply.profile()));
        }
    }
    return outcomes;
}

std::chrono::seconds timeToRun(const Model &model)
{
    constexpr std::uint64_t bytesPerSecond = 8U << 20U;
    return std::chrono::seconds(60 + (totalWeights(model).bytes / bytesPerSecond));
}

Result<RunOutcome> runModel(const Ref<Model> &model, const NamedValues &inputs,
                            const RunOptions &options, const Progress &progress)
{
    const auto runOnce = [&](const RunOptions &how) {
        return runOnEach(model, {&inputs, 1}, how, progress)
            .transform(
                [](std::vector<RunOutcome> outcomes) { return std::move(outcomes.front()); });
    };
    TRY_ASSIGN(RunOutcome outcome, runOnce(options));
    if (!outcome.failure || !options.optimizes || options.profiles)
        return outcome;
    RunOptions plain = options;
    plain.optimizes = false;
    TRY_ASSIGN(RunOutcome unoptimized, runOnce(plain));
    if (!unoptimized.failure)
        unoptimized.note = "it ran only with the runtime's optimiser off. With it on: " +
                           describeFailure(*outcome.failure);
    return unoptimized;
}

} // namespace smith
