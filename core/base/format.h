// std::format, with the formatting compiled once. Inline, it adds two seconds to each source file.
#pragma once

#include <format>
#include <string>

namespace smith {

std::string formattedFrom(std::string_view pattern, std::format_args arguments);

template <class... Args>
std::string formatted(std::format_string<Args...> pattern, Args &&...arguments)
{
    return formattedFrom(pattern.get(), std::make_format_args(arguments...));
}

} // namespace smith
