#include "core/base/format.h"

namespace smith {

std::string formattedFrom(std::string_view pattern, std::format_args arguments)
{
    return std::vformat(pattern, arguments);
}

} // namespace smith
