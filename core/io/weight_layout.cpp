#include "core/io/weight_layout.h"

#include "core/base/text.h"
#include "core/model/bytes/wire.h"
#include "core/model/graph/graph_index.h"
#include "core/model/tensor/tensor_place.h"
#include "core/model/tensor_walk.h"

namespace smith {
namespace {

constexpr std::uint64_t dataAlignment = 4096;

const Ref<Tensor> &asStored(const Ref<Tensor> &tensor, const Storage &storage)
{
    const auto found = storage.moved.find(tensor);
    return found == storage.moved.end() ? tensor : found->second;
}

Result<> restoreTensors(const Ref<Model> &model, Storage &storage, DataForm form,
                        const std::function<bool(const Tensor &)> &isDue)
{
    Result<> outcome;
    mapTensors(model, [&](const Ref<Tensor> &tensor) {
        const Ref<Tensor> stored = asStored(tensor, storage);
        if (!outcome || !isDue(*stored))
            return tensor;
        // A tensor that came from the model's file has its data there still.
        const auto result =
            dataOf(tensor->isExternal() ? *stored : *tensor).and_then([&](const TensorData &data) {
                return withData(*tensor, data, form);
            });
        if (result)
            storage.moved[tensor] = *result;
        else
            outcome = failIn("the tensor " + inQuotes(tensor->name()), result.error());
        return tensor;
    });
    return outcome;
}

// Inference needs the values of sizes, axes and counts, and reads no data files.
bool mayBeReadByInference(const GraphIndex &index, const TensorPlace &place, const Tensor &tensor)
{
    const int type = tensor.proto().data_type();
    if (type != onnx::TensorProto::INT64 && type != onnx::TensorProto::INT32)
        return false;
    const ValueId value = index.find(index.graphAt(place.definition.graph), place.name);
    const auto isSetting = [&](NodeSlot use) {
        const OperatorFacts &facts = factsOf(index.node(use.node).key());
        return use.slot > 0 && tensor.proto().dims_size() == 1 &&
               facts.category != Category::Layer && !facts.has(Trait::Elementwise) &&
               !facts.has(Trait::IndexesAxis) && !facts.has(Trait::IndexesOtherwise);
    };
    return elementCount(tensor.proto().dims()) <= maxContentElements ||
           (value && std::ranges::any_of(index.uses(value), isSetting));
}

std::uint64_t pageAligned(std::uint64_t offset)
{
    return (offset + dataAlignment - 1) / dataAlignment * dataAlignment;
}

// In order, with those that overlap made one.
std::vector<ByteRange> mergedRanges(std::vector<ByteRange> ranges)
{
    std::ranges::sort(ranges, {}, &ByteRange::offset);
    std::vector<ByteRange> result;
    for (const ByteRange &range : ranges) {
        if (result.empty() || range.offset > result.back().end())
            result.push_back(range);
        result.back().size = std::max(result.back().end(), range.end()) - result.back().offset;
    }
    return result;
}

Result<bool> hasOnlyPaddingBesides(std::vector<ByteRange> used, const Ref<DataFile> &file)
{
    constexpr std::uint64_t longestPadding = 1U << 16U;
    const Ref<ByteSource> bytes = bytesInFile(file, {0, file->stamp.size});
    used.push_back({file->stamp.size, 0});
    for (std::uint64_t end = 0; const ByteRange &range : used) {
        if (range.offset - end > longestPadding)
            return false;
        TRY_ASSIGN(const std::string gap, bytes->slice({end, range.offset - end}));
        if (gap.find_first_not_of('\0') != std::string::npos)
            return false;
        end = range.end();
    }
    return true;
}

} // namespace

Ref<Tensor> asExternal(const Tensor &tensor, const Ref<DataFile> &file, ByteRange range)
{
    return changedCopy(*withoutData(tensor), [&](Tensor &copy) {
        copy.dataFile = file;
        copy.mutableProto().set_data_location(onnx::TensorProto::EXTERNAL);
        copy.mutableProto().clear_external_data();
        for (const auto &[key, value] : {std::pair{"location", file->location},
                                         {"offset", std::to_string(range.offset)},
                                         {"length", std::to_string(range.size)}}) {
            onnx::StringStringEntryProto &entry = *copy.mutableProto().add_external_data();
            entry.set_key(key);
            entry.set_value(value);
        }
    });
}

Ref<Model> withMovedTensors(const Ref<Model> &model, const Storage &storage)
{
    if (storage.moved.empty())
        return model;
    return mapTensors(model, [&](const Ref<Tensor> &tensor) { return asStored(tensor, storage); });
}

Result<> embedWeights(const Ref<Model> &model, Storage &storage)
{
    return restoreTensors(model, storage, DataForm::Raw, &Tensor::isExternal);
}

bool isForeign(const Ref<DataFile> &file, const Storage &storage)
{
    return file && !file->fault() && !storage.dataFiles.contains(file);
}

Result<> embedForeignWeights(const Ref<Model> &model, Storage &storage)
{
    return restoreTensors(model, storage, DataForm::Raw, [&](const Tensor &tensor) {
        return isForeign(tensor.dataFile, storage);
    });
}

Result<> reformWeights(const Ref<Model> &model, DataForm form, Storage &storage)
{
    return restoreTensors(model, storage, form, [&](const Tensor &tensor) {
        return !tensor.isExternal() && !tensor.proto().has_segment() &&
               rawSize(tensor.proto()) > 0 && dataFormOf(tensor) != form;
    });
}

Result<Ref<DataFile>> externalizeWeights(const Ref<Model> &model, WeightsToMove wanted,
                                         DataPlacement &placement, Storage &storage)
{
    const GraphIndex index(*model);
    const auto isWorthMoving = [&](const TensorPlace &place, const Tensor &tensor) {
        if (wanted == WeightsToMove::Foreign)
            return isForeign(tensor.dataFile, storage);
        if (tensor.isExternal())
            return wanted == WeightsToMove::All;
        return !tensor.proto().has_segment() && rawSize(tensor.proto()) > largestDataInMemory &&
               !mayBeReadByInference(index, place, tensor);
    };
    // Elsewhere, as in a sparse tensor or a function, not every reader looks for external data.
    std::vector<Ref<Tensor>> tensors;
    forEachTensorPlace(*model, [&](const TensorPlace &place) {
        const auto *tensor = std::get_if<Ref<Tensor>>(&place.tensor);
        // A Constant's list of numbers only stands in for a tensor.
        const bool isRecord = place.definition.kind != Definition::Kind::Node ||
                              nodeAt(*model, place.definition.node()).attributes.front()->tensor;
        if (tensor != nullptr && isRecord && place.attribute.empty() &&
            !place.definition.graph.function && isWorthMoving(place, *asStored(*tensor, storage)))
            tensors.push_back(*tensor);
    });
    if (tensors.empty())
        return nullptr;

    DataParts parts;
    std::vector<ByteRange> ranges;
    // Tensors that share their bytes go on sharing them.
    std::map<std::tuple<Ref<DataFile>, std::uint64_t, std::uint64_t>, ByteRange> tied;
    std::uint64_t size = 0;
    for (const Ref<Tensor> &tensor : tensors) {
        const Tensor &source = *asStored(tensor, storage);
        const auto data = dataOf(source);
        if (!data || !data->bytes)
            return failIn("the tensor " + inQuotes(tensor->name()),
                          data ? Error{ErrorCode::Refused, "strings cannot be external"}
                               : data.error());
        ByteRange range{pageAligned(size), data->bytes->size()};
        if (const auto old =
                source.isExternal() ? externalRange(source, range.size) : Failure(Error{}))
            range =
                tied.try_emplace({source.dataFile, old->offset, old->size}, range).first->second;
        ranges.push_back(range);
        if (range.size > 0 || !parts.contains(range.offset))
            parts[range.offset] = data->bytes;
        size = std::max(size, range.end());
    }
    TRY_ASSIGN(Ref<DataFile> file, placement.placeNew(parts, storage));
    storage.dataFiles[file] = file;
    for (const auto &[tensor, range] : std::views::zip(tensors, ranges))
        storage.moved[tensor] = asExternal(*tensor, file, range);
    return file;
}

TensorsByFile tensorsByDataFile(const Ref<Model> &model, const Storage &storage)
{
    TensorsByFile tensors;
    mapTensors(model, [&](const Ref<Tensor> &tensor) {
        if (const Ref<DataFile> &file = asStored(tensor, storage)->dataFile)
            tensors[file].push_back(tensor);
        return tensor;
    });
    return tensors;
}

Result<Ref<DataFile>> repackDataFile(const Model &model, const Ref<DataFile> &named,
                                     std::span<const Ref<Tensor>> itsTensors,
                                     DataPlacement &placement, Storage &storage)
{
    const Ref<DataFile> file = storage.dataFiles.at(named);
    std::vector<std::pair<Ref<Tensor>, ByteRange>> tensors;
    for (const Ref<Tensor> &tensor : itsTensors) {
        const Tensor &stored = *asStored(tensor, storage);
        if (const auto range = externalRange(stored, rawSize(stored.proto()).value_or(0)))
            tensors.emplace_back(tensor, *range);
    }
    const std::vector<ByteRange> used =
        mergedRanges(tensors | std::views::values | std::ranges::to<std::vector>());
    TRY_ASSIGN(const bool isAllInUse, hasOnlyPaddingBesides(used, file));
    TRY_ASSIGN(const bool isThere, isAllInUse ? Result<bool>(false) : placement.hasCopyOf(file));
    if (isAllInUse || isThere)
        return nullptr;

    // A model that was not edited keeps its bytes, and so its offsets.
    DataParts parts{{0, bytesInMemory({})}};
    std::map<std::uint64_t, std::uint64_t> newOffsets;
    for (std::uint64_t size = 0; const ByteRange &range : used) {
        const std::uint64_t offset = newOffsets[range.offset] =
            model.pristine ? range.offset : pageAligned(size);
        parts[offset] = bytesInFile(file, range);
        size = offset + range.size;
    }
    TRY_ASSIGN(Ref<DataFile> repacked, placement.placeParts(*file, parts));
    storage.dataFiles[repacked] = repacked;
    for (const auto &[tensor, range] : tensors) {
        const auto [oldStart, newStart] = *std::prev(newOffsets.upper_bound(range.offset));
        const Tensor &stored = *asStored(tensor, storage);
        storage.moved[tensor] =
            model.pristine && repacked->location == named->location
                ? changedCopy(stored, [&](Tensor &copy) { copy.dataFile = repacked; })
                : asExternal(stored, repacked, {newStart + range.offset - oldStart, range.size});
    }
    return repacked;
}

} // namespace smith
