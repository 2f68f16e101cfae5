// The small model that the welcome page offers.
#pragma once

#include "core/io/reader.h"

namespace smith {

Result<OpenedModel> openSampleModel();

} // namespace smith
