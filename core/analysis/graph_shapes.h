// The shapes of the main graph's values by name, as numbers to compute with.
#pragma once

#include "core/analysis/analysis.h"

#include <absl/container/flat_hash_map.h>

namespace smith {

/// An unknown size is NaN, which makes all that is computed from it one too.
using Extents = std::vector<double>;

double volumeOf(std::span<const double> extents);

class GraphShapes
{
public:
    /// `sizeOf` gives a number for a symbolic size; without it, those are unknown.
    explicit GraphShapes(const Analysis &analysis,
                         std::function<double(const std::string &)> sizeOf = {});

    /// Nothing if the rank is not known.
    std::optional<Extents> of(std::string_view name) const;

private:
    const Analysis &m_analysis;
    std::function<double(const std::string &)> m_sizeOf;
    absl::flat_hash_map<std::string_view, ValueSlot> m_slots;
    absl::flat_hash_map<std::string_view, std::span<const std::int64_t>> m_weights;
};

} // namespace smith
