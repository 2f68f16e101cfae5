#include "ui/canvas/rewiring.h"

#include "core/base/format.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/framework/node_selection.h"

#include <QLineF>

namespace smith {
namespace {

std::optional<WireEnd> endOfWire(const Scene &scene, const Arrangement::Wire &wire)
{
    const Diagram &diagram = *scene.diagram;
    const auto [first, end] = scene.cardsOf(scene.arrangement.boxes[wire.arrowAt]);
    const bool isGroup = scene.arrangement.boxes[wire.arrowAt].member.isGroup;
    WireEnd found{wire.to};
    for (const Diagram::Card &card : std::span(diagram.cards).subspan(first, end - first)) {
        for (std::size_t slot = 0;
             card.node != nullptr && slot < std::min(card.node->inputCount(), card.inputs.size());
             ++slot) {
            if (card.inputs[slot] == wire.value && (isGroup || found.inputs.empty()))
                found.inputs.push_back({{diagram.path, card.position}, slot});
        }
    }
    return found.inputs.empty() ? std::nullopt : std::optional(found);
}

std::optional<WireEnd> nearestEnd(const Scene &scene, const QRectF &area, QPointF point,
                                  double reach, Index box)
{
    // The head is drawn just before the wire's end.
    const QPointF back = scene.arrangement.flow == Flow::TopDown ? QPointF(0, 4) : QPointF(4, 0);
    std::optional<WireEnd> nearest;
    scene.wireIndex.query(area, [&](Index index) {
        const Arrangement::Wire &wire = scene.arrangement.wires[index];
        const double distance = QLineF(point, wire.to - back).length();
        if (wire.arrowAt == noIndex || distance > reach || (box != noIndex && wire.arrowAt != box))
            return;
        if (auto end = endOfWire(scene, wire)) {
            nearest = std::move(end);
            reach = distance;
        }
    });
    return nearest;
}

QRectF around(QPointF point, double reach)
{
    return QRectF(point, point).adjusted(-reach, -reach, reach, reach);
}

} // namespace

std::optional<WireEnd> arrowheadAt(const Scene &scene, QPointF point, double reach)
{
    return nearestEnd(scene, around(point, reach), point, reach, noIndex);
}

std::optional<WireEnd> inputAt(const Scene &scene, const Hit &hit, QPointF point)
{
    if (hit.kind != Hit::Kind::Box)
        return arrowheadAt(scene, point, 12);
    return nearestEnd(scene, scene.arrangement.boxes[hit.index].rect.adjusted(-8, -8, 8, 8), point,
                      HUGE_VAL, hit.index);
}

std::optional<WireStart> sourceAt(const Scene &scene, const Hit &hit)
{
    const Diagram &diagram = *scene.diagram;
    if (hit.kind == Hit::Kind::Wire) {
        const Arrangement::Wire &wire = scene.arrangement.wires[hit.index];
        return WireStart{wire.from, std::string(diagram.values[wire.value].name)};
    }
    if (hit.kind != Hit::Kind::Box)
        return std::nullopt;
    const Arrangement::Box &box = scene.arrangement.boxes[hit.index];
    Index value = scene.valueOf(box);
    // A group's last node gives its result.
    const auto [first, end] = scene.cardsOf(box);
    for (Index card = end; value == noIndex && card-- > first;) {
        if (!diagram.cards[card].outputs.empty())
            value = diagram.cards[card].outputs.front();
    }
    if (value == noIndex)
        return std::nullopt;
    return WireStart{scene.arrangement.flow == Flow::TopDown
                         ? QPointF(box.rect.center().x(), box.rect.bottom())
                         : QPointF(box.rect.right(), box.rect.center().y()),
                     std::string(diagram.values[value].name)};
}

std::optional<WireStart> outletAt(const Scene &scene, QPointF point, double reach)
{
    std::optional<WireStart> found;
    const auto consider = [&](std::optional<WireStart> start) {
        if (start && QLineF(point, start->point).length() <= reach) {
            reach = QLineF(point, start->point).length();
            found = std::move(start);
        }
    };
    // A card whose output nothing reads has no outlet.
    scene.boxIndex.query(around(point, reach),
                         [&](Index box) { consider(sourceAt(scene, {Hit::Kind::Box, box})); });
    scene.outletIndex.query(around(point, 2 * reach), [&](Index index) {
        const Arrangement::Outlet &outlet = scene.arrangement.outlets[index];
        consider(WireStart{outlet.point, std::string(scene.diagram->values[outlet.value].name)});
    });
    return found;
}

Edit rewiringEdit(const Scene &scene, const WireEnd &end, const WireStart &start)
{
    std::vector<Edit> parts;
    for (const auto &[reader, slot] : end.inputs) {
        proto::Rewire &edit = parts.emplace_back().as<proto::Rewire>();
        *edit.mutable_target() = selectionOf(*scene.diagram->model, {&reader, 1});
        edit.set_input(formatted("@{}", slot));
        edit.set_value(start.value);
    }
    return parts.size() == 1 ? parts.front() : Edit::inOrder(parts);
}

} // namespace smith
