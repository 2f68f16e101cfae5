// Finds the layers of a model that has no names, by their structure.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace smith {

struct Repeat
{
    std::size_t start = 0;
    std::size_t period = 0;
    std::size_t count = 0;
};

/// Stretches in which the same few signatures or more come again and again, in order. `widths` has
/// the number of values that pass before each item, and a repeat starts where that is least.
std::vector<Repeat> findRepeats(std::span<const std::size_t> signatures,
                                std::span<const int> widths, std::size_t shortestPeriod = 4);

} // namespace smith
