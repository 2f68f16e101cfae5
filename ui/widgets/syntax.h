// Colours for the three text formats, which are alike enough to share them.
#pragma once

#include <QSyntaxHighlighter>
#include <QTextLayout>

namespace smith {

QList<QTextLayout::FormatRange> syntaxColors(const QString &line, bool startsInString = false);

class SyntaxHighlighter : public QSyntaxHighlighter
{
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString &text) override;
};

} // namespace smith
