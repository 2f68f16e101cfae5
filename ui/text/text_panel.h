// The Text tab: the selection or the whole model in one of the text formats, with a search.
#pragma once

#include "ui/document/document.h"
#include "ui/widgets/lazy_panel.h"

class QComboBox;
class QLabel;
class QLineEdit;

namespace smith {

class TextViewer;

class TextPanel : public LazyPanel
{
public:
    explicit TextPanel(Document &document);

    /// False if its search has the focus already.
    bool beginSearch();

protected:
    void refresh() override;

private:
    void search();
    void stepToMatch(int direction);
    void showMatch();

    Document &m_document;
    QComboBox *m_scope;
    QComboBox *m_format;
    QLineEdit *m_find;
    QLabel *m_matchCount;
    QToolButton *m_edit;
    TextViewer *m_viewer;

    struct Subject
    {
        Ref<Model> model;
        Selection selection;
        int format = 0;

        bool operator==(const Subject &) const = default;
    };
    Subject m_subject;
    std::vector<std::size_t> m_matches;
    std::size_t m_match = 0;
    Job m_textJob{this};
    Job m_searchJob{this};
};

} // namespace smith
