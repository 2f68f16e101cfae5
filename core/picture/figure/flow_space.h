// An arrangement seen with its flow along y, and the stretches of each axis that it fills.
#pragma once

#include "core/picture/diagram/arrangement.h"

namespace smith {

/// By more than rounding can explain.
inline bool isAbove(double y, double other)
{
    return y < other - 1e-3;
}

struct AxisInterval
{
    double from = 0;
    double to = 0;

    auto operator<=>(const AxisInterval &) const = default;
};

/// Joins those that overlap or are the same. Two that only touch stay apart.
std::vector<AxisInterval> mergedIntervals(std::vector<AxisInterval> intervals);

/// Shortens each gap between the filled intervals to at most `longestGap`. The first starts at 0.
class Squeeze
{
public:
    Squeeze(std::vector<AxisInterval> filled, double longestGap);

    double operator()(double position) const;
    double length() const { return m_filled.empty() ? 0 : (*this)(m_filled.back().to); }

private:
    std::vector<AxisInterval> m_filled;
    std::vector<double> m_starts;
};

/// Moves every point, and sets the bounds anew.
void moveAll(Arrangement &placed, std::vector<QRectF> &texts,
             const std::function<QPointF(QPointF)> &moved);

/// Turns an arrangement that flows to the right, or turns it back. Others stay as they are.
void turnFlowDown(Arrangement &placed, std::vector<QRectF> &texts);

/// All but the straight wires, and what a curve has beyond `longestCurve`.
std::vector<AxisInterval> filledAlong(const Arrangement &placed, std::span<const QRectF> texts,
                                      double longestCurve = HUGE_VAL);
/// Between two heights.
std::vector<AxisInterval> filledAcross(const Arrangement &placed, std::span<const QRectF> texts,
                                       AxisInterval stretch);

} // namespace smith
