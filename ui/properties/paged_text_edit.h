// Edits text of any length, a page at a time.
#pragma once

#include "core/base/result.h"
#include "ui/properties/text_pages.h"

#include <QWidget>

namespace smith {

class NumberedTextEdit;
class Pager;

class PagedTextEdit : public QWidget
{
    Q_OBJECT

public:
    explicit PagedTextEdit(std::string_view text);

    NumberedTextEdit &editor() { return *m_edit; }
    std::string text();
    bool isPaged() const { return m_pages.count() > 1; }
    bool isEdited() const;

    /// Underlines that stretch of the whole text, whenever its page shows.
    void markError(std::optional<TextSpan> place);
    void goToError();
    /// `#120` goes to a line. Returns whether it was found.
    bool findNext(const QString &wanted);

Q_SIGNALS:
    void edited();

private:
    void storePage();
    void showPage(std::size_t page);
    void replaceAll(std::string_view text, std::size_t cursor);
    void pasteLongText(const QString &pasted);
    void showMark();
    void select(int start, int length);

    TextPages m_pages;
    std::size_t m_page = 0;
    std::string m_shown; // what the editor held when the page was last shown or stored
    bool m_isEdited = false;
    std::optional<TextSpan> m_error;
    NumberedTextEdit *m_edit;
    Pager *m_pager;
    QWidget *m_pageBar;
};

} // namespace smith
