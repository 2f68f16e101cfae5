// Makes sure that a model which is saved to some path finds its external data there. No existing
// data file is ever altered: other models may use it.
#pragma once

#include "core/base/system/atomic_file.h"
#include "core/io/storage.h"
#include "core/model/bytes/byte_source.h"

namespace smith {

/// The bytes of a data file, by their offsets. Between them are zeros.
using DataParts = std::map<std::uint64_t, Ref<ByteSource>>;

class DataPlacement
{
public:
    DataPlacement(Path destination, Privacy privacy, const Progress &progress);
    DataPlacement(const DataPlacement &) = delete;
    DataPlacement &operator=(const DataPlacement &) = delete;
    /// Removes the copies, unless they were kept.
    ~DataPlacement();

    /// The file that holds the data of `file` beside the destination, which is no link: one that is
    /// equal to it, or a copy, under a fresh name if its own is taken.
    Result<Ref<DataFile>> place(const Ref<DataFile> &file);
    /// Places some parts of a data file, at new offsets or at their old ones.
    Result<Ref<DataFile>> placeParts(const DataFile &file, const DataParts &parts);
    /// Places new data in a file that is named after the destination and unlike any data file of
    /// `storage`.
    Result<Ref<DataFile>> placeNew(const DataParts &parts, const Storage &storage);
    /// Whether the destination finds a whole copy of the file by its own name.
    Result<bool> hasCopyOf(const Ref<DataFile> &file) const;
    /// Whether it is one that this placement wrote or chose.
    bool hasPlaced(const Ref<DataFile> &file) const { return m_placed.contains(file); }

    /// New files get their names only now, just before the model does, so that a save which is
    /// killed leaves none behind.
    Result<> commit();
    void keep() { m_created.clear(); }

private:
    struct Content
    {
        DataParts parts;
        const InputFile *file = nullptr; // that it is the whole of, which is faster to copy
    };

    Path locationFor(const DataFile &file) const;
    Result<bool> holds(const std::string &location, const DataParts &parts) const;
    Result<Ref<DataFile>> placeNear(const Path &location, const Content &content,
                                    const Storage &avoided);
    Result<Ref<DataFile>> write(const Content &content, const std::string &location);

    Path m_destination;
    Privacy m_privacy;
    const Progress &m_progress;
    std::vector<Path> m_created; // files and folders, in order of creation
    std::map<Path, std::unique_ptr<AtomicFile>> m_pending;
    std::set<Ref<DataFile>> m_placed;
};

} // namespace smith
