#include "core/io/weight_layout.h"

#include "core/base/text.h"
#include "core/bytes/wire.h"
#include "core/model/tensor_walk.h"
#include "core/tensor/tensor_place.h"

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
        // One that came from the model's file has its data there still.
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

// Inference needs the values of short lists of integers, and reads no data files.
bool isWorthMoving(const Tensor &tensor)
{
    const int type = tensor.proto().data_type();
    const bool mayBeShape =
        (type == onnx::TensorProto::INT64 || type == onnx::TensorProto::INT32) &&
        elementCount(tensor.proto().dims()) <= maxContentElements;
    return !tensor.isExternal() && !tensor.proto().has_segment() && !mayBeShape &&
           rawSize(tensor.proto()) > largestDataInMemory;
}

// The gaps between the parts read as zeros.
Ref<ByteSource> bytesAtOffsets(std::map<std::uint64_t, Ref<ByteSource>> parts, std::uint64_t size)
{
    return std::make_shared<ByteSource>(
        size, [parts = std::move(parts)](std::uint64_t offset, std::span<char> into) -> Result<> {
            std::ranges::fill(into, '\0');
            const std::uint64_t end = offset + into.size();
            for (auto part = std::prev(parts.upper_bound(offset));
                 part != parts.end() && part->first < end; ++part) {
                const std::uint64_t from = std::max(offset, part->first);
                if (const std::uint64_t to = std::min(end, part->first + part->second->size());
                    from < to)
                    TRY(part->second->read(from - part->first,
                                           into.subspan(from - offset, to - from)));
            }
            return {};
        });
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

Result<> reformWeights(const Ref<Model> &model, DataForm form, Storage &storage)
{
    return restoreTensors(model, storage, form, [&](const Tensor &tensor) {
        return !tensor.isExternal() && !tensor.proto().has_segment() &&
               rawSize(tensor.proto()) > 0 && dataFormOf(tensor) != form;
    });
}

Result<Ref<DataFile>> externalizeWeights(const Ref<Model> &model, DataPlacement &placement,
                                         Storage &storage)
{
    // Elsewhere, as in a sparse tensor or a function, not every reader looks for external data.
    std::vector<Ref<Tensor>> tensors;
    forEachTensorPlace(*model, [&](const TensorPlace &place) {
        const auto *tensor = std::get_if<Ref<Tensor>>(&place.tensor);
        // A Constant's list of numbers only stands in for a tensor.
        const bool isRecord = place.definition.kind != Definition::Kind::Node ||
                              nodeAt(*model, place.definition.node()).attributes.front()->tensor;
        if (tensor != nullptr && isRecord && place.attribute.empty() &&
            !place.definition.graph.function && isWorthMoving(*asStored(*tensor, storage)))
            tensors.push_back(*tensor);
    });
    if (tensors.empty())
        return nullptr;

    std::map<std::uint64_t, Ref<ByteSource>> parts;
    std::uint64_t size = 0;
    for (const Ref<Tensor> &tensor : tensors) {
        const auto data = dataOf(*asStored(tensor, storage));
        if (!data)
            return failIn("the tensor " + inQuotes(tensor->name()), data.error());
        size = (size + dataAlignment - 1) / dataAlignment * dataAlignment;
        parts[size] = data->bytes;
        size += data->bytes->size();
    }
    TRY_ASSIGN(Ref<DataFile> file, placement.placeNew(bytesAtOffsets(parts, size), storage));
    storage.dataFiles[file] = file;
    for (const auto &[tensor, part] : std::views::zip(tensors, parts))
        storage.moved[tensor] = asExternal(*tensor, file, {part.first, part.second->size()});
    return file;
}

} // namespace smith
