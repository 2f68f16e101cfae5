// Makes sure that a model which is saved to some path finds its external data there. No existing
// data file is ever altered: other models may use it.
#pragma once

#include "core/bytes/byte_source.h"
#include "core/io/storage.h"

namespace smith {

class DataPlacement
{
public:
    /// New data is as private as `opened`.
    DataPlacement(Path destination, const InputFile &opened, const Progress &progress);
    DataPlacement(const DataPlacement &) = delete;
    DataPlacement &operator=(const DataPlacement &) = delete;
    /// Removes the copies, unless they were kept.
    ~DataPlacement();

    /// The file that holds the data of `file` beside the destination, which is no link: one that is
    /// equal to it, or a copy, under a fresh name if its own is taken.
    Result<Ref<DataFile>> place(const Ref<DataFile> &file);
    /// The same for new data, named after the destination and unlike any data file of `storage`.
    Result<Ref<DataFile>> placeNew(const Ref<ByteSource> &bytes, const Storage &storage);

    void keep() { m_created.clear(); }

private:
    struct Content
    {
        Ref<ByteSource> bytes;
        const InputFile *file = nullptr; // that they are the whole of, which is faster to copy
    };

    Result<Ref<DataFile>> placeNear(const Path &location, const Content &content,
                                    const Storage &avoided);
    Result<Ref<DataFile>> write(const Content &content, const std::string &location);

    Path m_destination;
    const InputFile &m_opened;
    const Progress &m_progress;
    std::vector<Path> m_created; // files and folders, in order of creation
};

} // namespace smith
