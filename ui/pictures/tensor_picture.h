// A tensor as a picture.
#pragma once

#include "core/runtime/inputs/inputs.h"
#include "core/runtime/inputs/picture_input.h"

#include <QImage>

namespace smith {

/// Whether it has a height and a width: colours, grey, or scores or classes for each pixel.
bool looksLikePicture(const TensorData &data);

/// Draws the first sample. Values outside the usual ranges are stretched to fill them, and each
/// class gets a colour.
Result<QImage> pictureOfTensor(const TensorData &data, const Progress &progress);

/// The picture in the first input that comes from a file and looks like one, or null.
QImage pictureAmong(const RunInputs &inputs, const Progress &progress);

} // namespace smith
