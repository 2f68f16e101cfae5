// A chart as a picture, under its title.
#pragma once

#include "core/io/storage.h"
#include "ui/pictures/picture.h"

namespace smith {

std::string chartPicture(QWidget &chart, const QString &title, PictureFormat format);

/// Asks where, and tells of a failure. Returns what happened, for the status bar.
QString saveChartPicture(QWidget &chart, const QString &title, const Storage &model);

} // namespace smith
