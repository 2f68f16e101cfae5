#include "ui/table/column_filter.h"

#include "core/base/text.h"
#include "ui/widgets/plain_text.h"

#include <QHBoxLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

namespace smith {

ColumnFilter::ColumnFilter(TableModel &model, int column, QWidget *parent)
    : QFrame(parent, Qt::Popup),
      m_model(model),
      m_title(model.columnAt(column).title),
      m_search(new QLineEdit),
      m_list(new QListWidget)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setObjectName("card");
    setAccessibleName("Filter of a column");
    const TableColumn &cells = model.columnAt(column);
    for (const std::string &value : cells.values())
        m_counts.emplace_back(value, 0);
    for (std::size_t row = 0; row < model.table().rows.size(); ++row)
        ++m_counts[cells.valueAt(row)].second;
    std::erase_if(m_counts, [](const auto &entry) { return entry.second == 0; });
    std::ranges::stable_sort(m_counts, std::greater(),
                             [](const auto &entry) { return entry.second; });

    m_search->setPlaceholderText("Find a value");
    m_list->setAccessibleName("Values to show");
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto *layout = new QVBoxLayout(this);
    layout->addWidget(m_search);
    layout->addWidget(m_list);
    auto *buttons = new QHBoxLayout;
    layout->addLayout(buttons);
    const auto addButton = [&](const QString &text,
                               const std::function<bool(const std::string &)> &isShown) {
        auto *button = new QPushButton(text);
        button->setFlat(true);
        buttons->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, isShown] {
            apply([&](std::set<std::string> &hidden) {
                hidden = {std::from_range,
                          m_counts | std::views::keys | std::views::filter(std::not_fn(isShown))};
            });
            listValues();
        });
        return button;
    };
    addButton("All", [](const std::string &) { return true; });
    addButton("None", [](const std::string &) { return false; });
    QPushButton *found = addButton("Only Those Found", [this](const std::string &value) {
        return toQt(value).contains(m_search->text(), Qt::CaseInsensitive);
    });
    connect(m_search, &QLineEdit::textEdited, this, &ColumnFilter::listValues);
    connect(m_search, &QLineEdit::returnPressed, this, [this, found] {
        found->click();
        close();
    });
    connect(m_list, &QListWidget::itemChanged, this, [this](const QListWidgetItem *item) {
        apply([&](std::set<std::string> &hidden) {
            const std::string &value = m_counts[item->data(Qt::UserRole).toULongLong()].first;
            if (item->checkState() == Qt::Checked)
                hidden.erase(value);
            else
                hidden.insert(value);
        });
    });
    listValues();
    resize(320, std::min(360, 110 + (static_cast<int>(std::min<std::size_t>(m_counts.size(), 20)) *
                                     m_list->sizeHintForRow(0))));
    m_search->setFocus();
}

// A job may bring another table meanwhile, so the column is found anew.
void ColumnFilter::apply(const std::function<void(std::set<std::string> &hidden)> &change)
{
    for (int column = 0; column < m_model.columnCount(); ++column) {
        if (m_model.columnAt(column).title != m_title)
            continue;
        std::set<std::string> hidden = m_model.hiddenValues(column);
        change(hidden);
        if (hidden != m_model.hiddenValues(column))
            m_model.hideValues(column, std::move(hidden));
    }
}

void ColumnFilter::listValues()
{
    constexpr int mostListed = 300;
    std::set<std::string> hidden;
    apply([&](const std::set<std::string> &now) { hidden = now; });
    const QSignalBlocker blocker(m_list);
    m_list->clear();
    for (std::size_t place = 0; place < m_counts.size() && m_list->count() < mostListed; ++place) {
        const auto &[value, count] = m_counts[place];
        if (!toQt(value).contains(m_search->text(), Qt::CaseInsensitive))
            continue;
        auto *item =
            new QListWidgetItem((value.empty() ? "(empty)" : displayName(elided(value, 60))) +
                                    toQt("   ×" + grouped(count)),
                                m_list);
        item->setData(Qt::UserRole, qulonglong{place});
        item->setCheckState(hidden.contains(value) ? Qt::Unchecked : Qt::Checked);
    }
}

} // namespace smith
