#include "core/picture/layout/layered.h"

#include "core/picture/layout/rank_graph.h"
#include "core/picture/layout/ranking.h"

#include <algorithm>
#include <cmath>

namespace smith {
namespace {

constexpr double pinPitch = 18;
constexpr double pinMargin = 12;
constexpr double arrowRun = 7; // a wire is straight for this long before a box

using LinkEnds = std::vector<std::array<double, 2>>; // the x of each link's two ends

bool isStraight(double a, double b)
{
    return std::abs(a - b) < 0.01;
}

// Spreads a card's pins along one edge, leaving a link that could be straight in the middle.
void spreadPins(const RankGraph &graph, const RankGraph::Vertex &vertex, const LayoutBox &box,
                Side side, LinkEnds &xs)
{
    const Side own = opposite(side);
    const double centre = vertex.x + box.centreInMargins();
    struct PinGroup
    {
        double order = 0;
        double target = 0; // the x that is nearest to the card's
        absl::InlinedVector<Index, 2> links;
    };
    // The links of a net leave from one pin, and are listed together.
    std::vector<PinGroup> pins;
    for (const Index link : vertex.links[side]) {
        if (side == Above || pins.empty() ||
            graph.links[pins.back().links.back()].net != graph.links[link].net)
            pins.emplace_back(graph.links[link].ends[own].order, xs[link][side]);
        if (std::abs(xs[link][side] - centre) < std::abs(pins.back().target - centre))
            pins.back().target = xs[link][side];
        pins.back().links.push_back(link);
    }
    if (pins.size() < 2)
        return;
    std::ranges::stable_sort(pins, {},
                             [](const PinGroup &pin) { return std::pair(pin.order, pin.target); });
    const auto last = static_cast<double>(pins.size() - 1);
    const double reach = std::max((box.width / 2) - pinMargin, 4.0);
    const auto straight = std::ranges::find_if(
        pins, [&](const PinGroup &pin) { return isStraight(pin.target, centre); });
    double middle = static_cast<double>(straight - pins.begin());
    if (straight == pins.end() || reach / std::max(middle, last - middle) < 6)
        middle = last / 2;
    const double pitch = std::min(pinPitch, reach / std::max(middle, last - middle));
    for (std::size_t index = 0; index < pins.size(); ++index) {
        for (const Index link : pins[index].links)
            xs[link][own] = centre + ((static_cast<double>(index) - middle) * pitch);
    }
}

LinkEnds placePins(const LayoutProblem &problem, const RankGraph &graph)
{
    LinkEnds xs;
    for (const RankGraph::Link &link : graph.links)
        xs.push_back({graph.vertices[link.ends[Above].vertex].x + link.ends[Above].shift,
                      graph.vertices[link.ends[Below].vertex].x + link.ends[Below].shift});
    for (const Side side : {Below, Above}) {
        for (std::size_t box = 0; box < problem.boxes.size(); ++box) {
            if ((side == Above ? problem.boxes[box].inputs : problem.boxes[box].outputs) !=
                LayoutBox::Pins::Fixed)
                spreadPins(graph, graph.vertices[box], problem.boxes[box], side, xs);
        }
    }
    return xs;
}

struct RankBand
{
    double top = 0;
    double bottom = 0;
};

// A gap grows with the distance that wires cover in it, so that they do not lie flat.
std::vector<RankBand> stackRanks(const LayoutProblem &problem, const RankGraph &graph,
                                 const LinkEnds &xs)
{
    std::vector<RankBand> bands;
    double y = 0;
    for (const std::vector<Index> &rank : graph.ranks) {
        double height = 0;
        double travel = 0;
        for (const Index vertex : rank) {
            if (vertex < problem.boxes.size())
                height =
                    std::max({height, problem.boxes[vertex].height, problem.boxes[vertex].depth});
            for (const Index link : graph.vertices[vertex].links[Above])
                travel = std::max(travel, std::abs(xs[link][Above] - xs[link][Below]));
        }
        const bool isFirst = bands.size() == 1;
        const bool isLast = bands.size() + 1 == graph.ranks.size();
        const double straight = isFirst ? 12 : problem.labelRun + (isLast ? 4 : 22);
        const double tightCurve = std::min(travel / 14, 30.0) + (isFirst || isLast ? 10 : 0);
        const double curve =
            travel < 1 ? 0 : (problem.isTight ? tightCurve : std::min(12 + (travel / 9), 130.0));
        y += bands.empty() ? 0 : std::round(straight + curve);
        bands.push_back({y, y + height});
        y += height;
    }
    return bands;
}

} // namespace

LevelLayout layOutLevel(const LayoutProblem &problem)
{
    RankGraph graph = makeRankGraph(problem, rankBoxes(problem));
    orderRanks(graph);
    const double width = placeVertices(graph);
    straightenPaths(graph, width);
    straightenTrunks(graph, problem);
    const LinkEnds xs = placePins(problem, graph);
    const std::vector<RankBand> bands = stackRanks(problem, graph, xs);

    LevelLayout layout{{width, bands.back().bottom}};
    for (std::size_t box = 0; box < problem.boxes.size(); ++box)
        layout.corners.emplace_back(graph.vertices[box].x - (problem.boxes[box].outerWidth() / 2) +
                                        problem.boxes[box].leftMargin,
                                    bands[graph.vertices[box].rank].top);
    layout.sources.resize(problem.nets.size());
    layout.exits.resize(problem.nets.size());

    // For each vertex, the straight stroke of the current net that ends there and can be made
    // longer.
    std::vector<std::size_t> openStroke(graph.vertices.size(), SIZE_MAX);
    const auto extend = [&](std::size_t &stroke, QPointF from, QPointF to, Index net) {
        if (stroke != SIZE_MAX && layout.strokes[stroke].net == net) {
            layout.strokes[stroke].to.setY(std::max(to.y(), layout.strokes[stroke].to.y()));
        } else {
            stroke = layout.strokes.size();
            layout.strokes.push_back({from, {from.x(), to.y()}, net});
        }
    };
    for (Index index = 0; index < graph.links.size(); ++index) {
        const auto &ends = graph.links[index].ends;
        const Index net = graph.links[index].net;
        const Index upper = ends[Above].vertex;
        const Index lower = ends[Below].vertex;
        const RankBand &band = bands[graph.vertices[upper].rank];
        const QPointF start(xs[index][Above],
                            band.top +
                                (upper < problem.boxes.size() ? problem.boxes[upper].height : 0));
        // No wire bends beside a label, so none runs through it.
        const QPointF bend(start.x(),
                           band.bottom + (graph.vertices[upper].rank == 0 ? 0 : problem.labelRun));
        const QPointF end(xs[index][Below], bands[graph.vertices[lower].rank].top);
        if (!graph.vertices[upper].isTrunk)
            layout.sources[net] = start;
        if (lower >= problem.boxes.size() && !graph.vertices[lower].isTrunk)
            layout.exits[net] = end.x();

        if (isStraight(start.x(), end.x())) {
            extend(openStroke[upper], start, end, net);
            openStroke[lower] = graph.vertices[lower].isTrunk ? openStroke[upper] : SIZE_MAX;
            if (lower < problem.boxes.size())
                layout.strokes[openStroke[upper]].box = lower;
            continue;
        }
        if (bend.y() > start.y())
            extend(openStroke[upper], start, bend, net);
        const bool endsAtCard =
            lower < problem.boxes.size() && problem.boxes[lower].inputs != LayoutBox::Pins::Fixed;
        const QPointF landing(end.x(), end.y() - (endsAtCard ? arrowRun : 0));
        layout.strokes.push_back({bend, landing, net});
        if (endsAtCard)
            layout.strokes.push_back({landing, end, net, lower});
    }
    return layout;
}

} // namespace smith
