// Makes sure that a model which is saved to some path finds its external data there. No existing
// data file is ever altered: other models may use it.
#pragma once

#include "core/base/progress.h"
#include "core/io/storage.h"

namespace smith {

class DataPlacement
{
public:
    DataPlacement(Path destination, const Progress &progress);
    DataPlacement(const DataPlacement &) = delete;
    DataPlacement &operator=(const DataPlacement &) = delete;
    /// Removes the copies, unless they were kept.
    ~DataPlacement();

    /// The file that holds the data of `file` beside the destination, which is no link: one that is
    /// equal to it, or a copy, under a fresh name if its own is taken.
    Result<Ref<DataFile>> place(const Ref<DataFile> &file);
    void keep() { m_created.clear(); }

private:
    Result<Ref<DataFile>> copy(const InputFile &source, const std::string &location);

    Path m_destination;
    const Progress &m_progress;
    std::vector<Path> m_created; // files and folders, in order of creation
};

} // namespace smith
