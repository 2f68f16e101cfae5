#include "ui/widgets/reading_label.h"

#include "core/base/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

namespace smith {

ReadingLabel::ReadingLabel()
{
    setTextFormat(Qt::PlainText);
    setWordWrap(true);
    setMinimumWidth(1);
    setFont(scaledFont(0.92));
}

void ReadingLabel::showReading(const Result<std::string> &reading)
{
    if (reading)
        showNote(toQt(*reading), "good");
    else
        showNote(asSentence(elided(reading.error().message, 600)), "error");
}

void ReadingLabel::showNote(const QString &note, const QString &tone)
{
    setText(note);
    setTone(*this, tone);
}

std::pair<int, int> placeInText(const std::string &text, TextSpan place)
{
    const std::string_view all = text;
    const std::size_t start = std::min(place.start, all.size());
    return {static_cast<int>(toQt(all.substr(0, start)).size()),
            static_cast<int>(toQt(all.substr(start, place.length)).size())};
}

} // namespace smith
