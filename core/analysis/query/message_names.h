// Finds the nodes and values that an error message of a runtime may be naming.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace smith {

struct MessageNames
{
    std::set<std::string, std::less<>> names;
    std::set<std::size_t> positions; // TensorRT also numbers the nodes
};

/// Every stretch of the text that could be a name. A plain word or a number counts only where the
/// message marks it as one, by quotes, brackets or a word such as "node".
MessageNames namesInMessage(std::string_view message);

} // namespace smith
