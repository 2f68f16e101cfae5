// A figure's highlights and colours, as marks.
#pragma once

#include "core/picture/figure/figure_content.h"
#include "ui/canvas/scene_painter.h"

namespace smith {

/// Call it when the scene's frames are final.
void addFigureMarks(const Scene &scene, const FigureContent &content, Marks &marks);

} // namespace smith
