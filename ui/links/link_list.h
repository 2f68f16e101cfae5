// A list that is as tall as its rows, some of which lead to another selection.
#pragma once

#include "ui/document/document.h"
#include "ui/links/link_row.h"

#include <QListWidget>

namespace smith {

/// For a list that a RowDelegate paints.
QListWidgetItem *makeLinkItem(const LinkRow &row);

class LinkList : public QListWidget
{
    Q_OBJECT

public:
    LinkList();

    void showRows(std::vector<LinkRow> rows);

Q_SIGNALS:
    void followed(const Selection &target);

protected:
    void keyPressEvent(QKeyEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;

private:
    void follow(int row);

    std::vector<LinkRow> m_rows;
};

} // namespace smith
