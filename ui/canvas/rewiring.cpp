#include "ui/canvas/rewiring.h"

#include "core/transform/basic/nodes.pb.h"
#include "core/transform/framework/node_selection.h"

#include <QLineF>

namespace smith {

std::optional<LooseEnd> arrowheadAt(const Ref<Scene> &scene, QPointF point, double reach)
{
    const Diagram &diagram = *scene->diagram;
    // The head is drawn just before the wire's end.
    const QPointF back = scene->arrangement.flow == Flow::TopDown ? QPointF(0, 4) : QPointF(4, 0);
    std::optional<LooseEnd> nearest;
    scene->wireIndex.query(
        QRectF(point, point).adjusted(-reach, -reach, reach, reach), [&](Index index) {
            const Arrangement::Wire &wire = scene->arrangement.wires[index];
            const double distance = QLineF(point, wire.to - back).length();
            if (wire.arrowAt == noIndex || distance > reach ||
                scene->arrangement.boxes[wire.arrowAt].member.isGroup)
                return;
            const Diagram::Card &card =
                diagram.cards[scene->arrangement.boxes[wire.arrowAt].member.index];
            const auto slot = static_cast<std::size_t>(std::ranges::find(card.inputs, wire.value) -
                                                       card.inputs.begin());
            if (card.kind == Diagram::Card::Kind::Node && slot < card.node->inputCount()) {
                nearest = {scene, wire.to, {diagram.path, card.position}, slot};
                reach = distance;
            }
        });
    return nearest;
}

std::optional<std::string_view> sourceAt(const Scene &scene, const Hit &hit)
{
    const Diagram &diagram = *scene.diagram;
    Index value = hit.kind == Hit::Kind::Wire ? scene.arrangement.wires[hit.index].value : noIndex;
    if (hit.kind == Hit::Kind::Box) {
        const Arrangement::Box &box = scene.arrangement.boxes[hit.index];
        value = scene.valueOf(box);
        // A block's last node gives its result.
        const Diagram::Indices &outputs = diagram.cards[scene.cardsOf(box).second - 1].outputs;
        if (value == noIndex && !outputs.empty() &&
            (!box.member.isGroup ||
             diagram.groups[box.member.index].kind == Diagram::Group::Kind::Block))
            value = outputs.front();
    }
    return value == noIndex ? std::nullopt : std::optional(diagram.values[value].name);
}

Edit rewiringEdit(const LooseEnd &end, std::string_view source)
{
    Edit edit;
    *edit.as<proto::Rewire>().mutable_target() =
        selectionOf(*end.scene->diagram->model, {&end.reader, 1});
    edit.as<proto::Rewire>().set_input(formatted("@{}", end.slot));
    edit.as<proto::Rewire>().set_value(source);
    return edit;
}

} // namespace smith
