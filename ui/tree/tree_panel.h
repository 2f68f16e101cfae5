// The graph tree with its filter box.
#pragma once

#include "ui/document/document.h"
#include "ui/jobs/job.h"
#include "ui/tree/outline_model.h"

#include <QFrame>

class QLabel;
class QLineEdit;
class QTreeView;

namespace smith {

class TreePanel : public QFrame
{
    Q_OBJECT

public:
    explicit TreePanel(Document &document);

    void focusFilter();
    void focusTree();

Q_SIGNALS:
    /// The user pressed Enter on the selection.
    void editRequested();
    void renameRequested();
    void menuRequested(QPoint globalPoint);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    bool isColumnsRow(const QModelIndex &index) const;
    bool clickColumnTitle(QPoint point);
    void sortWeightsBy(WeightOrder::Column column);
    void rebuild();
    void showOutline(Result<Outline> outline);
    void restoreExpansion();
    void rememberExpansion(const QModelIndex &index, bool isExpanded);
    void showSelection();
    void publishSelection();
    void enterResults();
    Selection selectionInView() const;

    Document &m_document;
    OutlineModel m_model;
    QLineEdit *m_filter;
    QLabel *m_status;
    QTreeView *m_view;
    std::unordered_map<std::size_t, bool> m_expansion; // by key, where the user chose
    WeightOrder m_weightOrder;
    bool m_isSyncing = false;
    bool m_entersResultsWhenReady = false;
    Job m_job{this};
};

} // namespace smith
