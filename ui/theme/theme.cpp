#include "ui/theme/theme.h"

#include "ui/theme/icons.h"

#include <QApplication>
#include <QDeadlineTimer>
#include <QFile>
#include <QPainter>
#include <QPointer>
#include <QProxyStyle>
#include <QStyleHints>
#include <QStyleOption>
#include <QTimer>
#include <QWidget>

#include <algorithm>
#include <array>

namespace smith {
namespace {

constexpr const char *themeChoiceProperty = "themeChoice";

// Fusion, without the ornaments that a style sheet cannot reach.
class FlatStyle : public QProxyStyle
{
public:
    FlatStyle() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption *option, QPainter *painter,
                       const QWidget *widget) const override
    {
        const auto drawIcon = [&](const char *name) {
            icon(name).paint(
                painter, alignedRect(option->direction, Qt::AlignCenter, {14, 14}, option->rect));
        };
        if (element == PE_IndicatorBranch) {
            if (option->state.testFlag(State_Children))
                drawIcon(option->state.testFlag(State_Open) ? "chevron-down" : "chevron-right");
        } else if (element == PE_IndicatorTabClose) {
            drawIcon("close");
        } else {
            QProxyStyle::drawPrimitive(element, option, painter, widget);
        }
    }

    int styleHint(StyleHint hint, const QStyleOption *option, const QWidget *widget,
                  QStyleHintReturn *data) const override
    {
        if (hint == SH_UnderlineShortcut)
            return widget != nullptr && widget->inherits("QMenu") ? 1 : 0;
        if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText)
            return 0;
        return QProxyStyle::styleHint(hint, option, widget, data);
    }

    QIcon standardIcon(StandardPixmap which, const QStyleOption *option,
                       const QWidget *widget) const override
    {
        if (which == SP_LineEditClearButton)
            return icon("close");
        if (which == SP_ArrowBack || which == SP_ArrowForward)
            return icon(which == SP_ArrowBack ? "back" : "forward");
        if (which == SP_FileDialogToParent)
            return icon("chevron-up");
        if (which == SP_MessageBoxWarning)
            return icon("warning", &Theme::warning);
        return QProxyStyle::standardIcon(which, option, widget);
    }
};

// The style sheet takes all its colours from the palette. So it never has to be replaced, which Qt
// does for every widget of every tab at once. Roles that nothing else draws with hold the colours
// that Qt has no role for.
struct SheetColor
{
    const char *name;
    QColor Theme::*color;
    QPalette::ColorRole role;
    const char *roleName;
};

constexpr auto sheetColors = std::to_array<SheetColor>({
    {"@window", &Theme::window, QPalette::Window, "window"},
    {"@base", &Theme::base, QPalette::Base, "base"},
    {"@border", &Theme::border, QPalette::Mid, "mid"},
    {"@handle", &Theme::handle, QPalette::Dark, "dark"},
    {"@hover", &Theme::hover, QPalette::Light, "light"},
    {"@selection", &Theme::selection, QPalette::Highlight, "highlight"},
    {"@notice", &Theme::notice, QPalette::Midlight, "midlight"},
    {"@text", &Theme::text, QPalette::Text, "text"},
    {"@dim", &Theme::dim, QPalette::Shadow, "shadow"},
    {"@faint", &Theme::faint, QPalette::PlaceholderText, "placeholder-text"},
    {"@accent", &Theme::accent, QPalette::Accent, "accent"},
    {"@onAccent", &Theme::onAccent, QPalette::ToolTipBase, "tooltip-base"},
    {"@error", &Theme::error, QPalette::BrightText, "bright-text"},
    {"@added", &Theme::added, QPalette::Link, "link"},
    {"@warning", &Theme::warning, QPalette::LinkVisited, "link-visited"},
});

QPalette paletteOf(const Theme &theme)
{
    QPalette palette(theme.window, theme.window);
    for (const SheetColor &entry : sheetColors)
        palette.setColor(entry.role, theme.*entry.color);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                            QPalette::HighlightedText, QPalette::ToolTipText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, theme.faint);
    }
    palette.setColor(QPalette::AlternateBase, theme.window);

    return palette;
}

QString styleSheet()
{
    QFile file(":/style.qss");
    QString sheet = file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    for (const SheetColor &entry : sheetColors)
        sheet.replace(entry.name, QString("palette(%1)").arg(entry.roleName));
    return sheet;
}

// From the end of the list. Those that can be seen get the new colours at once, and the others a
// few at a time between the user's events.
void restyle(QList<QPointer<QWidget>> widgets)
{
    const QDeadlineTimer deadline(std::chrono::milliseconds(10));
    while (!widgets.empty() &&
           (!deadline.hasExpired() || !widgets.back() || widgets.back()->isVisible())) {
        if (QWidget *widget = widgets.takeLast()) {
            widget->style()->unpolish(widget);
            widget->style()->polish(widget);
            widget->update();
        }
    }
    if (!widgets.empty())
        QTimer::singleShot(1, qApp, [widgets] { restyle(widgets); });
}

} // namespace

const Theme &Theme::light()
{
    static const Theme theme{.isDark = false,
                             .window = 0xf4f5f8,
                             .base = 0xffffff,
                             .border = 0xdfe2e9,
                             .handle = 0xd3d7e0,
                             .hover = 0xf0f3f8,
                             .selection = 0xdbe7fd,
                             .notice = 0xfff5df,
                             .text = 0x1d2330,
                             .dim = 0x5f687b,
                             .faint = 0x7c8597,
                             .accent = 0x3566d6,
                             .onAccent = 0xffffff,
                             .error = 0xc8323c,
                             .warning = 0xb46c00,
                             .edited = 0xe08a1e,
                             .added = 0x1a8547,
                             .heat = 0xc01f8a};
    return theme;
}

const Theme &Theme::dark()
{
    static const Theme theme{.isDark = true,
                             .window = 0x191c23,
                             .base = 0x21252e,
                             .border = 0x343a47,
                             .handle = 0x414857,
                             .hover = 0x2a2f3b,
                             .selection = 0x2e4168,
                             .notice = 0x3a3220,
                             .text = 0xe3e6ec,
                             .dim = 0xa9b2c2,
                             .faint = 0x8a94a7,
                             .accent = 0x7aa7ff,
                             .onAccent = 0x12161d,
                             .error = 0xff858b,
                             .warning = 0xf0b64f,
                             .edited = 0xf2a444,
                             .added = 0x56c986,
                             .heat = 0xff6fce};
    return theme;
}

const Theme &Theme::current()
{
    return QApplication::palette().color(QPalette::Base) == dark().base ? dark() : light();
}

void installLook(QApplication &application)
{
    QApplication::setStyle(new FlatStyle);
    QFont font = QApplication::font();
    font.setFamilies({"IBM Plex Sans", font.family()});
    font.setPointSizeF(std::max(font.pointSizeF(), 10.0));
    QApplication::setFont(font);
    QApplication::setWindowIcon(icon("logo"));
    QObject::connect(
        QApplication::styleHints(), &QStyleHints::colorSchemeChanged, &application,
        [] { applyTheme(static_cast<ThemeChoice>(qApp->property(themeChoiceProperty).toInt())); });
    applyTheme(ThemeChoice::System);
}

void applyTheme(ThemeChoice choice)
{
    qApp->setProperty(themeChoiceProperty, static_cast<int>(choice));
    const bool isDark = choice == ThemeChoice::System
                            ? QApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark
                            : choice == ThemeChoice::Dark;
    const Theme &theme = isDark ? Theme::dark() : Theme::light();
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setPalette(paletteOf(theme));
        qApp->setStyleSheet(styleSheet());
    } else if (&theme != &Theme::current()) {
        QApplication::setPalette(paletteOf(theme));
        const QWidgetList all = QApplication::allWidgets();
        QList<QPointer<QWidget>> widgets(all.begin(), all.end());
        std::ranges::partition(widgets, [](const QWidget *widget) { return !widget->isVisible(); });
        restyle(std::move(widgets));
    }
}

QFont codeFont()
{
    QFont font = scaledFont(0.95);
    font.setFamilies({"Source Code Pro", "monospace"});
    return font;
}

QFont scaledFont(double factor, QFont::Weight weight)
{
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * factor);
    font.setWeight(weight);
    return font;
}

} // namespace smith
