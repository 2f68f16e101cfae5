// A figure as a PNG, SVG or PDF file, or as a web page. Safe on any thread.
#pragma once

#include "core/io/storage.h"
#include "ui/canvas/figure_drawer.h"
#include "ui/canvas/surface.h"

namespace smith {

enum class PictureFormat : std::uint8_t { Png, Svg, Pdf, Html };

/// By the extension, in any letter case.
Result<PictureFormat> pictureFormatOf(const Path &path);
/// The same, but a figure may also be a web page.
Result<PictureFormat> figureFormatOf(const Path &path);

/// With its background, and in full detail.
void paintPicture(Surface &surface, const DrawnFigure &drawn, bool isTransparent);

/// In pixels. The figure's scale leaves the size of vectors alone if it has a width.
QSizeF pictureSize(const FigureDrawer &drawer, PictureFormat format);

/// All but PDF come out as the same bytes each time. It fails, with the way out, if a bitmap would
/// be too large. `title` is for a web page.
Result<std::string> renderPicture(const FigureDrawer &drawer, PictureFormat format,
                                  std::string_view title);

/// Atomically.
Result<> writePicture(std::string_view bytes, const Path &path, const Storage &model);

} // namespace smith
