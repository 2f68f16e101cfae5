// Cuts long text into pages. A text editor takes seconds to lay out a megabyte, and does so again
// at each key if that is one line.
#pragma once

#include <string>
#include <vector>

namespace smith {

class TextPages
{
public:
    struct Place
    {
        std::size_t page = 0;
        std::size_t offset = 0; // in bytes
    };

    explicit TextPages(std::string_view text);

    std::size_t count() const { return m_pages.size(); }
    std::string &operator[](std::size_t page) { return m_pages[page].text; }
    std::string whole() const;

    /// Lines count from 0.
    std::size_t firstLineOf(std::size_t page) const;
    std::size_t pageOfLine(std::size_t line) const;
    std::size_t offsetOf(std::size_t page) const;
    Place placeOf(std::size_t offset) const;

private:
    struct Page
    {
        std::string text;
        bool endsLine = false; // the line feed is on neither page, so it cannot be lost
    };

    std::size_t lineEndsIn(std::size_t page) const;

    std::vector<Page> m_pages;
};

} // namespace smith
