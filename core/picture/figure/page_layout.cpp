#include "core/picture/figure/page_layout.h"

#include "core/picture/figure/flow_space.h"

namespace smith {
namespace {

constexpr double longestGapAcross = 14;
constexpr double lanePitch = 7;
constexpr double turnClearance = 14;
// For each level of the frames that go on in the next column. There they have room for their
// titles.
constexpr double frameOverhang = 5;
constexpr double continuedHeader = 15;

// A height at which only straight wires pass.
struct ColumnBreak
{
    double y = 0;
    std::vector<std::pair<double, Index>> wires; // their x and value, from right to left
    int frameCount = 0;
    std::size_t boxesBefore = 0;
    double header = 0;

    double gutter() const
    {
        return (2 * turnClearance) +
               (lanePitch * static_cast<double>(std::max(wires.size(), 1UZ) - 1));
    }
    double strain() const { return (16 * static_cast<double>(wires.size())) + (45 * frameCount); }
    // How far the frames and the turning wires reach beyond the ends of the columns.
    double reachWith(double overhang) const
    {
        return wires.empty() ? 0
                             : (overhang * frameCount) + 10 +
                                   (lanePitch * static_cast<double>(wires.size() - 1));
    }
    double reachBelow() const { return reachWith(frameOverhang); }
    double reachAbove() const { return reachWith(header); }
};

// The top and the bottom are among them.
std::vector<ColumnBreak> possibleBreaks(const Arrangement &placed, std::span<const QRectF> texts)
{
    std::vector<AxisInterval> filled = filledAlong(placed, texts);
    // No piece of a frame is empty.
    for (const Arrangement::Box &frame : placed.frames) {
        QRectF content;
        for (const Arrangement::Box &box : placed.boxes)
            content |= frame.rect.contains(box.rect) ? box.rect : QRectF();
        filled.push_back({frame.rect.top(), content.top() + 1});
        filled.push_back({content.bottom() - 1, frame.rect.bottom()});
    }
    const std::vector<AxisInterval> merged = mergedIntervals(std::move(filled));
    std::vector<ColumnBreak> breaks{{placed.bounds.top()}};
    for (const auto &[last, next] : merged | std::views::pairwise) {
        ColumnBreak &cut = breaks.emplace_back(std::midpoint(last.to, next.from));
        cut.header = placed.flow == Flow::TopDown ? continuedHeader : frameOverhang;
        for (const Arrangement::Wire &wire : placed.wires) {
            if (!isAbove(cut.y, wire.from.y()) && isAbove(cut.y, wire.to.y()))
                cut.wires.emplace_back(wire.from.x(), wire.value);
        }
        std::ranges::sort(cut.wires, std::greater());
        cut.wires.erase(std::ranges::unique(cut.wires).begin(), cut.wires.end());
        for (const Arrangement::Box &frame : placed.frames)
            cut.frameCount +=
                isAbove(frame.rect.top(), cut.y) && isAbove(cut.y, frame.rect.bottom()) ? 1 : 0;
        for (const Arrangement::Box &box : placed.boxes)
            cut.boxesBefore += box.rect.center().y() < cut.y ? 1U : 0U;
    }
    breaks.push_back({.y = placed.bounds.bottom(), .boxesBefore = placed.boxes.size()});
    return breaks;
}

class Wrapper
{
public:
    Wrapper(const Arrangement &placed, std::span<const QRectF> texts)
        : m_placed(placed),
          m_texts(texts),
          m_breaks(possibleBreaks(placed, texts)),
          m_breadths(m_breaks.size())
    {
        // Each column is the one before it and one more stretch.
        std::vector<std::vector<AxisInterval>> filledFrom;
        for (std::size_t end = 1; end < m_breaks.size(); ++end) {
            const auto added = filledAcross(placed, texts, {m_breaks[end - 1].y, m_breaks[end].y});
            filledFrom.emplace_back();
            for (std::vector<AxisInterval> &filled : filledFrom) {
                filled.append_range(added);
                filled = mergedIntervals(std::move(filled));
                m_breadths[end].push_back(Squeeze(filled, longestGapAcross).length());
            }
        }
    }

    struct Plan
    {
        std::vector<std::size_t>
            breaks; // with the first and the last; none if no plan is short enough
        double breadth = HUGE_VAL;
        double length = 0;
        double strain = 0; // what its breaks cost the reader, in pixels of height
    };

    // Columns of at most this length: narrow in all, alike, and broken where few wires and frames
    // pass.
    Plan planFor(double longest) const
    {
        struct Best
        {
            double cost = HUGE_VAL;
            double breadth = 0;
            std::size_t previous = 0;
        };
        std::vector<Best> best(m_breaks.size());
        best.front().cost = 0;
        for (std::size_t end = 1; end < m_breaks.size(); ++end) {
            const ColumnBreak &cut = m_breaks[end];
            for (std::size_t start = 0; start < end; ++start) {
                const double length =
                    cut.y - m_breaks[start].y + cut.reachBelow() + m_breaks[start].reachAbove();
                if (length > longest || m_breaks[start].boxesBefore == cut.boxesBefore)
                    continue;
                const double breadth =
                    m_breadths[end][start] + (end + 1 < m_breaks.size() ? cut.gutter() : 0);
                const double slack = 1 - (length / longest);
                const double cost =
                    best[start].cost + breadth + cut.strain() + (60 * slack * slack);
                if (cost < best[end].cost)
                    best[end] = {cost, best[start].breadth + breadth, start};
            }
        }
        if (best.back().cost == HUGE_VAL)
            return {};
        Plan plan{{m_breaks.size() - 1}, best.back().breadth};
        while (plan.breaks.front() != 0)
            plan.breaks.insert(plan.breaks.begin(), best[plan.breaks.front()].previous);
        double reachAbove = 0;
        for (const auto &[start, end] : plan.breaks | std::views::pairwise) {
            reachAbove = std::max(reachAbove, m_breaks[start].reachAbove());
            plan.length = std::max(plan.length, m_breaks[end].y - m_breaks[start].y +
                                                    m_breaks[end].reachBelow());
            const bool isStub = m_breaks[end].boxesBefore - m_breaks[start].boxesBefore < 3;
            plan.strain += (start == 0 ? 0 : 40 + m_breaks[start].strain()) +
                           (isStub && plan.breaks.size() > 2 ? 150 : 0);
        }
        plan.length += reachAbove;
        return plan;
    }

    std::pair<Arrangement, std::vector<QRectF>> carryOut(const Plan &plan) const
    {
        std::vector<Column> columns;
        double left = 0;
        for (const auto &[start, end] : plan.breaks | std::views::pairwise) {
            columns.emplace_back(
                &m_breaks[start], &m_breaks[end],
                Squeeze(filledAcross(m_placed, m_texts, {m_breaks[start].y, m_breaks[end].y}),
                        longestGapAcross),
                left);
            left += columns.back().squeeze.length() + m_breaks[end].gutter();
        }
        const auto moved = [&](const QRectF &rect, QPointF point) {
            return std::ranges::find_if(
                       columns.begin(), columns.end() - 1,
                       [&](const Column &column) { return rect.center().y() < column.end->y; })
                ->placeOf(point);
        };
        const auto move = [&](QRectF &rect) {
            rect = {moved(rect, rect.topLeft()), moved(rect, rect.bottomRight())};
        };
        Arrangement result = m_placed;
        std::vector<QRectF> texts(std::from_range, m_texts);
        std::ranges::for_each(texts, move);
        for (Arrangement::Outlet &outlet : result.outlets)
            outlet.point = moved(m_placed.boxes[outlet.box].rect, outlet.point);
        for (Arrangement::Box &box : result.boxes)
            move(box.rect);
        result.frames.clear();
        result.wires.clear();
        for (const Column &column : columns) {
            addFrames(column, result);
            addWires(column, result);
            if (&column != &columns.back())
                addTurns(column, *(&column + 1), result);
        }
        return {std::move(result), std::move(texts)};
    }

private:
    struct Column
    {
        const ColumnBreak *start;
        const ColumnBreak *end;
        Squeeze squeeze;
        double left = 0;

        QPointF placeOf(QPointF point) const
        {
            return {left + squeeze(point.x()), std::clamp(point.y(), start->y, end->y) - start->y};
        }
    };

    void addFrames(const Column &column, Arrangement &result) const
    {
        int levelsAbove = column.start->frameCount;
        int levelsBelow = column.end->frameCount;
        for (const Arrangement::Box &frame : m_placed.frames) {
            if (!isAbove(column.start->y, frame.rect.bottom()) ||
                !isAbove(frame.rect.top(), column.end->y))
                continue;
            const bool isContinued = isAbove(frame.rect.top(), column.start->y);
            const QRectF piece(column.placeOf(frame.rect.topLeft()),
                               column.placeOf(frame.rect.bottomRight()));
            result.frames.push_back(
                {piece.adjusted(0, isContinued ? -column.start->header * levelsAbove-- : 0, 0,
                                isAbove(column.end->y, frame.rect.bottom())
                                    ? frameOverhang * levelsBelow--
                                    : 0),
                 frame.member, isContinued});
        }
    }

    void addWires(const Column &column, Arrangement &result) const
    {
        for (const Arrangement::Wire &wire : m_placed.wires) {
            if (isAbove(column.start->y, wire.to.y()) && isAbove(wire.from.y(), column.end->y))
                result.wires.push_back(
                    {column.placeOf(wire.from), column.placeOf(wire.to), wire.value,
                     isAbove(column.end->y, wire.to.y()) ? noIndex : wire.arrowAt});
        }
    }

    // The rightmost wire takes the inner lane below and the outer one above, so that none cross.
    static void addTurns(const Column &column, const Column &next, Arrangement &result)
    {
        using Bend = Arrangement::Wire::Bend;
        constexpr double radius = 7;
        const ColumnBreak &cut = *column.end;
        double lane = 0;
        for (const auto &[x, value] : cut.wires) {
            const QPointF exit = column.placeOf({x, cut.y});
            const QPointF entry = next.placeOf({x, cut.y});
            const double below = exit.y() + (frameOverhang * cut.frameCount) + 10 + lane;
            const double beside = column.left + column.squeeze.length() + turnClearance + lane;
            const double above = lane - cut.reachAbove();
            QPointF from = exit;
            for (const auto &[to, bend] : std::initializer_list<std::pair<QPointF, Bend>>{
                     {{exit.x(), below - radius}, Bend::S},
                     {{exit.x() + radius, below}, Bend::Leaving},
                     {{beside - radius, below}, Bend::S},
                     {{beside, below - radius}, Bend::Arriving},
                     {{beside, above + radius}, Bend::S},
                     {{beside + radius, above}, Bend::Leaving},
                     {{entry.x() - radius, above}, Bend::S},
                     {{entry.x(), above + radius}, Bend::Arriving},
                     {entry, Bend::S}})
                result.wires.push_back({std::exchange(from, to), to, value, noIndex, bend});
            lane += lanePitch;
        }
    }

    const Arrangement &m_placed;
    std::span<const QRectF> m_texts;
    std::vector<ColumnBreak> m_breaks;
    std::vector<std::vector<double>> m_breadths; // of the columns, by their end and their start
};

} // namespace

void tighten(Arrangement &placed, std::vector<QRectF> &texts, bool isCramped)
{
    turnFlowDown(placed, texts);
    const Squeeze along(filledAlong(placed, texts, isCramped ? 9 : HUGE_VAL), isCramped ? 4 : 9);
    const Squeeze across(filledAcross(placed, texts, {-HUGE_VAL, HUGE_VAL}),
                         isCramped ? 8 : longestGapAcross);
    moveAll(placed, texts,
            [&](QPointF point) { return QPointF(across(point.x()), along(point.y())); });
    turnFlowDown(placed, texts);
}

void wrap(Arrangement &placed, std::vector<QRectF> &texts, double width, double highest)
{
    turnFlowDown(placed, texts);
    const Wrapper wrapper(placed, texts);
    Wrapper::Plan plan;
    if (placed.flow == Flow::LeftRight) {
        // One row's turns on the left and another's on the right add up.
        for (int step = 0; plan.breaks.empty() || plan.length > width; ++step) {
            const Wrapper::Plan next = wrapper.planFor(width * std::pow(0.98, step));
            if (next.breaks.empty())
                break;
            plan = next;
        }
    } else {
        // A column that is shorter than this would make a short chain look like a grid.
        double lowest = HUGE_VAL;
        for (int step = 0;; ++step) {
            const double length = 0.5 * width * std::pow(1.04, step);
            const Wrapper::Plan next = wrapper.planFor(length);
            const double height = std::max(next.length, 0.5 * width) +
                                  (next.length > highest ? next.length : 0) + next.strain;
            if (next.breadth <= width && height < lowest) {
                lowest = height;
                plan = next;
            }
            if (length > std::min(lowest, placed.bounds.height() + 1))
                break;
        }
    }
    if (plan.breaks.size() > 2)
        std::tie(placed, texts) = wrapper.carryOut(plan);
    moveAll(placed, texts, std::identity());
    turnFlowDown(placed, texts);
}

} // namespace smith
