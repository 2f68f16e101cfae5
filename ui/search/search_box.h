// The one search box: nodes, values, weights and the window's commands.
#pragma once

#include "ui/document/document.h"
#include "ui/links/link_row.h"

#include <QLineEdit>
#include <QPointer>

class QListWidget;

namespace smith {

class SearchBox : public QLineEdit
{
    Q_OBJECT

public:
    /// `documentNow` may give null. The results are drawn over `window`, whose actions they list.
    SearchBox(QWidget &window, std::function<Document *()> documentNow);

    void begin();

Q_SIGNALS:
    /// The search is over, so the focus can go back to the work.
    void finished();

protected:
    void keyPressEvent(QKeyEvent *event) override;
    void focusOutEvent(QFocusEvent *event) override;

private:
    using Choice = std::variant<std::monostate, Selection, QPointer<QAction>>;

    void search();
    void showResults(const std::vector<LinkSection> &sections);
    void addCommands();
    void addRow(const LinkRow &row, Choice choice);
    void choose(int row);

    QWidget &m_window;
    std::function<Document *()> m_documentNow;
    QListWidget *m_results;
    std::vector<Choice> m_choices; // of the rows
    std::weak_ptr<const Model> m_searched;
    bool m_choosesWhenReady = false;
    Job m_job{this};
};

} // namespace smith
