// Reads the PNG and JPEG files that runs take as inputs.
#pragma once

#include "core/run/picture_input.h"

namespace smith {

/// Upright, and stretched to the size.
PictureDecoder decodePicture;

} // namespace smith
