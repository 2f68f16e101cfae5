#include "app/runner/trials.h"

#include <onnx/onnx_pb.h>

#include <condition_variable>
#include <thread>

namespace smith {
namespace {

Ort::Value filledTensor(const proto::Trial::Feed &feed)
{
    Ort::Value tensor = Ort::Value::CreateTensor(
        Ort::AllocatorWithDefaultOptions(), feed.dims().data(),
        static_cast<std::size_t>(feed.dims_size()), runtimeTypeOf(feed.element_type()));
    const std::string &pattern = feed.pattern();
    const std::size_t count = tensor.GetTensorTypeAndShapeInfo().GetElementCount();
    if (feed.element_type() == onnx::TensorProto::STRING) {
        for (std::size_t index = 0; index < count; ++index)
            *tensor.GetResizedStringTensorElementBuffer(index, 1) = pattern[index % pattern.size()];
    } else if (count > 0 && !pattern.empty()) {
        const std::span bytes(static_cast<char *>(tensor.GetTensorMutableRawData()),
                              tensor.GetTensorSizeInBytes());
        for (std::size_t offset = 0; offset < bytes.size(); offset += pattern.size())
            pattern.copy(&bytes[offset], bytes.size() - offset);
    }
    return tensor;
}

void describe(const std::exception &error, proto::TrialResult::Failure &failure)
{
    const auto *own = dynamic_cast<const Ort::Exception *>(&error);
    failure.set_message(error.what());
    failure.set_is_unimplemented(own == nullptr || own->GetOrtErrorCode() == ORT_NOT_IMPLEMENTED);
}

// Stops a run after a while. The runtime looks at that between nodes, so it only ends loops.
class Watchdog
{
public:
    explicit Watchdog(Ort::RunOptions &options)
        : m_thread([this, &options](const std::stop_token &stop) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(500),
                                                     [] { return false; });
              m_hasStopped = !stop.stop_requested();
              if (m_hasStopped)
                  options.SetTerminate();
          })
    {}

    bool hasStopped() const { return m_hasStopped; }

private:
    std::atomic<bool> m_hasStopped = false;
    std::jthread m_thread;
};

void attempt(Ort::Session &session, const Ort::RunOptions &options,
             const proto::Trial::Attempt &feeds, Elements elements, proto::TrialResult::Run &run)
try {
    std::vector<const char *> inputNames;
    std::vector<Ort::Value> inputs;
    for (const proto::Trial::Feed &feed : feeds.feed()) {
        inputNames.push_back(feed.name().c_str());
        inputs.push_back(filledTensor(feed));
    }
    const std::vector<std::string> names = session.GetOutputNames();
    const auto outputNames =
        names | std::views::transform(&std::string::c_str) | std::ranges::to<std::vector>();
    for (const Ort::Value &output :
         session.Run(options, inputNames.data(), inputs.data(), inputs.size(), outputNames.data(),
                     outputNames.size()))
        *run.add_output() = sendValue(output, elements);
} catch (const std::exception &error) {
    describe(error, *run.mutable_failure());
}

} // namespace

proto::TrialResult runTrial(const Ort::Env &environment, const proto::Trial &trial)
{
    proto::TrialResult result;
    try {
        Ort::SessionOptions options;
        options.SetGraphOptimizationLevel(ORT_DISABLE_ALL);
        options.SetIntraOpNumThreads(1); // starting threads would take longer than the node does
        options.DisableCpuMemArena();
        options.DisableMemPattern();
        Ort::Session session(environment, trial.model().data(), trial.model().size(), options);
        for (const proto::Trial::Attempt &feeds : trial.attempt()) {
            proto::TrialResult::Run &run = *result.add_run();
            Ort::RunOptions runOptions;
            std::optional<Watchdog> watchdog;
            if (trial.may_loop())
                watchdog.emplace(runOptions);
            attempt(session, runOptions, feeds,
                    trial.gives_elements() ? Elements::IntoMessage : Elements::Nowhere, run);
            run.set_was_stopped(run.has_failure() && watchdog && watchdog->hasStopped());
            if (run.was_stopped() || (!run.has_failure() && !trial.gives_elements()))
                break;
        }
    } catch (const std::exception &error) {
        describe(error, *result.mutable_load_failure());
    }
    return result;
}

} // namespace smith
