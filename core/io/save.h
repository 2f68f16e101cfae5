// Saves a model atomically: whatever goes wrong, the path holds the old model or the new one.
#pragma once

#include "core/base/progress.h"
#include "core/io/storage.h"

namespace smith {

/// What to do if another program has written the model's own path since it was opened or saved.
enum class NewerFile : std::uint8_t { Refuse, Overwrite };

struct SavedModel
{
    Storage storage;
    std::vector<std::string> notes; // what happened to external data, for the user
};

/// External data stays where it is, or is copied if `destination` would not find it. A symbolic
/// link is followed and kept. Safe on any thread.
Result<SavedModel> saveModel(const Ref<Model> &model, const Storage &storage,
                             const Path &destination, NewerFile newerFile = NewerFile::Refuse,
                             const Progress &progress = {});

} // namespace smith
