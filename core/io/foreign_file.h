// Recognises what people open by mistake, so that the message can name it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace smith {

/// What a file that starts with `head` is, and the way out; nothing if it is of no known kind.
std::optional<std::string> describeForeignFile(std::string_view head);

} // namespace smith
