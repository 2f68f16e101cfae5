// The line under an editor that says how its text is read, or what is wrong with it.
#pragma once

#include "core/base/result.h"

#include <QLabel>

namespace smith {

class ReadingLabel : public QLabel
{
public:
    ReadingLabel();

    void showReading(const Result<std::string> &reading);
    void showNote(const QString &note, const QString &tone);
};

/// Where an error's place is in `text`, as a position and a length in QString's units.
std::pair<int, int> placeInText(const std::string &text, TextSpan place);

} // namespace smith
