// What each dialog of the Model menu asks, and the edit that it makes of the answers.
#pragma once

#include "core/catalog/catalog.h"
#include "ui/editing/edit_dialog.h"

namespace smith {

/// For a menu item of the catalog that has no edit of its own. Nothing if the selection does not
/// suit it.
std::optional<EditRequest> requestFor(std::string_view itemId, const Selected &selected,
                                      const Ref<Analysis> &analysis = nullptr);

} // namespace smith
