#include "ui/widgets/syntax.h"

#include "ui/theme/theme.h"

#include <QRegularExpression>

namespace smith {

QList<QTextLayout::FormatRange> syntaxColors(const QString &line, bool startsInString)
{
    // The groups are in the order of the colours below.
    static const QRegularExpression token(
        R"x((#.*)|("\w+"(?=:)|\w+(?=:| \{))|("(?:[^"\\]|\\.)*+"?)|(-?\b(?:\d[\w.+-]*|inf|nan)\b)|(\b[A-Z]\w*)|\w+)x");
    const Theme &theme = Theme::current();
    const std::array<QColor, 5> colors{
        theme.faint, theme.accent, theme.isDark ? 0x8fd19e : 0x1f7a3f,
        theme.isDark ? 0xf0b07a : 0xb4540f, theme.isDark ? 0xc9a7f5 : 0x7a45c4};
    const int lead = startsInString ? 1 : 0;
    QList<QTextLayout::FormatRange> ranges;
    for (const QRegularExpressionMatch &match :
         token.globalMatch(startsInString ? '"' + line : line)) {
        if (const int group = match.lastCapturedIndex(); group > 0) {
            const int start = std::max(static_cast<int>(match.capturedStart()) - lead, 0);
            ranges.append({start, static_cast<int>(match.capturedEnd()) - lead - start, {}});
            ranges.back().format.setForeground(colors[static_cast<std::size_t>(group - 1)]);
        }
    }
    return ranges;
}

void SyntaxHighlighter::highlightBlock(const QString &text)
{
    for (const QTextLayout::FormatRange &range : syntaxColors(text))
        setFormat(range.start, range.length, range.format);
}

} // namespace smith
