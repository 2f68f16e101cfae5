// What one comparison by running has found.
#pragma once

#include "core/model/model.h"

namespace smith {

struct Finding
{
    enum class Kind : std::uint8_t {
        Same,
        Unknown, // the old model gave nothing to compare with
        Failed,  // a run that should have told did not end, which is never a pass
        Different,
    };

    Kind kind = Kind::Unknown;
    std::string text;  // what was compared, why nothing is known, or what differs
    RecordId node = 0; // of the new model, where the difference shows

    bool isFault() const { return kind == Kind::Failed || kind == Kind::Different; }
};

} // namespace smith
