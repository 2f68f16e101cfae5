// How a save stores tensors: in the model's file or beside it, raw or typed. The model in memory
// stays as it is; each function records its choices in `Storage::moved`, and reads no weights
// unless it writes them.
#pragma once

#include "core/io/data_placement.h"

namespace smith {

Ref<Tensor> asExternal(const Tensor &tensor, const Ref<DataFile> &file, ByteRange range);

Ref<Model> withMovedTensors(const Ref<Model> &model, const Storage &storage);

Result<> embedWeights(const Ref<Model> &model, Storage &storage);

/// Whether it is another model's, from which an edit took tensors.
bool isForeign(const Ref<DataFile> &file, const Storage &storage);

/// Takes the tensors whose data file belongs to another model into the model's own file.
Result<> embedForeignWeights(const Ref<Model> &model, Storage &storage);
/// Stores the tensors that are not external in this form.
Result<> reformWeights(const Ref<Model> &model, DataForm form, Storage &storage);

enum class WeightsToMove : std::uint8_t { Embedded, Foreign, All };

/// Writes such initializers and Constants into one new data file, each at the start of a page.
/// Small embedded ones stay. Null if there are none.
Result<Ref<DataFile>> externalizeWeights(const Ref<Model> &model, WeightsToMove wanted,
                                         DataPlacement &placement, Storage &storage);

/// Each data file with the tensors that the saved model has in it.
using TensorsByFile = std::map<Ref<DataFile>, std::vector<Ref<Tensor>>, ByLocation>;
TensorsByFile tensorsByDataFile(const Ref<Model> &model, const Storage &storage);

/// For a data file that has to follow the model: writes one with only the bytes that the model
/// uses, so that no dropped weight is passed on. Null if the file can be copied as it is.
Result<Ref<DataFile>> repackDataFile(const Model &model, const Ref<DataFile> &named,
                                     std::span<const Ref<Tensor>> itsTensors,
                                     DataPlacement &placement, Storage &storage);

} // namespace smith
