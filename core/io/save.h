// Saves a model atomically: whatever goes wrong, the path holds the old model or the new one.
#pragma once

#include "core/base/progress.h"
#include "core/io/destination.h"

namespace smith {

enum class WeightPlace : std::uint8_t {
    Unchanged, // unless the file would pass 2 GiB
    External,
    Embedded,
};

struct SaveOptions
{
    NewerFile newerFile = NewerFile::Refuse;
    WeightPlace weights = WeightPlace::Unchanged;
    std::optional<DataForm> form; // for all tensors in the model's own file
    bool acceptsLoss = false;     // of what a text format cannot hold
};

struct SavedModel
{
    Storage storage;
    std::vector<std::string> notes; // what happened to external data or was lost, for the user
};

/// In the format that the extension names. External data stays where it is, or is copied if
/// `destination` would not find it. A symbolic link is followed and kept. Safe on any thread.
Result<SavedModel> saveModel(const Ref<Model> &model, const Storage &storage,
                             const Path &destination, const SaveOptions &options = {},
                             const Progress &progress = {});

} // namespace smith
