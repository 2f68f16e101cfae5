// The inspector's links: from a node to the producers of its inputs and the readers of its outputs.
#pragma once

#include "core/model/operators/operator_schema.h"
#include "ui/document/document.h"
#include "ui/links/link_row.h"

namespace smith {

/// Longer lists end in a row that says how many more there are.
constexpr std::size_t mostLinks = 100;

LinkRow nodeLink(const Node &node, int indent = 0);
LinkRow moreRow(std::size_t count, int indent = 0);

/// Where the value comes from, as `reader` sees it.
LinkRow sourceLink(const Model &model, const NodePath &reader, const std::string &name, int indent);
std::vector<LinkRow> readerLinks(const Model &model, const GraphPath &graph,
                                 const std::string &name, int indent);

LinkSection inputLinks(const Document &document, const NodePath &path,
                       const OperatorSchema *schema);
LinkSection outputLinks(const Document &document, const NodePath &path,
                        const OperatorSchema *schema);

} // namespace smith
