#include "ui/canvas/text_widths.h"

#include "core/base/text.h"

#include <QFontMetricsF>

namespace smith {

int pixelSizeOf(TextStyle style)
{
    return std::array{13, 11, 10}[static_cast<std::size_t>(style)];
}

QFont sceneFont(TextStyle style)
{
    QFont font({"IBM Plex Sans", "sans-serif"});
    font.setPixelSize(pixelSizeOf(style));
    font.setWeight(style == TextStyle::Title ? QFont::DemiBold : QFont::Normal);
    font.setHintingPreference(QFont::PreferNoHinting); // so that text scales evenly
    return font;
}

TextWidths::TextWidths()
{
    for (const TextStyle style : {TextStyle::Title, TextStyle::Body, TextStyle::Small}) {
        const QFontMetricsF metrics(sceneFont(style));
        for (char16_t character = ' '; character < 127; ++character)
            m_ascii[static_cast<std::size_t>(style)][character] =
                static_cast<float>(metrics.horizontalAdvance(QChar(character)));
    }
}

double TextWidths::of(std::string_view text, TextStyle style) const
{
    double width = 0;
    for (const char character : text) {
        const auto byte = static_cast<unsigned char>(character);
        if (byte < 0x80)
            width += m_ascii[static_cast<std::size_t>(style)][byte];
        else if (byte >= 0xc0) // most characters from U+3000 on are square
            width += pixelSizeOf(style) * (byte >= 0xe3 ? 1 : 0.62);
    }
    return width;
}

std::string TextWidths::fitted(std::string_view text, TextStyle style, double width,
                               Qt::TextElideMode side) const
{
    constexpr std::size_t longest = 200;
    std::string shown =
        printable(side == Qt::ElideLeft || text.size() <= longest ? text : elided(text, longest));
    if (!m_elides || static_cast<double>(shown.size()) * pixelSizeOf(style) <= width ||
        of(shown, style) <= width)
        return shown;
    std::string_view rest = shown;
    const auto isInsideCharacter = [&](std::size_t at) {
        return (static_cast<unsigned char>(rest[at]) & 0xc0U) == 0x80;
    };
    for (double excess = of(rest, style) + of("…", style) - width; excess > 0 && !rest.empty();) {
        std::size_t length = 1;
        while (length < rest.size() &&
               isInsideCharacter(side == Qt::ElideLeft ? length : rest.size() - length))
            ++length;
        excess -= of(rest.substr(side == Qt::ElideLeft ? 0 : rest.size() - length, length), style);
        rest = rest.substr(side == Qt::ElideLeft ? length : 0, rest.size() - length);
    }
    return side == Qt::ElideLeft ? "…" + std::string(rest) : std::string(rest) + "…";
}

TextWidths TextWidths::unabridged() const
{
    TextWidths copy = *this;
    copy.m_elides = false;
    return copy;
}

std::vector<std::string> TextWidths::wrapped(std::string_view text, TextStyle style,
                                             double width) const
{
    std::vector<std::string> lines;
    for (const auto paragraph : text | std::views::split('\n')) {
        lines.emplace_back();
        for (const auto letters : paragraph | std::views::split(' ')) {
            const std::string word = printable(std::string_view(letters));
            if (!lines.back().empty() && of(lines.back() + " " + word, style) > width)
                lines.emplace_back();
            // A word that is longer than a line breaks between characters, as Chinese does.
            lines.back() += lines.back().empty() ? "" : " ";
            for (std::string_view rest = word; !rest.empty();
                 rest.remove_prefix(characterLength(rest))) {
                if (of(lines.back(), style) > width)
                    lines.emplace_back();
                lines.back() += rest.substr(0, characterLength(rest));
            }
        }
    }
    return lines;
}

} // namespace smith
