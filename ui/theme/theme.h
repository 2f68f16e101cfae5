// The program's colours and fonts, in a light and a dark theme.
#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>

class QApplication;

namespace smith {

enum class ThemeChoice : std::uint8_t { System, Light, Dark };

/// Each colour has one meaning. `accent` is what is selected or can be clicked, `added` what is new
/// or went well, `edited` and `warning` what has changed or needs a look, and `heat` where time or
/// error is.
struct Theme
{
    bool isDark = false;
    QColor window, base, border, handle, hover, selection, notice;
    QColor text, dim, faint, accent, onAccent, error, warning, edited, added, heat;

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
