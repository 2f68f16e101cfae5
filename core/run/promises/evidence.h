// What one comparison by running has found.
#pragma once

#include "core/run/run_value.h"

namespace smith {

struct Evidence
{
    enum class Kind : std::uint8_t { Same, Unknown, Different };

    Kind kind = Kind::Unknown;
    std::string text;  // what was compared, why nothing is known, or what differs
    RecordId node = 0; // of the new model, where the difference shows
};

/// How far two results may be apart.
struct Leeway
{
    double ofLargestFloat32 = 1e-4; // narrower floats get more
    bool isQuantized = false;       // then a last bit can move a value by a whole step
};

/// Nothing if they are the same but for rounding.
Result<std::optional<std::string>> differenceBeyondRounding(const RunValue &before,
                                                            const RunValue &after, Leeway leeway);

} // namespace smith
