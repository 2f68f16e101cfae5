// The shapes of values as numbers to compute with.
#pragma once

#include "core/analysis/analysis.h"

namespace smith {

/// An unknown size is NaN, which makes all that is computed from it one too.
using Extents = std::vector<double>;

double volumeOf(std::span<const double> extents);

class GraphShapes
{
public:
    /// `sizeOf` gives a number for a symbolic size; without it, those are unknown.
    GraphShapes(const Analysis &analysis, const GraphIndex &index,
                std::function<double(const std::string &)> sizeOf = {});

    /// Nothing if the rank is not known.
    std::optional<Extents> of(ValueId value) const;

private:
    const Analysis &m_analysis;
    const GraphIndex &m_index;
    std::function<double(const std::string &)> m_sizeOf;
};

} // namespace smith
