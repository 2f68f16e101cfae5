// The schemas of ONNX Runtime's own operators: its domains, and what it adds to the standard one.
#pragma once

#include "core/model/op_key.h"

#include <cstdint>
#include <span>

namespace onnx {
class OpSchema;
}

namespace smith {

/// Each list has spaces between its items, and each item colons between its parts.
struct RuntimeSchemaRow
{
    std::string_view domain;
    std::string_view name;
    int sinceVersion;
    bool isDeprecated;
    /// A name, a type, and perhaps `?` for optional, `*` for variadic or `+` for variadic with
    /// mixed types.
    std::string_view inputs;
    std::string_view outputs;
    std::string_view typeVariables; // a name, and its types with `|` between
    std::string_view attributes;    // a name, a type, and perhaps `!` for required or `=DEFAULT`
};

/// By domain, name and version.
std::span<const RuntimeSchemaRow> runtimeSchemaRows();
/// The version of ONNX Runtime that the rows were taken from.
std::string_view runtimeSchemaVersion();

/// Null if there is none. These have no inference function, and are not in libonnx's registry.
const onnx::OpSchema *runtimeSchema(OpKey op, std::int64_t version);
bool isRuntimeSchema(const onnx::OpSchema &schema);

} // namespace smith
