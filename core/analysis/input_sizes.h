// The sizes that a model's inputs leave open, and the model with numbers in their place.
#pragma once

#include "core/analysis/analysis.h"
#include "core/base/result.h"

namespace smith {

/// By the size's name, or `INPUT[AXIS]` for one that has none.
using InputSizes = std::map<std::string, std::int64_t>;

/// An open size's key in InputSizes; nothing for a size that is a number.
std::optional<std::string> openSizeName(const ValueInfo &input, int axis);
bool looksLikeImage(const ValueInfo &input);

/// Each with a likely value: 224 for the sides of an image, otherwise 1.
InputSizes openSizes(const Model &model);

/// Each open size's key with a short name for it, such as `N` or `H`, in the order of the inputs.
using SizeAliases = std::vector<std::pair<std::string, std::string>>;
SizeAliases sizeAliases(const Model &model);
/// Takes aliases for the keys that they stand for. Fails at a name that is neither.
Result<InputSizes> resolveAliases(const Model &model, const InputSizes &given);

/// What the nodes need of an open size.
struct SizeNeed
{
    std::string key;
    std::string sentence; // what follows the size's name: "must be even", "is past+seq"
    /// Set for a tied size: the keys that it follows from.
    std::optional<std::vector<std::string>> sources;
};

struct AliasedSizes
{
    Ref<Analysis> analysis; // in which the sizes go by their aliases
    InputSizes fitted;
    std::vector<SizeNeed> needs;
};
/// Fits one setting of the sizes, as `fittedSizes` does.
AliasedSizes inferWithAliases(const Ref<Model> &model, const InputSizes &setting,
                              const std::set<std::string> &settled, const Progress &progress);

/// Changes as few sizes as it takes for the nodes to fit together, and none of `settled`. It blocks
/// while the worker runs, and changes nothing if that fails.
std::vector<InputSizes> fittedSizes(const Ref<Model> &model,
                                    const std::vector<InputSizes> &settings,
                                    const std::set<std::string> &settled, const Progress &progress);

/// The values of both have a sample for each setting. Their models are copies in which the sizes
/// have other names.
struct SampledPair
{
    std::vector<InputSizes> settings;
    Ref<Analysis> before;
    Ref<Analysis> after;
};

/// At the settings nearest to the preferred ones that fit the model before an edit.
SampledPair inferSamples(const Ref<Model> &before, const Ref<Model> &after,
                         const std::vector<InputSizes> &preferred, const Progress &progress);

/// For inference only: just the inputs change. Sizes without a number take their aliases.
Ref<Model> withInputSizes(const Ref<Model> &model, const InputSizes &sizes);

} // namespace smith
