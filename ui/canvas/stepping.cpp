#include "ui/canvas/stepping.h"

#include <QLineF>

namespace smith {
namespace {

// A box's place, with x across the flow and y along it.
QPointF flowPlace(const Scene &scene, Index box)
{
    const QPointF centre = scene.arrangement.boxes[box].rect.center();
    return scene.arrangement.flow == Flow::TopDown ? centre : centre.transposed();
}

std::vector<Index> neighboursOf(const Scene &scene, Index box, bool isDownstream)
{
    const Diagram &diagram = *scene.diagram;
    const auto [first, end] = scene.cardsOf(scene.arrangement.boxes[box]);
    std::vector<Index> boxes;
    for (const Diagram::Card &card : std::span(diagram.cards).subspan(first, end - first)) {
        for (const Index value : isDownstream ? card.outputs : card.inputs) {
            if (value == noIndex || diagram.values[value].producer == noIndex)
                continue;
            for (const Index other : isDownstream ? std::span(diagram.values[value].readers)
                                                  : std::span(&diagram.values[value].producer, 1))
                boxes.push_back(scene.arrangement.boxOfCard[other]);
        }
    }
    std::erase(boxes, box);
    return boxes;
}

} // namespace

Index nextAlongFlow(const Scene &scene, Index box, bool isDownstream)
{
    const std::vector<Index> boxes = neighboursOf(scene, box, isDownstream);
    const auto cost = [&](Index other) {
        const QPointF offset = flowPlace(scene, other) - flowPlace(scene, box);
        return (2 * std::abs(offset.x())) + std::abs(offset.y());
    };
    return boxes.empty() ? noIndex : std::ranges::min(boxes, {}, cost);
}

Index nextAcrossFlow(const Scene &scene, Index box, int direction)
{
    std::vector<Index> siblings;
    for (const bool isDownstream : {false, true}) {
        for (const Index neighbour : neighboursOf(scene, box, isDownstream) | std::views::take(16))
            siblings.append_range(neighboursOf(scene, neighbour, !isDownstream));
    }
    std::erase_if(siblings, [&](Index other) {
        return (flowPlace(scene, other).x() - flowPlace(scene, box).x()) * direction < 1;
    });
    return siblings.empty() ? noIndex : std::ranges::min(siblings, {}, [&](Index other) {
        return QLineF(flowPlace(scene, other), flowPlace(scene, box)).length();
    });
}

Index farEndOf(const Scene &scene, Index wire, QPointF point)
{
    const Arrangement &placed = scene.arrangement;
    const Diagram::Value &value = scene.diagram->values[placed.wires[wire].value];
    const auto distance = [&](Index card) {
        return QLineF(placed.boxes[placed.boxOfCard[card]].rect.center(), point).length();
    };
    // Finds which of a trunk's readers is the one that this stretch leads to.
    const auto isAhead = [&](Index card) {
        const QPointF offset = placed.boxes[placed.boxOfCard[card]].rect.topLeft() - point;
        return (placed.flow == Flow::TopDown ? offset.y() : offset.x()) >= 0;
    };
    const Index reader = std::ranges::min(
        value.readers, {}, [&](Index card) { return std::pair(!isAhead(card), distance(card)); });
    return placed.boxOfCard[distance(value.producer) > distance(reader) ? value.producer : reader];
}

} // namespace smith
