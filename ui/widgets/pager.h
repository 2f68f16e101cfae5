// Turns the pages of something that is too long to make widgets for all at once.
#pragma once

#include <QWidget>

class QLabel;
class QToolButton;

namespace smith {

class Pager : public QWidget
{
    Q_OBJECT

public:
    Pager();

    /// It hides itself if all fit one page. The page stays, as far as there still is one.
    void setItems(std::size_t count, std::size_t perPage);
    std::size_t page() const { return m_page; }
    /// The first item of the page, and the one after its last.
    std::size_t first() const { return m_page * m_perPage; }
    std::size_t end() const { return std::min(first() + m_perPage, m_count); }
    /// Without the signal.
    void showItem(std::size_t item);

Q_SIGNALS:
    void aboutToTurn();
    void turned();

private:
    void turnBy(int step);

    std::size_t m_count = 0;
    std::size_t m_perPage = 1;
    std::size_t m_page = 0;
    QToolButton *m_previous;
    QLabel *m_label;
    QToolButton *m_next;
};

} // namespace smith
