// How a save stores tensors: in the model's file or beside it, raw or typed. The model in memory
// stays as it is; each function records its choices in `Storage::moved`, and reads no weights
// unless it writes them.
#pragma once

#include "core/io/data_placement.h"

namespace smith {

Ref<Tensor> asExternal(const Tensor &tensor, const Ref<DataFile> &file, ByteRange range);

Ref<Model> withMovedTensors(const Ref<Model> &model, const Storage &storage);

Result<> embedWeights(const Ref<Model> &model, Storage &storage);

/// Of the tensors that came from another model whose data file has been deleted since.
Result<> embedOrphanedWeights(const Ref<Model> &model, Storage &storage);
/// Of the tensors that are not external.
Result<> reformWeights(const Ref<Model> &model, DataForm form, Storage &storage);

enum class ExternalTensors : std::uint8_t { Leave, Gather };

/// Writes the large initializers and Constants into one new data file, each at the start of a page.
/// Null if there are none.
Result<Ref<DataFile>> externalizeWeights(const Ref<Model> &model, ExternalTensors externals,
                                         DataPlacement &placement, Storage &storage);

/// For a data file that has to follow the model: writes one with only the bytes that the model
/// uses, so that no dropped weight is passed on. Null if the file can be copied as it is.
Result<Ref<DataFile>> repackDataFile(const Ref<Model> &model, const Ref<DataFile> &named,
                                     DataPlacement &placement, Storage &storage);

} // namespace smith
