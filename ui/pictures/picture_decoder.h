// Reads the pictures that runs take as inputs.
#pragma once

#include "core/runtime/inputs/picture_input.h"

namespace smith {

/// Upright, and stretched to the size. A transparent pixel keeps its colour.
PictureDecoder decodePicture;

} // namespace smith
