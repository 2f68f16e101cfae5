// Between pictures and tensors.
#pragma once

#include "core/run/picture_input.h"

#include <QImage>

namespace smith {

/// Upright, and stretched to the size.
PictureDecoder decodePicture;

/// Whether it has a height and a width: colours, grey, or scores or classes for each pixel.
bool looksLikePicture(const TensorData &data);

/// Of the first sample. Values outside the usual ranges are stretched to fill them, and each class
/// gets a colour.
Result<QImage> pictureOfTensor(const TensorData &data, const Progress &progress);

} // namespace smith
