// Turns a model back into bytes, changing only what was edited.
//
// A pristine record is a range of the file that it was read from. Any other record is compared,
// field by field, with what the file holds at its origin: equal fields keep their bytes and their
// place, whatever encoding their writer chose, and only the rest is serialised.
#pragma once

#include "core/model/bytes/patchwork.h"
#include "core/model/model.h"

namespace smith {

/// The ranges refer to `model.source`; bytes of other files are named with their file. Reads the
/// structure of edited records, but no weights.
Result<Patchwork> encodeModel(const Model &model);

/// The number and the bytes of the field for a tensor's `newData`; no bytes if it has none.
Result<std::pair<int, Patchwork>> newDataField(const Tensor &tensor);

/// The whole file in memory, weights included.
Result<std::string> modelBytes(const Model &model);

} // namespace smith
