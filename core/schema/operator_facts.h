// What ONNX says about its operators only in prose, as tables: allowed strings, attributes that
// name an element type, and inputs that are scalars.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace smith {

/// For an operator of ONNX's own domains at one `version`. Empty if any string will do.
std::vector<std::string> allowedStrings(std::string_view op, int version,
                                        std::string_view attribute);

bool namesElementType(std::string_view op, std::string_view attribute);

/// Whether a lone number for this input is a scalar, not a list of one.
bool takesScalar(std::string_view op, std::string_view input);

bool broadcastsInputs(std::string_view op);

} // namespace smith
