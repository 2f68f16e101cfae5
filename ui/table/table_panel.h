// The Table tab: chooses the rows, makes the table in a job, and shares the selection.
#pragma once

#include "ui/table/table_view.h"
#include "ui/widgets/lazy_panel.h"

class QComboBox;
class QLabel;
class QPushButton;

namespace smith {

class ReadingLabel;

class TablePanel : public LazyPanel
{
public:
    explicit TablePanel(Document &document);

    TableView &view() { return *m_view; }
    /// Has the selected nodes as its rows, if there are several.
    void showSelectedNodes();

protected:
    void refresh() override;

private:
    enum class Rows : std::uint8_t { Nodes, SelectedNodes, Interface, Weights };
    struct Request;

    Rows rows() const;
    void chooseRows();
    void build(const Ref<Request> &request, std::size_t mostRows);
    void showTable(const Ref<Table> &table);
    void showCount();
    void sortBy(int column);
    void shareSelection();
    void followSelection();
    void goToSelection();

    Document &m_document;
    TableModel *m_model;
    TableView *m_view;
    QComboBox *m_rows;
    QLineEdit *m_query;
    QLabel *m_count;
    QPushButton *m_unfilter;
    ReadingLabel *m_report;
    std::vector<RecordId> m_chosenNodes;
    bool m_hasOtherRows = true; // than the table that is shown
    bool m_isSharing = false;
    Ref<Table> m_waiting; // until the user has finished typing
    Job m_job{this};
};

} // namespace smith
