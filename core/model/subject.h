// What a problem or a line of a report is about: a node, a value, or a value with its producer.
#pragma once

#include "core/model/record.h"

#include <string>

namespace smith {

/// What a problem or a selection is about. With nothing set, that is the model as a whole.
struct Subject
{
    RecordId node = 0;
    RecordId graph = 0; // that defines the value
    std::string value;

    bool operator==(const Subject &) const = default;
};

} // namespace smith
