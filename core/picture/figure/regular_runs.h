// Tells whether the first layer of a run can stand for all, without any wire being lost or wrong.
#pragma once

#include "core/analysis/analysis.h"
#include "core/picture/diagram/diagram.h"

namespace smith {

/// For each value that leaves the run's last layer, its counterpart in the first. Nothing if the
/// layers differ in their wiring or their shapes, or if one in between has a wire of its own to the
/// outside.
std::optional<std::map<Index, Index>>
firstLayerStandIns(const Diagram &diagram, const Diagram::Group &run, const Analysis *shapes);

} // namespace smith
