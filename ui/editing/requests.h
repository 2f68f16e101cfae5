// What each dialog of the Model menu asks, and the edit that it makes of the answers.
#pragma once

#include "core/transform/catalog/catalog.h"
#include "ui/editing/edit_dialog.h"

namespace smith {

/// For a menu item of the catalog that has no edit of its own. Nothing if the selection does not
/// suit it.
std::optional<EditRequest> requestFor(std::string_view itemId, const Selected &selected,
                                      const Document &document);

/// A choice of inputs or outputs, with the one called `name` chosen, and the name that an answer
/// to it stands for.
EditField interfaceField(const QString &title, const std::vector<Ref<ValueInfo>> &infos,
                         const std::string &name);
std::string pickedName(const std::vector<Ref<ValueInfo>> &infos, const std::string &position);

} // namespace smith
