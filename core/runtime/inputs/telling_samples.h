// Random inputs that can tell two models apart. One batch of noise at usual sizes hides all that
// has to do with padding, a cache, a branch, a size of 1 or a remainder.
#pragma once

#include "core/runtime/inputs/inputs.h"

namespace smith {

constexpr std::size_t tellingSettingCount = 5;

/// Each with `preferredSizes` for all open sizes, which have yet to be fitted to the model. The
/// first is the most ordinary. A model with fixed sizes and no mask or switch has only that.
std::vector<InputChoices> tellingSamples(const Ref<Model> &model);

/// Whether it takes pictures or sound, whose scale its inputs do not tell.
bool takesSignals(const Ref<Model> &model);

} // namespace smith
