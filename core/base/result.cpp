#include "core/base/result.h"

#include "core/base/text.h"

namespace smith {

Failure failAbout(std::string_view name, std::string_view cause)
{
    return Failure(Error{.code = ErrorCode::BadValue,
                         .message = formatted("{} {}", inQuotes(name), cause),
                         .name = std::string(name)});
}

} // namespace smith
