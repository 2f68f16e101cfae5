#include "ui/widgets/pager.h"

#include "core/base/format.h"
#include "core/base/text.h"
#include "ui/widgets/lazy_panel.h"
#include "ui/widgets/plain_text.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace smith {

Pager::Pager()
    : m_previous(makeToolButton("back", "Previous Page", [this] { turnBy(-1); })),
      m_label(plainLabel({}, "dim")),
      m_next(makeToolButton("forward", "Next Page", [this] { turnBy(1); }))
{
    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins(10, 2, 0, 2);
    layout->addWidget(m_previous);
    layout->addWidget(m_next);
    layout->addWidget(m_label, 1);
    m_previous->setAutoRepeat(true);
    m_next->setAutoRepeat(true);
}

void Pager::setItems(std::size_t count, std::size_t perPage)
{
    m_count = count;
    m_perPage = perPage;
    showItem(first());
    setVisible(count > perPage);
}

void Pager::showItem(std::size_t item)
{
    m_page = std::min(item, std::max<std::size_t>(m_count, 1) - 1) / m_perPage;
    m_previous->setEnabled(m_page > 0);
    m_next->setEnabled(end() < m_count);
    m_label->setText(toQt(
        m_perPage == 1
            ? formatted("Page {} of {}", grouped(end()), grouped(m_count))
            : formatted("{} to {} of {}", grouped(first() + 1), grouped(end()), grouped(m_count))));
}

void Pager::turnBy(int step)
{
    Q_EMIT aboutToTurn();
    showItem(step < 0 ? first() - m_perPage : end());
    Q_EMIT turned();
}

} // namespace smith
