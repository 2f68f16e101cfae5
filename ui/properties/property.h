// One row of the inspector's table: what it shows, and how text is checked and written.
#pragma once

#include "core/base/result.h"

#include <QStringList>

#include <functional>

namespace smith {

/// Says how text would be read, or what is wrong with it.
using TextReader = std::function<Result<std::string>(const std::string &text)>;
using TextWriter = std::function<Result<>(const std::string &text)>;

struct Property
{
    /// What the large editor makes of the text.
    enum class Layout : std::uint8_t { None, List, Paragraphs, Code };

    QString name;
    QString type;
    std::string text;
    QString placeholder; // shown where there is no text
    QString description;
    /// One sentence that stands beside the name.
    QString summary;
    QString fault;
    QStringList choices;
    Layout layout = Layout::None;
    bool isSet = true;
    bool isChanged = false;
    QString savedText; // what a reset goes back to

    QString whyReadOnly;
    TextReader read;
    TextWriter write;                       // empty if read-only
    std::function<Result<>()> remove;       // empty if it cannot be removed
    std::function<Result<>()> makeConstant; // empty unless nodes compute it
    std::function<Result<>()> reset;        // empty if it cannot be reset
    /// Leads to the view that shows what the row has no room for.
    std::function<void()> open;
    QString openText;
};

} // namespace smith
