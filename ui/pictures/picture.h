// A scene as a PNG, SVG or PDF file, always in full detail. Safe on any thread.
#pragma once

#include "core/io/storage.h"
#include "ui/canvas/scene_painter.h"

namespace smith {

enum class PictureFormat : std::uint8_t { Png, Svg, Pdf };

/// By the extension, in any letter case.
Result<PictureFormat> pictureFormatOf(const Path &path);

struct PictureStyle
{
    PictureFormat format = PictureFormat::Png;
    bool isDark = false;
    bool isTransparent = false;
    double scale = 1;
};

/// Fails, with the way out, if `area` is too large for a bitmap. Nothing is ever cropped.
Result<> checkPictureSize(QSizeF area, const PictureStyle &style);

/// SVG and PNG come out as the same bytes each time.
Result<std::string> renderPicture(const Scene &scene, const Marks &marks, const QRectF &area,
                                  const PictureStyle &style);

/// Atomically.
Result<> writePicture(std::string_view bytes, const Path &path, const Storage &model);

} // namespace smith
