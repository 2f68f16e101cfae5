// The search for the nodes that have to stay, for a result within a tolerance.
#pragma once

#include "core/base/result.h"
#include "core/model/record.h"

#include <functional>
#include <span>
#include <vector>

namespace smith {

/// Few of the nodes that are enough to keep. The likeliest come first, and all together count as
/// enough. It asks some dozen times, since each question is a run.
Result<std::vector<RecordId>>
fewestToKeep(std::span<const RecordId> ranked,
             const std::function<Result<bool>(std::span<const RecordId>)> &areEnough);

} // namespace smith
