#include "ui/links/link_list.h"

#include "ui/theme/icons.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/plain_text.h"

#include <QKeyEvent>

namespace smith {

QListWidgetItem *makeLinkItem(const LinkRow &row)
{
    auto *entry = new QListWidgetItem(row.text);
    entry->setFlags(row.target || !row.command.isEmpty() ? Qt::ItemIsEnabled : Qt::NoItemFlags);
    entry->setToolTip(
        asToolTip(QStringList{row.text, row.detail, row.trailer}.join("  ").trimmed()));
    entry->setData(DetailRole, row.detail);
    entry->setData(TrailerRole, row.trailer);
    entry->setData(IndentRole, row.indent);
    entry->setData(ToneRole, static_cast<int>(row.tone));
    if (row.category)
        entry->setData(CategoryRole, static_cast<int>(*row.category));
    if (!row.iconName.isEmpty())
        entry->setIcon(icon(row.iconName));
    return entry;
}

LinkList::LinkList()
{
    setItemDelegate(new RowDelegate(this));
    setSelectionMode(NoSelection);
    setFocusPolicy(Qt::TabFocus);
    setTextElideMode(Qt::ElideMiddle);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    viewport()->setAttribute(Qt::WA_Hover);
    connect(this, &QListWidget::clicked, this,
            [this](const QModelIndex &index) { follow(index.row()); });
}

void LinkList::showRows(std::vector<LinkRow> rows)
{
    m_rows = std::move(rows);
    clear();
    for (const LinkRow &row : m_rows)
        addItem(makeLinkItem(row));
    setFixedHeight(count() * RowDelegate::rowHeight(fontMetrics()));
}

void LinkList::follow(int row)
{
    if (const QString command =
            row >= 0 ? m_rows[static_cast<std::size_t>(row)].command : QString();
        !command.isEmpty())
        return triggerCommand(*this, command);
    // A copy, since following a link refills the list.
    if (const auto target = row >= 0 ? m_rows[static_cast<std::size_t>(row)].target : std::nullopt)
        Q_EMIT followed(*target);
}

void LinkList::keyPressEvent(QKeyEvent *event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter ||
        event->key() == Qt::Key_Space)
        follow(currentRow());
    else
        QListWidget::keyPressEvent(event);
}

void LinkList::wheelEvent(QWheelEvent *event)
{
    event->ignore();
}

} // namespace smith
