// The fonts of a scene, and the widths of its texts.
#pragma once

#include <QFont>

#include <array>
#include <string>
#include <vector>

namespace smith {

enum class TextStyle : std::uint8_t { Title, Body, Small };

int pixelSizeOf(TextStyle style);
QFont sceneFont(TextStyle style);

/// The widths of characters, taken once: shaping every label would take longer than the layout.
class TextWidths
{
public:
    /// On the window's thread.
    TextWidths();

    double of(std::string_view text, TextStyle style) const;
    /// Printable, and cut to `width` with an ellipsis.
    std::string fitted(std::string_view text, TextStyle style, double width,
                       Qt::TextElideMode side = Qt::ElideRight) const;

    /// Printable lines, broken between words.
    std::vector<std::string> wrapped(std::string_view text, TextStyle style, double width) const;

    /// One whose `fitted` lets a text be as wide as it is, for a figure.
    TextWidths unabridged() const;
    bool elides() const { return m_elides; }

private:
    bool m_elides = true;
    std::array<std::array<float, 128>, 3> m_ascii{};
};

} // namespace smith
