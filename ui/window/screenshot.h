// A picture of the real window, independent of the user's settings.
#pragma once

#include "core/analysis/input_sizes.h"
#include "core/io/reader.h"
#include "core/transform/framework/apply.h"
#include "ui/theme/theme.h"

#include <QSize>

class QWidget;

namespace smith {

struct ScreenshotRequest
{
    std::string selectedNodes; // a query, or empty
    QString tab;
    QSize size;
    ThemeChoice theme = ThemeChoice::Light;
    std::vector<Edit> edits; // to leave unsaved
    QString command;         // the id of one to carry out last
    InputSizes sizes;
};

/// As the bytes of a PNG file.
Result<std::string> takeScreenshot(const OpenedModel &opened, const ScreenshotRequest &request);

/// Handles events until no job below `window` runs and its layout is done.
void waitUntilSettled(QWidget &window);

} // namespace smith
