// All that goes into the canvas's next scene, so that a job can make it.
#pragma once

#include "core/base/progress.h"
#include "core/picture/diagram/diagram_cache.h"
#include "core/picture/diagram/open_bodies.h"
#include "ui/canvas/scene.h"

namespace smith {

struct SceneRequest
{
    Ref<Model> model;
    GraphPath path;
    Ref<Diagram> diagram; // if the last one still holds
    std::shared_ptr<DiagramCache> diagrams;
    absl::flat_hash_set<RecordId> revealed;
    BodyOwners bodies;
    std::optional<OpenGroups> open;
    Ref<Scene> before; // if what it showed is to stay in view
    BodyOwners bodiesBefore;
    SceneOptions options;
    TextWidths widths;
};

/// Null if it was stopped.
Ref<Scene> sceneFor(const SceneRequest &request, const Progress &progress);

} // namespace smith
