#include "core/runtime/inputs/telling_samples.h"

namespace smith {
namespace {

struct TellingSetting
{
    std::int64_t batch = 1;
    std::int64_t past = 0;
    /// Lengths and the sides of pictures take these in turn, so that neighbours differ.
    std::array<std::int64_t, 4> lengths{};
    std::array<std::int64_t, 2> sides{};
    RandomStyle style;
};

// Between them they leave every remainder by 2, 3 and 4. The third is a decoder's later step.
constexpr std::array<TellingSetting, tellingSettingCount> tellingSettings{{
    {1, 0, {8, 5, 7, 3}, {224, 224}},
    {2, 3, {4, 7, 3, 6}, {64, 96}, {Padding::Left, true}},
    {3, 4, {1, 5, 2, 7}, {37, 42}, {Padding::Right, false}},
    {1, 1, {3, 1, 6, 2}, {7, 3}, {Padding::Left, true}},
    {4, 2, {6, 2, 1, 5}, {35, 32}, {Padding::Right, false}},
}};

InputSizes sizesAt(const TellingSetting &setting, std::span<const WantedInput> inputs,
                   const std::set<std::string> &caches)
{
    constexpr std::int64_t usualSide = 224;
    constexpr std::int64_t usualLength = 8;
    const InputSizes likely = likelyRunSizes(inputs);
    InputSizes sizes;
    std::size_t lengths = 0;
    std::size_t sides = 0;
    const auto choose = [&](const std::string &name) {
        const std::int64_t usual = likely.at(name);
        if (usual == 0 || caches.contains(name))
            return setting.past;
        if (usual == 1 && sizes.empty())
            return setting.batch;
        if (usual <= usualLength)
            return setting.lengths[lengths++ % setting.lengths.size()];
        const std::int64_t side = setting.sides[sides++ % setting.sides.size()];
        // Sound at half the rate comes in pieces of half the length.
        if (usual > usualSide && setting.batch == 2)
            return usual / 2;
        // A streaming model gets each piece with the end of the one before it.
        if (usual > usualSide && setting.batch == 3)
            return usual + (usual / 8);
        return &setting == tellingSettings.data() ? usual : std::min(side, usual + 3);
    };
    for (const WantedInput &input : inputs) {
        const int rank = input.declaration->proto().type().tensor_type().shape().dim_size();
        for (int axis = 0; axis < rank; ++axis) {
            if (const auto name = openSizeName(*input.declaration, axis);
                name && !sizes.contains(*name)) {
                // A size without a name may be a state's batch or a length, so it gets both.
                const bool mayBeBatch = axis == 0 || (name->ends_with(']') && setting.batch <= 3);
                const bool isLaterBatch =
                    mayBeBatch && likely.at(*name) == 1 && !caches.contains(*name) &&
                    (name->ends_with(']') || &setting == tellingSettings.data());
                const std::int64_t size = isLaterBatch ? setting.batch : choose(*name);
                sizes[*name] = size;
            }
        }
    }
    limitElements(inputs, sizes, 1U << 18U);
    return sizes;
}

} // namespace

std::vector<InputChoices> tellingSamples(const Ref<Model> &model)
{
    const std::vector<WantedInput> inputs = wantedInputs(model);
    const GraphIndex index(*model);
    std::set<std::string> caches;
    std::set<std::string> others;
    bool hasSwitch = false;
    for (const WantedInput &input : inputs) {
        const auto &type = input.declaration->proto().type().tensor_type();
        const InputRole role = roleOfInput(index, *input.declaration);
        hasSwitch = hasSwitch || role.isMask || role.expected ||
                    type.elem_type() == onnx::TensorProto::BOOL;
        for (int axis = 0; axis < type.shape().dim_size(); ++axis) {
            if (const auto name = openSizeName(*input.declaration, axis))
                (axis == role.cacheAxis ? caches : others).insert(*name);
        }
    }
    const bool hasOpenSizes = !caches.empty() || !others.empty();
    // A name that new steps have too cannot be empty.
    std::erase_if(caches, [&](const std::string &name) { return others.contains(name); });
    std::vector<InputChoices> samples;
    const std::size_t count = hasOpenSizes ? tellingSettings.size() : (hasSwitch ? 3 : 1);
    for (const TellingSetting &setting : tellingSettings | std::views::take(count))
        samples.push_back({.seed = samples.size(),
                           .preferredSizes = sizesAt(setting, inputs, caches),
                           .style = setting.style});
    return samples;
}

bool takesSignals(const Ref<Model> &model)
{
    const GraphIndex index(*model);
    return std::ranges::any_of(wantedInputs(model), [&](const WantedInput &input) {
        return looksLikeImage(*input.declaration) || roleOfInput(index, *input.declaration).isSound;
    });
}

} // namespace smith
