// Names the open groups when the view is too far out for their own headings, as a map names
// regions.
#pragma once

#include "ui/canvas/camera.h"
#include "ui/canvas/scene.h"

class QPainter;

namespace smith {

void paintFarTitles(QPainter &painter, const Scene &scene, const Camera &camera, QSizeF view);

} // namespace smith
