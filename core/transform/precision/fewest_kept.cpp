#include "core/transform/precision/fewest_kept.h"

#include <algorithm>

namespace smith {

Result<std::vector<RecordId>>
fewestToKeep(std::span<const RecordId> ranked,
             const std::function<Result<bool>(std::span<const RecordId>)> &areEnough)
{
    // The count doubles until it is enough, and then the gap is halved.
    std::size_t tooFew = 0;
    std::size_t enough = ranked.size();
    while (tooFew + 1 < enough) {
        const std::size_t count = std::min((2 * tooFew) + 1, (tooFew + enough) / 2);
        TRY_ASSIGN(const bool isEnough, areEnough(ranked.first(count)));
        (isEnough ? enough : tooFew) = count;
    }
    // The last one was needed, but it may make some before it needless.
    constexpr std::size_t mostToReconsider = 12;
    std::vector<RecordId> kept(std::from_range, ranked.first(enough));
    for (std::size_t tried = 2; tried <= std::min(enough, mostToReconsider); ++tried) {
        std::vector<RecordId> fewer = kept;
        std::erase(fewer, ranked[enough - tried]);
        TRY_ASSIGN(const bool isEnough, areEnough(fewer));
        if (isEnough)
            kept = fewer;
    }
    return kept;
}

} // namespace smith
