#include "ui/canvas/box_index.h"

namespace smith {

BoxIndex::BoxIndex(std::vector<QRectF> rects)
{
    if (!rects.empty())
        m_levels.push_back(std::move(rects));
    while (!m_levels.empty() && m_levels.back().size() > 1) {
        std::vector<QRectF> level;
        for (std::size_t index = 0; index < m_levels.back().size(); ++index) {
            const QRectF &rect = m_levels.back()[index];
            if (index >> fanOutBits == level.size())
                level.push_back(rect);
            QRectF &around = level.back();
            around.setCoords(
                std::min(around.left(), rect.left()), std::min(around.top(), rect.top()),
                std::max(around.right(), rect.right()), std::max(around.bottom(), rect.bottom()));
        }
        m_levels.push_back(std::move(level));
    }
}

} // namespace smith
