#include "core/picture/diagram/repeats.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <ranges>

namespace smith {

std::vector<Repeat> findRepeats(std::span<const std::size_t> signatures,
                                std::span<const int> widths, std::size_t shortestPeriod)
{
    constexpr std::size_t longestPeriod = 2000;
    constexpr int mostCandidates = 48;
    const std::size_t size = signatures.size();
    std::vector<std::size_t> nextAlike(size);
    absl::flat_hash_map<std::size_t, std::size_t> later;
    for (std::size_t place = size; place-- > 0;)
        nextAlike[place] =
            std::exchange(later.try_emplace(signatures[place], size).first->second, place);

    std::vector<Repeat> repeats;
    for (std::size_t start = 0; start < size;) {
        std::size_t period = 0;
        std::size_t length = 0;
        std::size_t other = nextAlike[start];
        for (int tried = 0;
             tried < mostCandidates && other < size && other - start <= longestPeriod;
             ++tried, other = nextAlike[other]) {
            // A multiple of the best period so far would cover the same.
            if (period != 0 && (other - start) % period == 0 && other < start + length)
                continue;
            const auto matched = static_cast<std::size_t>(
                std::ranges::mismatch(signatures.subspan(other), signatures.subspan(start)).in1 -
                signatures.subspan(other).begin());
            if (matched >= other - start && matched + other - start > length) {
                period = other - start;
                length = matched + period;
            }
        }
        if (period < shortestPeriod) {
            start += std::max<std::size_t>(length, 1);
            continue;
        }
        const std::size_t first =
            std::ranges::min(std::views::iota(start, start + (length % period) + 1), {},
                             [&](std::size_t place) { return widths[place]; });
        repeats.emplace_back(first, period, length / period);
        start = first + (length / period * period);
    }
    return repeats;
}

} // namespace smith
