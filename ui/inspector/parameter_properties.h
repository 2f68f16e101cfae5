// The parameters of the selected nodes as rows of the inspector's table.
#pragma once

#include "core/model/paths.h"
#include "core/transform/framework/apply.h"
#include "ui/document/document.h"
#include "ui/properties/property.h"

namespace smith {

/// For several nodes, the parameters that all of them have, edited together.
std::vector<Property> parameterProperties(Document &document, const std::vector<NodePath> &paths);

/// One of those, for a cell of the table. Nothing if one of the nodes lacks the parameter.
std::optional<Property> parameterProperty(Document &document, const std::vector<NodePath> &paths,
                                          const std::string &name);

Edit setParameterEdit(const Model &model, std::span<const NodePath> paths, const std::string &name,
                      const std::string &text, const std::string &type = {});

} // namespace smith
