// A chart as a picture, under its title.
#pragma once

#include "core/io/storage.h"
#include "ui/pictures/picture.h"

#include <functional>

namespace smith {

std::string chartPicture(QWidget &chart, const QString &title, PictureFormat format);

/// Asks for a file, writes it, and then gives `announce` a line for the status bar.
void saveChartPicture(QWidget &chart, const QString &title, const Storage &model,
                      const std::function<void(const QString &)> &announce);

} // namespace smith
