// How each of the last models was folded and viewed, and the figure that was being made of it.
#pragma once

#include "ui/canvas/graph_view.h"

class QSettings;

namespace smith {

struct ViewMemory
{
    GraphView::Memory graph;
    std::optional<proto::Figure> figure;
};

/// The folding comes back for a model of about the same size at that path, and the place only for
/// the same size.
ViewMemory recallView(const QSettings &settings, const Document &document);
void rememberView(QSettings &settings, const Document &document, const ViewMemory &memory);

} // namespace smith
