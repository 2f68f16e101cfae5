// Runs a snapshot with ONNX Runtime, in onnxsmith-runner. The model goes there through a pipe and
// its large weights stay where they are, so no copy of it is ever on disk.
#pragma once

#include "core/runtime/probes.h"
#include "core/runtime/profile.h"
#include "core/runtime/run_value.h"
#include "core/runtime/runtime_error.h"

namespace smith {

struct RunOptions
{
    std::vector<Probe> probes;
    bool givesOutputs = true; // without them, only what the probes need is run
    bool optimizes = true;
    /// The runtime takes quadratic time to plan that where sizes are open. It changes no result,
    /// but it can make a model with wrong declarations fail, so only a run that measures goes
    /// without.
    bool sharesBuffers = true;
    bool profiles = false; // which turns optimisation off
    std::chrono::milliseconds time = std::chrono::milliseconds::max();
    std::uint64_t mebibytes = std::uint64_t{1} << 30U;
};

struct RunOutcome
{
    std::optional<RunFailure> failure;
    /// The outputs, then the probes. They are in a nameless temporary file.
    NamedValues values;
    double seconds = 0;
    Profile profile;
    /// For the user, if it ran only with the optimiser off.
    std::string note;
};

/// Blocks until the run ends or is cancelled. What the runtime rejects is no error, but an outcome.
/// If only the optimiser fails, the model is run without it.
Result<RunOutcome> runModel(const Ref<Model> &model, const NamedValues &inputs,
                            const RunOptions &options = {}, const Progress &progress = {});

/// Loads the model once, and has one outcome for each sample. They all name the same inputs.
Result<std::vector<RunOutcome>> runOnEach(const Ref<Model> &model,
                                          std::span<const NamedValues> samples,
                                          const RunOptions &options, const Progress &progress);

/// Random inputs may send a Loop round for ever, so runs that the user did not start have this
/// limit.
std::chrono::seconds timeToRun(const Model &model);

} // namespace smith
