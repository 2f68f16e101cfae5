// onnxsmith-runner MEBIBYTES: runs one model, or many trials, with ONNX Runtime
// (proto/runner.proto). It registers no library of custom operators, whatever the model names.
#include "app/runner/trials.h"
#include "app/runner/values.h"
#include "core/base/system/path_text.h"
#include "core/base/system/process.h"

#include <QLibrary>

#include <google/protobuf/util/delimited_message_util.h>

#include <chrono>
#include <core/session/onnxruntime_session_options_config_keys.h>
#include <fstream>
#include <iostream>

namespace smith {
namespace {

std::string receiveBytes(std::uint64_t size)
{
    std::string bytes(size, '\0');
    readInput(bytes);
    return bytes;
}

// The library is loaded by hand, since its telemetry has to be off before any of its code runs.
void loadRuntime()
{
    qputenv("ORT_DISABLE_TELEMETRY", "1");
    QLibrary library(QString::fromStdString(
        pathToText(programFolder().parent_path() / "lib" / "onnxsmith" / "libonnxruntime")));
    const auto apiBase =
        reinterpret_cast<decltype(&OrtGetApiBase)>(library.resolve("OrtGetApiBase"));
    if (apiBase == nullptr)
        throw std::runtime_error(library.errorString().toStdString());
    Ort::InitApi(apiBase()->GetApi(ORT_API_VERSION));
}

Ort::SessionOptions optionsFor(const proto::RunRequest &request)
{
    Ort::SessionOptions options;
    options.SetGraphOptimizationLevel(request.optimizes() ? ORT_ENABLE_ALL : ORT_DISABLE_ALL);
    // A session without the optimiser runs once, so a second form of its weights would only take
    // memory.
    if (!request.optimizes()) {
        options.AddConfigEntry(kOrtSessionOptionsConfigDisablePrepacking, "1");
        options.DisableCpuMemArena();
    }
    // The pattern of allocations would serve the next run, and takes quadratic time to record.
    if (request.repeats() == 0)
        options.DisableMemPattern();
    // The C API has no other way to turn the sharing off, and with one thread it ignores the mode.
    if (!request.shares_buffers())
        options.SetExecutionMode(ORT_PARALLEL).SetInterOpNumThreads(2);
    // The client has checked where the data files are, and names them by their whole paths.
    options.AddConfigEntry(kOrtSessionOptionsModelExternalInitializersFileFolderPath,
                           fileSystemRoot);
    if (request.has_source_path()) {
        const std::span<char> source = mapForReading(request.source_path());
        options.AddExternalInitializersFromFilesInMemory({request.source_location()},
                                                         {source.data()}, {source.size()});
    }
    if (request.has_profile_prefix())
        options.EnableProfiling(request.profile_prefix().c_str());
    return options;
}

// The runtime has it open by now, so it needs no name, and no kill can leave it behind.
std::ifstream takeProfilerFile(const proto::RunRequest &request)
{
    if (!request.has_profile_prefix())
        return {};
    const Path folder = Path(request.profile_prefix()).parent_path();
    std::ifstream file;
    for (const auto &entry : std::filesystem::directory_iterator(folder)) {
        file.open(entry.path());
        std::filesystem::remove(entry);
    }
    std::filesystem::remove(folder);
    return file;
}

proto::RunRequest receiveRequest()
{
    std::array<char, sizeof(std::uint64_t)> size{};
    readInput(size);
    proto::RunRequest request;
    if (!request.ParseFromString(receiveBytes(std::bit_cast<std::uint64_t>(size))))
        throw std::runtime_error("the request is damaged");
    return request;
}

// `current` counts from 1, so that a crash names its trial.
int answerTrials(const Ort::Env &environment, const proto::RunRequest &request,
                 std::atomic<std::uint32_t> &current)
{
    proto::TrialReply reply;
    for (const proto::Trial &trial : request.trial()) {
        ++current;
        *reply.add_result() = runTrial(environment, trial);
    }
    return google::protobuf::util::SerializeDelimitedToFileDescriptor(reply, 1) ? 0 : noRoomStatus;
}

void runSample(Ort::Session &session, const proto::RunRequest &request,
               const proto::RunRequest::Sample &sample, proto::RunReply::Run &run)
{
    std::vector<const char *> inputNames;
    std::vector<Ort::Value> inputs;
    for (const auto &[name, header] : std::views::zip(request.input_name(), sample.input())) {
        if (Ort::Value value = receiveValue(header); value != nullptr) {
            inputNames.push_back(name.c_str());
            inputs.push_back(std::move(value));
        }
    }
    const auto outputNames = request.output_name() | std::views::transform(&std::string::c_str) |
                             std::ranges::to<std::vector>();
    std::vector<Ort::Value> outputs;
    try {
        double elapsed = 0;
        for (std::uint32_t repeat = 0; repeat <= request.repeats() && elapsed < 3; ++repeat) {
            const auto start = std::chrono::steady_clock::now();
            outputs = session.Run(Ort::RunOptions(), inputNames.data(), inputs.data(),
                                  inputs.size(), outputNames.data(), outputNames.size());
            run.set_seconds(
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
            elapsed += run.seconds();
        }
    } catch (const Ort::Exception &error) {
        return run.set_error(error.what());
    }
    for (const Ort::Value &output : outputs)
        *run.add_output() = sendValue(output, Elements::ToStandardOutput);
}

void runRequest(const Ort::Env &environment, const proto::RunRequest &request,
                proto::RunReply &reply)
{
    std::string model = receiveBytes(request.model_size());
    Ort::Session session(environment, model.data(), model.size(), optionsFor(request));
    std::string().swap(model);
    std::ifstream profile = takeProfilerFile(request);
    for (const proto::RunRequest::Sample &sample : request.sample())
        runSample(session, request, sample, *reply.add_run());
    if (request.has_profile_prefix()) {
        session.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions());
        reply.set_profile(std::string(std::istreambuf_iterator<char>(profile), {}));
    }
}

} // namespace
} // namespace smith

int main(int argc, char **argv)
try {
    using namespace smith;
    if (argc != 2) {
        std::cerr << "onnxsmith-runner is started by onnxsmith, not by hand\n";
        return 2;
    }
    static std::atomic<std::uint32_t> currentTrial = 0;
    confineThisProcess(std::stoull(argv[1]), currentTrial);
    proto::RunReply reply;
    try {
        loadRuntime();
        const Ort::Env environment(ORT_LOGGING_LEVEL_FATAL);
        const proto::RunRequest request = receiveRequest();
        if (!request.trial().empty())
            return answerTrials(environment, request, currentTrial);
        runRequest(environment, request, reply);
    } catch (const std::exception &error) {
        reply.set_error(error.what());
    }
    const std::string bytes = reply.SerializeAsString();
    const auto size = std::bit_cast<std::array<char, 8>>(std::uint64_t{bytes.size()});
    writeOutput(bytes);
    writeOutput({size.data(), size.size()});
    return std::fflush(stdout) == 0 ? 0 : smith::noRoomStatus;
} catch (const std::exception &) {
    return smith::noRoomStatus;
}
