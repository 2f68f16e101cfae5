// The scene's fonts as CSS, cut down to the characters that a picture uses.
#pragma once

#include "ui/canvas/text_widths.h"

#include <QString>

#include <set>

namespace smith {

class EmbeddedFonts
{
public:
    void add(const QString &text, TextStyle style);
    /// `@font-face` rules with the fonts as data.
    std::string css() const;

private:
    std::array<std::set<char32_t>, 2> m_characters; // regular, and of titles
};

} // namespace smith
