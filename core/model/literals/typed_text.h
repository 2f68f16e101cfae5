// Text that someone typed or pasted where numbers belong, reduced to the ASCII that it stands for.
#pragma once

#include "core/base/result.h"

#include <vector>

namespace smith {

/// Any space becomes ' ', a line end '\n', the Unicode minus '-', '×' 'x', and full-width digits
/// and punctuation their ASCII forms.
class TypedText
{
public:
    explicit TypedText(std::string_view original);
    TypedText(const TypedText &) = delete; // parsers hold views into it
    TypedText &operator=(const TypedText &) = delete;

    /// Without the spaces around it.
    std::string_view text() const;

    /// Where `part`, a view into `text()`, was in the original.
    TextSpan placeOf(std::string_view part) const;

    /// Ties an error that has no place yet to `part`.
    template <class T>
    Result<T> located(std::string_view part, Result<T> result) const
    {
        if (!result && !result.error().place)
            result.error().place = placeOf(part);
        return result;
    }

private:
    std::string m_text;
    std::vector<std::size_t> m_offsets; // into the original, for each byte and for the end
};

} // namespace smith
