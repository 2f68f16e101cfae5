// The pop-up that filters a table by one column's values.
#pragma once

#include "ui/table/table_model.h"

#include <QFrame>

class QLineEdit;
class QListWidget;

namespace smith {

class ColumnFilter : public QFrame
{
public:
    /// It deletes itself when it closes.
    ColumnFilter(TableModel &model, int column, QWidget *parent);

private:
    void listValues();
    void apply(const std::function<void(std::set<std::string> &hidden)> &change);

    TableModel &m_model;
    std::string m_title;
    std::vector<std::pair<std::string, std::size_t>> m_counts; // the commonest first
    QLineEdit *m_search;
    QListWidget *m_list;
};

} // namespace smith
