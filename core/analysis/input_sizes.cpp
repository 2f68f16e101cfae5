#include "core/analysis/input_sizes.h"

#include "core/analysis/checks.h"
#include "core/analysis/inference/request.h"
#include "core/base/process/child_process.h"
#include "core/model/paths.h"
#include "core/model/summary.h"
#include "core/model/tensor/dimensions.h"
#include "proto/worker.pb.h"

#include <future>

namespace smith {

std::optional<std::string> openSizeName(const ValueInfo &input, int axis)
{
    const auto &size = input.proto().type().tensor_type().shape().dim(axis);
    if (isNumber(size))
        return std::nullopt;
    return isPlaceholderName(size.dim_param()) ? formatted("{}[{}]", input.name(), axis)
                                               : size.dim_param();
}

bool looksLikeImage(const ValueInfo &input)
{
    const auto &dims = input.proto().type().tensor_type().shape().dim();
    const auto isColours = [&](int axis) {
        return dims[axis].dim_value() == 3 || dims[axis].dim_value() == 1;
    };
    return dims.size() == 4 && (isColours(1) || isColours(3)) && !input.name().contains("past");
}

InputSizes openSizes(const Model &model)
{
    InputSizes sizes;
    for (const Ref<ValueInfo> &input : realInputs(*model.graph)) {
        const auto &dims = input->proto().type().tensor_type().shape().dim();
        for (int axis = 0; axis < dims.size(); ++axis) {
            if (const auto name = openSizeName(*input, axis))
                sizes.try_emplace(*name, looksLikeImage(*input) && axis > 0 ? 224 : 1);
        }
    }
    return sizes;
}

namespace {

Ref<Model>
withOpenSizesChanged(const Ref<Model> &model, const InputSizes &sizes,
                     const std::function<void(Dimension &, const InputSizes::value_type &)> &change)
{
    const auto changed = [&](const Ref<ValueInfo> &input) {
        return changedCopy(*input, [&](ValueInfo &copy) {
            for (int axis = 0; axis < input->proto().type().tensor_type().shape().dim_size();
                 ++axis) {
                if (const auto found = sizes.find(openSizeName(*input, axis).value_or(""));
                    found != sizes.end())
                    change(*copy.mutableProto()
                                .mutable_type()
                                ->mutable_tensor_type()
                                ->mutable_shape()
                                ->mutable_dim(axis),
                           *found);
            }
        });
    };
    return changedCopy(*model, [&](Model &copy) {
        changeGraph(copy, {}, [&](Graph &graph) {
            graph.inputs = SharedList<ValueInfo>(graph.inputs | std::views::transform(changed) |
                                                 std::ranges::to<std::vector>());
        });
    });
}

// Inference follows only sizes that have a name, so each gets one.
std::string nameForInference(const std::string &key)
{
    return formatted("size{}", std::hash<std::string>{}(key));
}

struct Sampling
{
    Ref<Model> named;
    std::optional<proto::InferenceReply> reply;
};

// All settings have the same names.
Sampling
inferAtSettings(const Ref<Model> &model, std::span<const InputSizes> settings,
                const std::set<std::string> &settled, const Progress &progress,
                const std::function<std::string(const std::string &)> &nameOf = nameForInference,
                proto::WorkerRequest request = {})
{
    for (const std::string &key : settings.front() | std::views::keys) {
        proto::WorkerRequest::OpenSize &size = *request.add_open_size();
        size.set_name(nameOf(key));
        size.set_is_settled(settled.contains(key));
    }
    for (const InputSizes &setting : settings) {
        const auto numbers = setting | std::views::values;
        request.add_setting()->mutable_size()->Assign(numbers.begin(), numbers.end());
    }
    Sampling sampling{
        withOpenSizesChanged(model, settings.front(), [&](Dimension &size, const auto &entry) {
            size.set_dim_param(nameOf(entry.first));
        })};
    const ProcessLimits limits;
    ChildProcess worker(limits, progress);
    Problems ignored;
    worker.send(workerRequest(*sampling.named, checkWiring(GraphIndex(*sampling.named), ignored),
                              {}, request));
    if (!worker.receive(sampling.reply.emplace()))
        sampling.reply.reset();
    return sampling;
}

std::vector<InputSizes> fittedAsIn(const Sampling &sampling, std::vector<InputSizes> settings)
{
    if (!sampling.reply)
        return settings;
    for (auto &&[setting, fitted] : std::views::zip(settings, sampling.reply->fitted_setting())) {
        for (auto &&[size, number] : std::views::zip(setting | std::views::values, fitted.size()))
            size = number;
    }
    return settings;
}

Ref<Analysis> analysisOf(const Sampling &sampling)
{
    auto analysis = std::make_shared<Analysis>();
    analysis->model = sampling.named;
    if (sampling.reply)
        analysis->takeReply(*sampling.reply);
    return analysis;
}

} // namespace

AliasedSizes inferWithAliases(const Ref<Model> &model, const InputSizes &setting,
                              const std::set<std::string> &settled, const Progress &progress)
{
    const std::map<std::string, std::string> aliases(std::from_range, sizeAliases(*model));
    proto::WorkerRequest request;
    request.set_asks_for_needs(true);
    const Sampling sampling = inferAtSettings(
        model, {&setting, 1}, settled, progress,
        [&](const std::string &key) { return aliases.at(key); }, request);
    AliasedSizes sizes{analysisOf(sampling), fittedAsIn(sampling, {setting}).front()};
    if (!sampling.reply)
        return sizes;
    const std::vector<std::string> keys(std::from_range, setting | std::views::keys);
    for (const proto::InferenceReply::SizeNeed &found : sampling.reply->size_need()) {
        SizeNeed &need = sizes.needs.emplace_back(keys.at(found.size()), found.sentence());
        if (found.is_tied())
            need.sources.emplace(std::from_range,
                                 found.source() | std::views::transform([&](std::uint32_t source) {
                                     return keys.at(source);
                                 }));
    }
    return sizes;
}

std::vector<InputSizes> fittedSizes(const Ref<Model> &model,
                                    const std::vector<InputSizes> &settings,
                                    const std::set<std::string> &settled, const Progress &progress)
{
    return fittedAsIn(inferAtSettings(model, settings, settled, progress), settings);
}

SampledPair inferSamples(const Ref<Model> &before, const Ref<Model> &after,
                         const std::vector<InputSizes> &preferred, const Progress &progress)
{
    const auto sampleAt = [&](const std::vector<InputSizes> &settings) {
        auto pending = std::async(std::launch::async, [&] {
            return analysisOf(inferAtSettings(after, settings, {}, progress));
        });
        const Sampling old = inferAtSettings(before, settings, {}, progress);
        return SampledPair{fittedAsIn(old, settings), analysisOf(old), pending.get()};
    };
    // Most models take the preferred sizes, and then one pass both fits and samples.
    SampledPair first = sampleAt(preferred);
    if (first.settings == preferred)
        return first;
    const SampledPair second = sampleAt(first.settings);
    return {first.settings, second.before, second.after};
}

Ref<Model> withInputSizes(const Ref<Model> &model, const InputSizes &sizes)
{
    const std::map<std::string, std::string> aliases(std::from_range, sizeAliases(*model));
    if (aliases.empty())
        return model;
    return withOpenSizesChanged(model, openSizes(*model), [&](Dimension &size, const auto &open) {
        if (const auto given = sizes.find(open.first); given != sizes.end())
            size.set_dim_value(given->second);
        else
            size.set_dim_param(aliases.at(open.first));
    });
}

} // namespace smith
