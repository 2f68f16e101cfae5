#include "ui/properties/text_pages.h"

#include <algorithm>

namespace smith {

TextPages::TextPages(std::string_view text)
{
    constexpr std::size_t pageBytes = 16'000;
    while (text.size() > 2 * pageBytes) {
        // At a line's end if there is one, else after a word, else between two characters.
        const std::string_view secondHalf = text.substr(pageBytes / 2, pageBytes / 2);
        const std::size_t lineEnd = secondHalf.rfind('\n');
        const std::size_t wordEnd = secondHalf.find_last_of(" ,");
        const bool endsLine = lineEnd != std::string_view::npos;
        std::size_t size = pageBytes;
        if (endsLine || wordEnd != std::string_view::npos)
            size = (pageBytes / 2) + (endsLine ? lineEnd : wordEnd + 1);
        while (size > 1 && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80)
            --size;
        m_pages.push_back({std::string(text.substr(0, size)), endsLine});
        text.remove_prefix(size + (endsLine ? 1 : 0));
    }
    m_pages.push_back({std::string(text)});
}

std::string TextPages::whole() const
{
    std::string text;
    text.reserve(offsetOf(count()));
    for (const Page &page : m_pages)
        text.append(page.text).append(page.endsLine ? "\n" : "");
    return text;
}

std::size_t TextPages::lineEndsIn(std::size_t page) const
{
    return static_cast<std::size_t>(std::ranges::count(m_pages[page].text, '\n')) +
           (m_pages[page].endsLine ? 1 : 0);
}

std::size_t TextPages::firstLineOf(std::size_t page) const
{
    std::size_t line = 0;
    for (std::size_t earlier = 0; earlier < page; ++earlier)
        line += lineEndsIn(earlier);
    return line;
}

std::size_t TextPages::pageOfLine(std::size_t line) const
{
    std::size_t page = 0;
    for (std::size_t next = lineEndsIn(0);
         page + 1 < count() && (m_pages[page].endsLine ? next <= line : next < line);
         next += lineEndsIn(page))
        ++page;
    return page;
}

std::size_t TextPages::offsetOf(std::size_t page) const
{
    std::size_t offset = 0;
    for (std::size_t earlier = 0; earlier < page; ++earlier)
        offset += m_pages[earlier].text.size() + (m_pages[earlier].endsLine ? 1 : 0);
    return offset;
}

TextPages::Place TextPages::placeOf(std::size_t offset) const
{
    Place place{0, offset};
    while (place.page + 1 < count() && place.offset >= m_pages[place.page].text.size() +
                                                           (m_pages[place.page].endsLine ? 1 : 0)) {
        place.offset -= m_pages[place.page].text.size() + (m_pages[place.page].endsLine ? 1 : 0);
        ++place.page;
    }
    return place;
}

} // namespace smith
