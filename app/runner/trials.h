// Loads and runs one small model of a request that has many.
#pragma once

#include "app/runner/values.h"

namespace smith {

proto::TrialResult runTrial(const Ort::Env &environment, const proto::Trial &trial);

} // namespace smith
