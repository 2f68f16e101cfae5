#include "core/io/save.h"

#include "core/base/log.h"
#include "core/base/system/atomic_file.h"
#include "core/base/text.h"
#include "core/io/data_placement.h"
#include "core/io/text/text_file.h"
#include "core/io/weight_layout.h"
#include "core/io/writer.h"
#include "core/model/bytes/wire.h"
#include "core/model/tensor_walk.h"

#include <set>

namespace smith {
namespace {

constexpr std::size_t mostHeldFiles = 64;

DataFileSet dataFilesInUse(const Model &model)
{
    DataFileSet files;
    forEachTensor(model, [&](const Tensor &tensor) {
        if (tensor.dataFile)
            files.insert(tensor.dataFile);
    });
    return files;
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

// Also where the folder was moved with the data in it.
bool isFoundFrom(const Path &destination, const Path &target, const Storage &old,
                 const DataFile &file)
{
    return !file.fault() && findDataFile(destination, file.location).stamp == file.stamp &&
           (isSamePlace(old.path, destination) ||
            findDataFile(target, file.location).stamp == file.stamp);
}

// Returns whether the model's tensors have moved.
Result<bool> repackDataFiles(const Ref<Model> &model, const DataFileSet &inUse, const Storage &old,
                             const Path &target, DataPlacement &placement, SavedModel &saved)
{
    bool hasMoved = false;
    TensorsByFile tensors;
    for (const Ref<DataFile> &named : inUse) {
        // Pasted text may name a missing file that is not known yet.
        const Ref<DataFile> file = saved.storage.dataFiles.try_emplace(named, named).first->second;
        if (placement.hasPlaced(file) || file->fault() || !stampOf(file->path) ||
            isFoundFrom(saved.storage.path, target, old, *file))
            continue;
        if (tensors.empty())
            tensors = tensorsByDataFile(model, saved.storage);
        TRY_ASSIGN(const Ref<DataFile> repacked,
                   repackDataFile(*model, named, tensors[named], placement, saved.storage));
        if (repacked)
            saved.notes.push_back(formatted(
                "note: the weights in use from {} now stand beside the saved model, in {}",
                printable(file->location), printable(repacked->location)));
        hasMoved = hasMoved || repacked;
    }
    return hasMoved;
}

Result<> checkLinkedDestination(const DataFile &placed, const Path &target, SavedModel &saved)
{
    const Path &destination = saved.storage.path;
    if (isSamePlace(destination.parent_path(), target.parent_path()))
        return {};
    if (const DataFile other = findDataFile(destination, placed.location);
        !other.fault() && other.stamp != placed.stamp)
        return fail(
            ErrorCode::Refused,
            "{} is a link, and the {} beside it would hide this model's weights; save to {} itself",
            shownPath(destination), printable(placed.location), shownPath(target));
    saved.notes.push_back(formatted("{} is a link, and runtimes look for {} beside the path that "
                                    "they are given; load {} itself",
                                    shownPath(destination.filename()), printable(placed.location),
                                    shownPath(target)));
    return {};
}

Result<> placeDataFiles(const DataFileSet &inUse, const Storage &old, const Path &target,
                        DataPlacement &placement, SavedModel &saved)
{
    const Path &destination = saved.storage.path;
    const bool isSameFolder = isSamePlace(old.path.parent_path(), destination.parent_path());
    for (const Ref<DataFile> &named : inUse) {
        Ref<DataFile> &file = saved.storage.dataFiles.at(named);
        DataFile seen = findDataFile(destination, file->location);
        if (placement.hasPlaced(file)) {
            TRY(checkLinkedDestination(*file, target, saved));
        } else if (isFoundFrom(destination, target, old, *file)) {
            seen.held = file->held;
            file = std::make_shared<DataFile>(std::move(seen));
        } else if (file->fault() || !stampOf(file->path)) {
            TRY_ASSIGN(file, leaveUnreadable(*file, std::move(seen), isSameFolder, saved.notes));
        } else {
            TRY_ASSIGN(const Ref<DataFile> placed, placement.place(file));
            TRY(checkLinkedDestination(*placed, target, saved));
            saved.notes.push_back(formatted(
                "note: {} now stands beside the saved model too{}", printable(file->location),
                placed->location == file->location ? "" : ", as " + printable(placed->location)));
            file = placed;
        }
    }
    return {};
}

Ref<Model> withPlacedLocations(const Ref<Model> &model, const Storage &storage)
{
    const auto isRenamed = [](const auto &entry) {
        return entry.first->location != entry.second->location;
    };
    if (std::ranges::none_of(storage.dataFiles, isRenamed))
        return model;
    return mapTensors(model, [&](const Ref<Tensor> &tensor) {
        if (!tensor->dataFile)
            return tensor;
        return changedCopy(*tensor, [&](Tensor &copy) {
            for (auto &entry : *copy.mutableProto().mutable_external_data()) {
                if (entry.key() == "location")
                    entry.set_value(storage.dataFiles.at(tensor->dataFile)->location);
            }
        });
    });
}

Failure tooLarge(const Path &path, std::string_view cause)
{
    return fail(ErrorCode::Unwritable,
                "cannot write {}: {}the model would reach 2 GiB, the limit of an ONNX file",
                shownPath(path), cause);
}

// A model with its tensors as they are to be stored, and its bytes if those were needed to decide.
struct Arranged
{
    Ref<Model> model;
    std::optional<Patchwork> content;
};

// The saved model shares no file with one that was joined to it, whose next export would replace
// the weights of both.
Result<> takeOverForeignWeights(const Ref<Model> &model, WeightPlace place,
                                DataPlacement &placement, SavedModel &saved)
{
    Storage &storage = saved.storage;
    if (std::ranges::none_of(dataFilesInUse(*model),
                             [&](const Ref<DataFile> &file) { return isForeign(file, storage); }))
        return {};
    if (place == WeightPlace::Unchanged) {
        TRY_ASSIGN(const Ref<DataFile> file,
                   externalizeWeights(model, WeightsToMove::Foreign, placement, storage));
        if (file)
            saved.notes.push_back(
                formatted("note: the weights that were added are in {}, which has to stay beside "
                          "the model",
                          printable(file->location)));
    }
    return embedForeignWeights(model, storage);
}

Result<Arranged> arrangeWeights(const Ref<Model> &model, const SaveOptions &options,
                                DataPlacement &placement, SavedModel &saved)
{
    Storage &storage = saved.storage;
    if (options.weights == WeightPlace::Embedded)
        TRY(embedWeights(model, storage));
    else
        TRY(takeOverForeignWeights(model, options.weights, placement, saved));
    if (options.form)
        TRY(reformWeights(model, *options.form, storage));
    Ref<Model> arranged = withMovedTensors(model, storage);
    if (options.weights != WeightPlace::External) {
        TRY_ASSIGN(Patchwork content, encodeModel(*arranged));
        if (content.size() <= maxMessageSize || textFormatOf(storage.path))
            return Arranged{std::move(arranged), std::move(content)};
        if (options.weights == WeightPlace::Embedded)
            return tooLarge(storage.path, "with its weights inside, ");
    }
    TRY_ASSIGN(const Ref<DataFile> file, externalizeWeights(model,
                                                            options.weights == WeightPlace::External
                                                                ? WeightsToMove::All
                                                                : WeightsToMove::Embedded,
                                                            placement, storage));
    if (!file) {
        saved.notes.emplace_back("the model's file holds no weights that are large enough to move");
    } else {
        saved.notes.push_back(formatted(
            "{}{} of weights are in {}, which has to stay beside the model",
            options.weights == WeightPlace::External ? ""
                                                     : "the model would have passed 2 GiB, so ",
            byteSize(file->stamp.size), printable(file->location)));
    }
    return Arranged{withMovedTensors(model, storage)};
}

Result<Patchwork> encodeText(const Model &model, const Storage &old, const SaveOptions &options,
                             std::uint64_t binarySize, SavedModel &saved, const Progress &progress)
{
    const Path &path = saved.storage.path;
    const TextFormat format = *textFormatOf(path);
    const bool isSameFormat = old.textFile && textFormatOf(old.textFile->path()) == format &&
                              old.textFile->verifyUnchanged();
    Patchwork content;
    if (isSameFormat && model.pristine) {
        content.append(bytesInFile(old.textFile, {0, old.textFile->size()}));
        return content;
    }
    auto result = modelAsText(model, format, binarySize, progress);
    if (!result)
        return failIn("cannot write " + shownPath(path), result.error());
    if (isSameFormat && stampOf(path) && isSamePlace(old.path, path)) {
        const auto onDisk = InputFile::open(path).and_then(
            [](const Ref<InputFile> &file) { return readText(*file); });
        if (onDisk && hasComments(*onDisk, format))
            result->losses.emplace_back("the comments in the file");
    }
    if (const std::string losses = joined(result->losses, "; "); !losses.empty()) {
        if (!options.acceptsLoss)
            return fail(ErrorCode::Lossy, "as {}, {} would lose {}", textFormatName(format),
                        shownPath(path.filename()), losses);
        saved.notes.push_back(formatted("{} lacks {}", shownPath(path.filename()), losses));
    }
    content.append(bytesInMemory(std::move(result->text)));
    return content;
}

Result<SavedModel> writeModel(const Ref<Model> &model, const Storage &storage,
                              const Path &destination, const SaveOptions &options,
                              const Progress &progress)
{
    std::error_code error;
    SavedModel saved{storage, {}};
    const Path &path = saved.storage.path = std::filesystem::absolute(destination, error);
    const bool isInPlace = isSamePlace(storage.path, path);
    TRY(model->source->verifyUnchanged());
    TRY(checkDestination(storage, path, options.newerFile));

    TRY_ASSIGN(const Path target, followLinks(path));
    if (!isInPlace)
        TRY(checkKind(path, FileKind::Model));
    // The model's own file keeps its permissions, unless other files' content moves into it.
    const bool isOwnFile = isInPlace && stampOf(path) == storage.stamp;
    const Privacy privacy = sourcesOf(storage).privacy;
    TRY_ASSIGN(const auto file,
               AtomicFile::create(target, isOwnFile && options.weights != WeightPlace::Embedded
                                              ? storage.otherSources.privacy
                                              : privacy));
    DataPlacement placement(target, privacy, progress);
    TRY_ASSIGN(Arranged arranged, arrangeWeights(model, options, placement, saved));
    DataFileSet inUse = dataFilesInUse(*arranged.model);
    TRY_ASSIGN(const bool isRepacked,
               repackDataFiles(model, inUse, storage, target, placement, saved));
    if (isRepacked) {
        arranged = {withMovedTensors(model, saved.storage)};
        inUse = dataFilesInUse(*arranged.model);
    }
    TRY(placeDataFiles(inUse, storage, target, placement, saved));

    const Ref<Model> placed = withPlacedLocations(arranged.model, saved.storage);
    TRY_ASSIGN(Patchwork content, placed == arranged.model && arranged.content
                                      ? *std::move(arranged.content)
                                      : encodeModel(*placed));
    if (textFormatOf(path)) {
        TRY_ASSIGN(content, encodeText(*placed, storage, options, content.size(), saved, progress));
    }
    if (content.size() > maxMessageSize)
        return tooLarge(path, {});
    TRY(content.writeTo(*file, model->source.get(), progress));
    TRY_ASSIGN(saved.storage.stamp, file->sync());

    // Again, since writing may have taken long enough for an exporter to finish.
    TRY(checkDestination(storage, path, options.newerFile));
    TRY(placement.commit());
    saved.storage.unusedFiles.clear();
    for (const auto &[named, data] : saved.storage.dataFiles) {
        if (!inUse.contains(named))
            saved.storage.unusedFiles.insert(named);
        else if (!data->fault())
            TRY(data->open());
    }
    TRY(file->commit(AtomicFile::Existing::Replace));
    placement.keep();
    // The model in memory still reads them, and the user may well delete them now.
    for (const auto &[named, data] : storage.dataFiles | std::views::take(mostHeldFiles)) {
        if (saved.storage.unusedFiles.contains(named) ||
            saved.storage.dataFiles.at(named)->stamp != data->stamp)
            data->hold();
    }
    return saved;
}

} // namespace

Result<SavedModel> saveModel(const Ref<Model> &model, const Storage &storage,
                             const Path &destination, const SaveOptions &options,
                             const Progress &progress)
{
    Result<SavedModel> saved = writeModel(model, storage, destination, options, progress);
    qCInfo(filesLog) << "save:" << loggedOutcome(saved);
    return saved;
}

} // namespace smith
