// The model as the worker gets it: see proto/worker.proto.
#pragma once

#include "core/analysis/checks.h"

namespace smith {

/// Small tensors keep their data, even from a data file, since they may be shapes. The others are
/// marked as external and have none.
std::string lightCopy(const Model &model, const NodeOrders &orders);

} // namespace smith
