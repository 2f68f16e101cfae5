// A picture of the real window, independent of the user's settings.
#pragma once

#include "core/io/reader.h"
#include "ui/theme/theme.h"

#include <QImage>

class QWidget;

namespace smith {

struct ScreenshotRequest
{
    std::string selectedNodes; // a query, or empty
    QString tab;
    QSize size;
    ThemeChoice theme = ThemeChoice::Light;
};

Result<QImage> takeScreenshot(const OpenedModel &opened, const ScreenshotRequest &request);

/// Handles events until no job below `window` runs and its layout is done.
void waitUntilSettled(QWidget &window);

/// Atomically.
Result<> savePng(const QImage &picture, const Path &path);

} // namespace smith
