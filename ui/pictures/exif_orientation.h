// Qt turns JPEG and TIFF pictures upright, but does not look at the EXIF data of the others.
#pragma once

#include <QTransform>

class QIODevice;

namespace smith {

/// What makes a PNG or a WebP picture upright. It is the identity for any other file.
QTransform exifOrientation(QIODevice &file);

} // namespace smith
