// Lists all that a figure says about nodes, so that each can be taken back.
#pragma once

#include "ui/pictures/figure_editor.h"

#include <QTreeWidget>

namespace smith {

class FigureMarksList : public QTreeWidget
{
public:
    explicit FigureMarksList(FigureEditor &editor);

    void refresh();

protected:
    void keyPressEvent(QKeyEvent *event) override;

private:
    void add(const QString &title, const FigureNameList &names,
             std::function<void(proto::Figure &)> remove);
    void removeRow(int row);

    FigureEditor &m_editor;
    std::vector<std::function<void(proto::Figure &)>> m_removers;
};

} // namespace smith
