// Reaches every tensor of a model: initializers, attributes, sparse values and indices, in
// subgraphs, functions, their defaults and training graphs.
#pragma once

#include "core/model/model.h"

#include <functional>

namespace smith {

void forEachTensor(const Model &model, const std::function<void(const Tensor &)> &visit);

/// The model with each tensor replaced by what `map` returns. Records in which `map` changed
/// nothing are shared, not copied.
Ref<Model> mapTensors(const Ref<Model> &model,
                      const std::function<Ref<Tensor>(const Ref<Tensor> &)> &map);

} // namespace smith
