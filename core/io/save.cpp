#include "core/io/save.h"

#include "core/base/text.h"
#include "core/io/data_placement.h"
#include "core/io/wire.h"
#include "core/io/writer.h"
#include "core/model/tensor_walk.h"

#include <set>

namespace smith {
namespace {

// Unlike canonical(), this also follows a link whose target does not exist yet.
Result<Path> followLinks(Path path)
{
    std::error_code error;
    for (int hops = 0; std::filesystem::is_symlink(path, error); ++hops) {
        if (hops == 40) {
            return fail(ErrorCode::Unwritable, "cannot write {}: its symbolic links form a loop",
                        printable(path.string()));
        }
        path = path.parent_path() / std::filesystem::read_symlink(path, error);
    }
    return path;
}

bool isSamePlace(const Path &a, const Path &b)
{
    std::error_code error;
    return !a.empty() && std::filesystem::weakly_canonical(a, error) ==
                             std::filesystem::weakly_canonical(b, error);
}

bool hasForeignExtension(const Path &path)
{
    constexpr auto extensions =
        std::to_array<std::string_view>({".txtpb", ".textproto", ".prototxt", ".pbtxt", ".json",
                                         ".onnxjson", ".onnxtxt", ".onnxtext", ".ort"});
    return std::ranges::contains(extensions, lowered(path.extension().string()));
}

Result<> checkDestination(const Storage &storage, const Path &destination, NewerFile newerFile)
{
    const std::string name = printable(destination.string());
    if (hasForeignExtension(destination)) {
        return fail(ErrorCode::Unwritable,
                    "cannot write {}: other tools read that extension as another format, and only "
                    "binary ONNX can be saved; use .onnx",
                    name);
    }
    if (isInSharedCache(destination)) {
        return fail(ErrorCode::SharedCache,
                    "{} belongs to a cache whose files are shared, such as Hugging Face's; save "
                    "the model somewhere else",
                    name);
    }
    for (const auto &[location, file] : storage.dataFiles) {
        if (isSamePlace(file->path, destination)) {
            return fail(ErrorCode::Unwritable,
                        "cannot write {}: it holds this model's weights; choose another name",
                        name);
        }
    }
    if (newerFile == NewerFile::Refuse && isSamePlace(storage.path, destination)) {
        if (const auto now = stampOf(destination); now && now != storage.stamp) {
            return fail(ErrorCode::TargetChanged,
                        "another program changed {} after it was opened or saved", name);
        }
    }
    return {};
}

std::set<std::string> locationsInUse(const Model &model, const Storage &storage)
{
    std::set<std::string> locations;
    if (!storage.dataFiles.empty()) {
        forEachTensor(model, [&](const Tensor &tensor) {
            if (tensor.dataFile)
                locations.insert(tensor.dataFile->location);
        });
    }
    return locations;
}

// Data that cannot be read cannot follow the model. Its name must not pick up other weights.
Result<Ref<DataFile>> leaveUnreadable(const DataFile &file, DataFile seen, bool isSameFolder,
                                      std::vector<std::string> &notes)
{
    if (file.state == DataFile::State::Outside && !isSameFolder) {
        return fail(
            ErrorCode::Refused,
            "{}, so it cannot follow the model to another folder; save beside the original instead",
            file.fault().value_or(""));
    }
    if (!seen.fault()) {
        if (isSameFolder)
            return fail(ErrorCode::SourceChanged,
                        "the data file {} appeared after the model was opened",
                        inQuotes(file.location));
        return fail(ErrorCode::Refused,
                    "the data file {} is missing, and a file of that name at the destination may "
                    "hold another "
                    "model's weights; put the data beside the original, or save somewhere else",
                    inQuotes(file.location));
    }
    notes.push_back(seen.fault().value_or("") + "; the saved model still names it");
    return std::make_shared<DataFile>(std::move(seen));
}

Result<> placeDataFiles(const Model &model, const Storage &old, const Path &target,
                        DataPlacement &placement, SavedModel &saved)
{
    const Path &destination = saved.storage.path;
    const bool isSameFolder = isSamePlace(old.path.parent_path(), destination.parent_path());
    for (const std::string &location : locationsInUse(model, old)) {
        Ref<DataFile> &file = saved.storage.dataFiles.at(location);
        DataFile seen = findDataFile(destination, file->location);
        // Also where the folder was moved with the data in it.
        if (!file->fault() && seen.stamp == file->stamp &&
            (isSamePlace(old.path, destination) ||
             findDataFile(target, file->location).stamp == file->stamp)) {
            file = std::make_shared<DataFile>(std::move(seen));
        } else if (file->fault() || !stampOf(file->path)) {
            TRY_ASSIGN(file, leaveUnreadable(*file, std::move(seen), isSameFolder, saved.notes));
        } else {
            TRY_ASSIGN(const Ref<DataFile> placed, placement.place(file));
            if (const DataFile other = findDataFile(destination, placed->location);
                !other.fault() && other.stamp != placed->stamp) {
                return fail(ErrorCode::Refused,
                            "{} is a link, and the {} beside it would hide this model's weights; "
                            "save to {} itself",
                            printable(destination.string()), printable(placed->location),
                            printable(target.string()));
            }
            saved.notes.push_back(std::format(
                "note: {} now stands beside the saved model too{}", printable(file->location),
                placed->location == file->location ? "" : ", as " + printable(placed->location)));
            file = placed;
        }
    }
    return {};
}

Ref<Model> withPlacedLocations(const Ref<Model> &model, const Storage &storage)
{
    const auto isRenamed = [](const auto &entry) { return entry.first != entry.second->location; };
    if (std::ranges::none_of(storage.dataFiles, isRenamed))
        return model;
    return mapTensors(model, [&](const Ref<Tensor> &tensor) {
        if (!tensor->dataFile)
            return tensor;
        return changedCopy(*tensor, [&](Tensor &copy) {
            for (auto &entry : *copy.mutableProto().mutable_external_data()) {
                if (entry.key() == "location")
                    entry.set_value(storage.dataFiles.at(tensor->dataFile->location)->location);
            }
        });
    });
}

} // namespace

Result<SavedModel> saveModel(const Ref<Model> &model, const Storage &storage,
                             const Path &destination, NewerFile newerFile, const Progress &progress)
{
    std::error_code error;
    SavedModel saved{{std::filesystem::absolute(destination, error), {}, storage.dataFiles}, {}};
    const Path &path = saved.storage.path;
    TRY(model->source->verifyUnchanged());
    TRY(checkDestination(storage, path, newerFile));
    TRY_ASSIGN(const Path target, followLinks(path));
    TRY_ASSIGN(const auto file, AtomicFile::create(target));
    TRY(file->limitPermissionsTo(*model->source));

    DataPlacement placement(target, progress);
    TRY(placeDataFiles(*model, storage, target, placement, saved));
    TRY_ASSIGN(const Patchwork content, encodeModel(*withPlacedLocations(model, saved.storage)));
    if (content.size() > maxMessageSize) {
        return fail(ErrorCode::Unwritable,
                    "cannot write {}: the model would reach 2 GiB, the limit of an ONNX file",
                    printable(path.string()));
    }
    TRY(content.writeTo(*file, *model->source, progress));
    TRY_ASSIGN(saved.storage.stamp, file->sync());

    // Again, since writing may have taken long enough for an exporter to finish.
    TRY(checkDestination(storage, path, newerFile));
    for (const std::string &location : locationsInUse(*model, storage)) {
        if (const DataFile &data = *saved.storage.dataFiles.at(location); !data.fault())
            TRY(data.open());
    }
    TRY(file->commit(AtomicFile::Existing::Replace));
    placement.keep();
    return saved;
}

} // namespace smith
