// The time that each node takes, from the file that ONNX Runtime's profiler writes.
#pragma once

#include "core/model/model.h"

namespace smith {

struct NodeTime
{
    RecordId node = 0; // 0 for what the runtime added, or put in place of an operator
    std::string label;
    std::string op;
    double seconds = 0;
};

struct Profile
{
    /// Slowest first. An If or a Loop is left out for the nodes inside it.
    std::vector<NodeTime> nodes;
    double total = 0;
    int runs = 0; // that these are the medians of
};

/// The first run warms up, and counts only if it is the only one.
Result<Profile> readProfile(const Model &model, std::string_view text);

/// "1.23 ms".
std::string durationText(double seconds);

} // namespace smith
