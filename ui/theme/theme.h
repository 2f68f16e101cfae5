// The program's colours and fonts, in a light and a dark theme.
#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>

class QApplication;

namespace smith {

enum class ThemeChoice : std::uint8_t { System, Light, Dark };

struct Theme
{
    bool isDark = false;
    QColor window, base, border, handle, hover, selection, notice;
    QColor text, dim, faint, accent, onAccent, error, warning, edited, added;

    static const Theme &light();
    static const Theme &dark();
    /// The one that the application shows.
    static const Theme &current();
};

/// Sets the style, the font and the system's theme. Call it once.
void installLook(QApplication &application);
void applyTheme(ThemeChoice choice);

QFont codeFont();
/// The application's font, larger or smaller.
QFont scaledFont(double factor, QFont::Weight weight = QFont::Normal);

} // namespace smith
