// Finds the rectangles that touch an area. They come in an order in which neighbours are close, so
// boxes around runs of them make a tree with no sorting.
#pragma once

#include "core/picture/layout/layered.h"

#include <QRectF>

namespace smith {

class BoxIndex
{
public:
    BoxIndex() = default;
    explicit BoxIndex(std::vector<QRectF> rects);

    /// Calls `visit(first, count, bounds)`, in order: for one rectangle, or for a whole run whose
    /// bounds `isTooSmall` to be worth opening.
    void query(const QRectF &area, const auto &isTooSmall, const auto &visit) const
    {
        if (!m_levels.empty())
            descend(m_levels.size() - 1, 0, area, isTooSmall, visit);
    }

    void query(const QRectF &area, const auto &visit) const
    {
        query(
            area, [](const QRectF &) { return false; },
            [&](Index item, Index, const QRectF &) { visit(item); });
    }

private:
    static constexpr unsigned fanOutBits = 2;

    void descend(std::size_t level, std::size_t node, const QRectF &area, const auto &isTooSmall,
                 const auto &visit) const
    {
        // Not QRectF::intersects, to which a straight wire's rectangle is empty.
        const QRectF &bounds = m_levels[level][node];
        if (bounds.left() > area.right() || bounds.right() < area.left() ||
            bounds.top() > area.bottom() || bounds.bottom() < area.top())
            return;
        const std::size_t first = node << (fanOutBits * level);
        if (level == 0 || isTooSmall(bounds)) {
            visit(static_cast<Index>(first),
                  static_cast<Index>(
                      std::min(std::size_t{1} << (fanOutBits * level), m_levels[0].size() - first)),
                  bounds);
            return;
        }
        for (std::size_t child = node << fanOutBits;
             child < std::min((node + 1) << fanOutBits, m_levels[level - 1].size()); ++child)
            descend(level - 1, child, area, isTooSmall, visit);
    }

    std::vector<std::vector<QRectF>> m_levels; // the rectangles first
};

} // namespace smith
