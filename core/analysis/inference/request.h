// What the worker gets: the model without its weights. See proto/worker.proto.
#pragma once

#include "core/model/model.h"
#include "proto/worker.pb.h"

#include <unordered_map>

namespace smith {

/// For each graph whose nodes are out of order, by its id: their positions in an order that works.
using NodeOrders = std::unordered_map<RecordId, std::vector<std::size_t>>;

using ShapeOverrides = std::vector<proto::WorkerRequest::ShapeOverride>;

/// Small tensors keep their data, even from a data file, since they may be shapes. The others are
/// marked as external and have none.
std::string workerRequest(const Model &model, const NodeOrders &orders,
                          const ShapeOverrides &overrides = {},
                          const proto::WorkerRequest &more = {});

} // namespace smith
