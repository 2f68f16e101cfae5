// A parameter to and from text: the value's own text, held to what the operator allows.
#pragma once

#include "core/analysis/parameters/parameters.h"
#include "core/analysis/parameters/tied_type.h"

namespace smith {

/// Empty if the parameter has no value. An element type shows as its name, a reference as `@name`.
Result<std::string> formatParameter(const Parameter &parameter);

/// `ints`, `float32[2]`, ...
std::string parameterTypeName(const Parameter &parameter);

/// Why text cannot replace the value, or nothing if it can.
std::optional<std::string> whyNotEditable(const Parameter &parameter);

/// The value that `text` would give the parameter. `type` is needed only where neither the node
/// nor the schema has one. An edit of many nodes passes the same `types` for all.
Result<AttributeValue> parseParameter(const GraphIndex &index, NodeId id,
                                      const Parameter &parameter, std::string_view text,
                                      std::optional<AttributeType> type = std::nullopt,
                                      TiedTypes *types = nullptr);

/// How text was read, for the user to check: "3 ints: 1, 2, 3".
std::string describeReading(const Parameter &parameter, const AttributeValue &value);

} // namespace smith
