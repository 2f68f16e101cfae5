// Something that is wrong with a model. An error keeps it from running; a warning does not.
#pragma once

#include "core/model/record.h"

namespace smith {

enum class Severity : std::uint8_t { Warning, Error };

struct Problem
{
    Severity severity = Severity::Error;
    RecordId node = 0; // 0 for the model
    /// With the node, tells this problem from others and recognises it after an edit.
    std::string kind;
    std::string message;
    std::string nodeLabel; // filled in by `assess`
};

using Problems = std::vector<Problem>;

/// The kind of what inference finds. A node has at most one, and only if it was reached.
constexpr std::string_view inferenceKind = "inference";
/// The kind of a declaration that an edit may have outdated, where that cannot be proven.
constexpr std::string_view doubtKind = "doubt";
/// The kind of a worker's failure.
constexpr std::string_view workerKind = "worker";

} // namespace smith
