#include "core/picture/figure/flow_space.h"

namespace smith {

std::vector<AxisInterval> mergedIntervals(std::vector<AxisInterval> intervals)
{
    std::ranges::sort(intervals);
    std::vector<AxisInterval> merged;
    for (const AxisInterval &next : intervals) {
        if (!merged.empty() && (isAbove(next.from, merged.back().to) || next == merged.back()))
            merged.back().to = std::max(merged.back().to, next.to);
        else
            merged.push_back(next);
    }
    return merged;
}

Squeeze::Squeeze(std::vector<AxisInterval> filled, double longestGap)
    : m_filled(mergedIntervals(std::move(filled))), m_starts{0}
{
    for (const auto &[last, next] : m_filled | std::views::pairwise)
        m_starts.push_back(m_starts.back() + last.to - last.from +
                           std::min(next.from - last.to, longestGap));
}

double Squeeze::operator()(double position) const
{
    const auto after = std::ranges::upper_bound(m_filled, position, {}, &AxisInterval::from);
    if (after == m_filled.begin())
        return 0;
    const auto index = static_cast<std::size_t>(after - m_filled.begin()) - 1;
    const AxisInterval &before = m_filled[index];
    const double end = m_starts[index] + before.to - before.from;
    if (position <= before.to || after == m_filled.end())
        return std::min(m_starts[index] + position - before.from, end);
    return std::lerp(end, m_starts[index + 1], (position - before.to) / (after->from - before.to));
}

void moveAll(Arrangement &placed, std::vector<QRectF> &texts,
             const std::function<QPointF(QPointF)> &moved)
{
    placed.bounds = {};
    const auto move = [&](QRectF &rect) {
        placed.bounds |= rect = {moved(rect.topLeft()), moved(rect.bottomRight())};
    };
    for (auto *list : {&placed.frames, &placed.boxes}) {
        for (Arrangement::Box &box : *list)
            move(box.rect);
    }
    std::ranges::for_each(texts, move);
    for (Arrangement::Wire &wire : placed.wires) {
        wire.from = moved(wire.from);
        wire.to = moved(wire.to);
        placed.bounds |= QRectF(wire.from, wire.to).normalized();
    }
    for (Arrangement::Outlet &outlet : placed.outlets)
        outlet.point = moved(outlet.point);
}

void turnFlowDown(Arrangement &placed, std::vector<QRectF> &texts)
{
    if (placed.flow == Flow::LeftRight)
        moveAll(placed, texts, &QPointF::transposed);
}

std::vector<AxisInterval> filledAlong(const Arrangement &placed, std::span<const QRectF> texts,
                                      double longestCurve)
{
    constexpr double arrowLength = 8;
    std::vector<AxisInterval> filled;
    for (const Arrangement::Box &box : placed.boxes)
        filled.push_back({box.rect.top(), box.rect.bottom()});
    for (const Arrangement::Box &frame : placed.frames)
        filled.append_range(std::array<AxisInterval, 2>{
            {{frame.rect.top(), frame.rect.top()}, {frame.rect.bottom(), frame.rect.bottom()}}});
    for (const QRectF &text : texts)
        filled.push_back({text.top(), text.bottom()});
    for (const Arrangement::Wire &wire : placed.wires) {
        if (std::abs(wire.from.x() - wire.to.x()) > 0.01)
            filled.push_back({wire.from.y(), std::min(wire.to.y(), wire.from.y() + longestCurve)});
        if (wire.arrowAt != noIndex)
            filled.push_back({wire.to.y() - arrowLength, wire.to.y() + 1});
    }
    return filled;
}

std::vector<AxisInterval> filledAcross(const Arrangement &placed, std::span<const QRectF> texts,
                                       AxisInterval stretch)
{
    std::vector<AxisInterval> filled;
    const auto add = [&](QPointF first, QPointF last, bool isSolid) {
        if (!isAbove(stretch.from, last.y()) || !isAbove(first.y(), stretch.to))
            return;
        filled.push_back({first.x(), isSolid ? last.x() : first.x()});
        filled.push_back({last.x(), last.x()});
    };
    for (const Arrangement::Box &box : placed.boxes)
        add(box.rect.topLeft(), box.rect.bottomRight(), true);
    for (const QRectF &text : texts)
        add(text.topLeft(), text.bottomRight(), true);
    for (const Arrangement::Box &frame : placed.frames)
        add(frame.rect.topLeft(), frame.rect.bottomRight(), false);
    for (const Arrangement::Wire &wire : placed.wires)
        add(wire.from, wire.to, false);
    return mergedIntervals(std::move(filled));
}

} // namespace smith
