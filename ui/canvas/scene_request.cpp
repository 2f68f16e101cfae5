#include "ui/canvas/scene_request.h"

#include "core/picture/diagram/collapsed_diagram.h"

namespace smith {

Ref<Scene> sceneFor(const SceneRequest &request, const Progress &progress)
{
    Ref<Diagram> diagram = request.diagram;
    const OpenedBodies opened =
        diagram ? OpenedBodies() : withBodiesOpen(request.model, request.path, request.bodies);
    if (!diagram) {
        diagram = opened.bodies.empty() ? request.diagrams->diagramOf(request.model, request.path)
                                        : std::make_shared<const Diagram>(buildDiagram(
                                              opened.model, request.path, nullptr, opened.bodies));
        if (!request.options.showsEveryNode)
            diagram = collapsedDiagram(diagram, request.revealed);
    }
    OpenGroups open = request.open ? *request.open : initialGroups(*diagram);
    if (request.before) {
        keepShown(*request.before->diagram, request.before->arrangement, *diagram, open);
        for (const auto &[body, owner] : std::views::zip(opened.bodies, opened.owners)) {
            if (const auto cards = diagram->cardsOfNodes(body.nodes);
                !cards.empty() && !request.bodiesBefore.contains(owner))
                openUpTo(*diagram, diagram->groupAround(cards), open);
        }
    }
    return progress.stop.stop_requested()
               ? nullptr
               : buildScene(diagram, std::move(open), request.options, request.widths);
}

} // namespace smith
