// Finds nodes, values and weights for the search box. A pure function, run off the window's thread.
#pragma once

#include "core/analysis/analysis.h"
#include "ui/document/document.h"
#include "ui/links/link_row.h"

namespace smith {

/// The best few of each kind, best first. `analysis` may be null; values are then found by name
/// only.
std::vector<LinkSection> searchModel(const Model &model, const Analysis *analysis,
                                     const std::string &text);

} // namespace smith
