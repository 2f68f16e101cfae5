#include "core/base/system/path_text.h"

#include "core/base/text.h"

namespace smith {

std::string pathToText(const Path &path)
{
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

Path pathFromText(std::string_view text)
{
    return std::u8string(text.begin(), text.end());
}

std::string shownPath(const Path &path)
{
    return printable(pathToText(path));
}

} // namespace smith
