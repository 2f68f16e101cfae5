#include "core/model/literals/typed_text.h"

#include "core/base/text.h"

#include <QChar>

namespace smith {
namespace {

char32_t codePointOf(std::string_view character)
{
    if (character.size() == 1) // a stray byte must not pass for Latin-1
        return characterLength(character) == 1 ? static_cast<char32_t>(character[0]) : U'\ufffd';
    char32_t code = static_cast<unsigned char>(character[0]) & (0x7fU >> character.size());
    for (const char byte : character.substr(1))
        code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3fU);
    return code;
}

std::optional<char> asciiFor(char32_t character)
{
    if (character == u'\n' || character == u'\r' || character == u'\u2028' ||
        character == u'\u2029')
        return '\n';
    const bool isInvisible = character == u'\u200b' || character == u'\ufeff';
    if (QChar::isSpace(character) || isInvisible)
        return ' ';
    if (character >= u'\uff01' && character <= u'\uff5e')
        return static_cast<char>(character - u'\uff01' + '!');
    switch (character) {
    case u'\u2212': // minus
    case u'\u2013': // the dash that word processors make of it
        return '-';
    case u'\u00d7':
        return 'x';
    case u'\u3001':
        return ',';
    default:
        return std::nullopt;
    }
}

} // namespace

TypedText::TypedText(std::string_view original)
{
    for (std::size_t at = 0; at < original.size();) {
        const std::string_view character =
            original.substr(at, std::max<std::size_t>(characterLength(original.substr(at)), 1));
        const auto ascii = asciiFor(codePointOf(character));
        m_text += ascii ? std::string_view(&*ascii, 1) : character;
        m_offsets.resize(m_text.size(), at);
        at += character.size();
    }
    m_offsets.push_back(original.size());
}

std::string_view TypedText::text() const
{
    return trimmed(m_text);
}

TextSpan TypedText::placeOf(std::string_view part) const
{
    const auto start = static_cast<std::size_t>(part.data() - m_text.data());
    return {m_offsets[start], m_offsets[start + part.size()] - m_offsets[start]};
}

} // namespace smith
