// Puts one model after another.
#pragma once

#include "core/transform/compose/compose.pb.h"
#include "core/transform/framework/apply.h"

namespace smith {

/// The pairs that join makes by itself: one output with one input, or else equal names.
std::vector<proto::Connection> likelyConnections(const Model &first, const Model &second);

} // namespace smith
