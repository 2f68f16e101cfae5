#include "core/analysis/query/message_names.h"

#include "core/base/text.h"

#include <QRegularExpression>

namespace smith {

MessageNames namesInMessage(std::string_view message)
{
    const QString text = QString::fromUtf8(message.substr(0, 20'000));
    MessageNames found;

    static const QRegularExpression marked(
        R"re((?=(?<!\w)'([^']+)'|"([^"]+)"|\b(?:(?:node|name|input|output|tensor|layer|value|arg|initializer)s?(?: ?[:=] ?| ?\()|(?:node|layer) )([^\s'"()]*[^\s'"().,:;])))re",
        QRegularExpression::CaseInsensitiveOption);
    for (const QRegularExpressionMatch &match : marked.globalMatch(text))
        found.names.insert(match.captured(match.lastCapturedIndex()).toStdString());

    // A name may hold a colon, and TensorRT joins those of fused nodes with dots or a plus.
    static const QRegularExpression separator(R"([\s'"()\[\]{},;+]+|\.\.\.)");
    static const QRegularExpression unlikeProse(R"([A-Za-z].*[/_.:\d]|[/_:].*[A-Za-z])");
    for (QString word : text.split(separator, Qt::SkipEmptyParts)) {
        while (word.endsWith('.') || word.endsWith(':'))
            word.chop(1);
        if (word.size() < 1000 && word.contains(unlikeProse))
            found.names.insert(word.toStdString());
    }

    static const QRegularExpression numbered(R"(node number (\d+))");
    for (const QRegularExpressionMatch &match : numbered.globalMatch(text))
        found.positions.insert(match.captured(1).toULongLong());
    return found;
}

} // namespace smith
