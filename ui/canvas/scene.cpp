#include "ui/canvas/scene.h"

#include <QLineF>

namespace smith {
namespace {

constexpr double chevronWidth = 28;
constexpr double longestEdgeLabel = 260;

BoxIndex indexOf(const auto &items, const auto &rectOf)
{
    return BoxIndex(items | std::views::transform(rectOf) | std::ranges::to<std::vector>());
}

double distanceToWire(const Arrangement::Wire &wire, Flow flow, QPointF point)
{
    constexpr int steps = 32;
    double nearest = 1e18;
    for (int step = 0; step < steps; ++step) {
        const QPointF from = pointOnWire(wire, flow, static_cast<double>(step) / steps);
        const QPointF along = pointOnWire(wire, flow, (step + 1.0) / steps) - from;
        const double t = std::clamp(QPointF::dotProduct(point - from, along) /
                                        std::max(QPointF::dotProduct(along, along), 1e-9),
                                    0.0, 1.0);
        nearest = std::min(nearest, QLineF(point, from + (along * t)).length());
    }
    return nearest;
}

} // namespace

std::pair<Index, Index> Scene::cardsOf(const Arrangement::Box &box) const
{
    return diagram->cardsOf(box.member);
}

Index Scene::valueOf(const Arrangement::Box &box) const
{
    const Diagram::Card *card = box.member.isGroup ? nullptr : &diagram->cards[box.member.index];
    return card != nullptr ? card->ownValue : noIndex;
}

Ref<Scene> buildScene(Ref<Diagram> diagram, OpenGroups open, const SceneOptions &options,
                      const TextWidths &widths)
{
    const auto scene =
        std::make_shared<Scene>(std::move(diagram), std::move(open), options, widths);
    if (scene->open.size() + 1 >= scene->diagram->groups.size())
        scene->faces.reserve(scene->diagram->cards.size());
    FaceMaker maker(*scene->diagram, scene->options, widths);
    arrangeScene(*scene, maker);
    indexScene(*scene, maker);
    return scene;
}

void arrangeScene(Scene &scene, FaceMaker &maker, const ArrangementOptions &options)
{
    scene.arrangement = arrange(
        *scene.diagram, scene.open, scene.options.flow,
        [&](Diagram::Member member) { return scene.faces.emplace_back(maker.faceOf(member)).size; },
        [&](Index group) {
            return (scene.sheet ? 12 : chevronWidth) +
                   scene.widths.of(maker.groupTitle(group), TextStyle::Title) + 8;
        },
        options);
    // A wire that carries several of an attention's inputs has all their letters.
    const absl::flat_hash_map<Index, Index> carriers(scene.arrangement.bundled.begin(),
                                                     scene.arrangement.bundled.end());
    for (CardFace &face : scene.faces) {
        for (const auto &[value, letters] : auto(face.inputNames)) {
            if (const auto carrier = carriers.find(value); carrier != carriers.end())
                std::ranges::sort(face.inputNames[carrier->second] += letters, {}, [](char letter) {
                    return std::string_view("QKVM").find(letter);
                });
        }
    }
}

QPointF labelAnchor(const Scene &scene, const Arrangement::Outlet &outlet)
{
    if (scene.arrangement.flow == Flow::TopDown)
        return outlet.point + QPointF(6, 12);
    // Below the last wire there is no other of the same card.
    return outlet.point + QPointF(5, scene.sheet ? 12 : -5);
}

QRectF noteRect(const Scene &scene, const Sheet::Note &note)
{
    const QRectF &box = scene.arrangement.boxes[note.box].rect;
    return {box.topLeft() - (scene.arrangement.flow == Flow::TopDown
                                 ? QPointF(note.size.width() + noteGap, 0)
                                 : QPointF(0, note.size.height() + noteGap)),
            note.size};
}

void indexScene(Scene &scene, const FaceMaker &maker)
{
    const Arrangement &placed = scene.arrangement;
    for (const Arrangement::Box &frame : placed.frames) {
        scene.frameTitles.push_back(maker.groupTitle(frame.member.index));
        std::uint8_t &depth = scene.frameDepths.emplace_back();
        for (Index group = frame.member.index; group != 0;
             group = scene.diagram->groups[group].parent)
            ++depth;
    }
    scene.boxIndex = indexOf(placed.boxes, &Arrangement::Box::rect);
    scene.frameIndex = indexOf(placed.frames, &Arrangement::Box::rect);
    scene.wireIndex = indexOf(placed.wires, [](const Arrangement::Wire &wire) {
        return QRectF(wire.from, wire.to).normalized();
    });
    scene.outletIndex = indexOf(placed.outlets, [](const Arrangement::Outlet &outlet) {
        return QRectF(outlet.point - QPointF(0, 20), QSizeF(longestEdgeLabel, 40));
    });
}

QPointF cornerOf(const Arrangement::Wire &wire, Flow flow)
{
    const bool startsVertically =
        (wire.bend == Arrangement::Wire::Bend::Leaving) == (flow == Flow::TopDown);
    return startsVertically ? QPointF(wire.from.x(), wire.to.y())
                            : QPointF(wire.to.x(), wire.from.y());
}

QPointF pointOnWire(const Arrangement::Wire &wire, Flow flow, double t)
{
    if (wire.bend != Arrangement::Wire::Bend::S)
        return (wire.from * (1 - t) * (1 - t)) + (cornerOf(wire, flow) * 2 * t * (1 - t)) +
               (wire.to * t * t);
    // A cubic whose control points lie halfway along the flow.
    const double across = t * t * (3 - (2 * t));
    const double along = t * (1.5 - (1.5 * t) + (t * t));
    const QPointF span = wire.to - wire.from;
    return wire.from + (flow == Flow::TopDown ? QPointF(span.x() * across, span.y() * along)
                                              : QPointF(span.x() * along, span.y() * across));
}

Hit hitTest(const Scene &scene, QPointF point, double reach)
{
    const Arrangement &placed = scene.arrangement;
    Hit hit;
    scene.boxIndex.query(QRectF(point, point), [&](Index index) {
        const CardFace &face = scene.faces[index];
        const QPointF inside = point - placed.boxes[index].rect.topLeft();
        const double row = (inside.y() - face.firstRowTop()) / CardFace::rowHeight;
        hit = {Hit::Kind::Box, index,
               row >= 0 && row < static_cast<double>(face.rows.size())
                   ? &face.rows[static_cast<std::size_t>(row)]
                   : nullptr,
               !scene.sheet && placed.boxes[index].member.isGroup && inside.x() < chevronWidth &&
                   inside.y() < CardFace::headerHeight};
    });
    if (hit.kind != Hit::Kind::Nothing)
        return hit;
    double nearest = reach;
    scene.wireIndex.query(
        QRectF(point, point).adjusted(-reach, -reach, reach, reach), [&](Index index) {
            if (const double distance = distanceToWire(placed.wires[index], placed.flow, point);
                distance < nearest) {
                nearest = distance;
                hit = {Hit::Kind::Wire, index};
            }
        });
    scene.frameIndex.query(QRectF(point, point), [&](Index index) {
        const QPointF inside = point - placed.frames[index].rect.topLeft();
        if (inside.y() < frameHeaderHeight && hit.kind != Hit::Kind::Wire)
            hit = {Hit::Kind::Frame, index, nullptr, !scene.sheet && inside.x() < chevronWidth};
    });
    return hit;
}

} // namespace smith
