// Shows and edits whatever is selected, in one scrolling column.
#pragma once

#include "ui/inspector/content.h"
#include "ui/properties/property_table.h"

#include <QScrollArea>

class QFormLayout;
class QPushButton;
class QToolButton;

namespace smith {

class DocumentationView;
class LinkList;

class Inspector : public QScrollArea
{
public:
    explicit Inspector(Document &document);
    ~Inspector() override;

    PropertyTable &table() { return *m_table; }
    void focusEditor(const QString &name = {});
    bool canAdd() const { return m_add != nullptr; }
    /// Asks for a new attribute, or for new metadata if the model is selected.
    void add();
    void refresh();

private:
    struct LinkWidgets
    {
        QLabel *title;
        LinkList *list;
    };

    InspectorContent describeSelection();
    void showProblems(const Problems &problems);
    void showFacts(const std::vector<std::pair<QString, QString>> &facts);
    void showLinks(std::vector<LinkSection> sections);

    Document &m_document;

    QLabel *m_title;
    QLabel *m_note;
    QLabel *m_subtitle;
    QLabel *m_plainTerms;
    QVBoxLayout *m_problems;
    QFormLayout *m_facts;
    QLabel *m_tableTitle;
    PropertyTable *m_table;

    QPushButton *m_addButton;
    std::function<void(QWidget *)> m_add;
    QVBoxLayout *m_linkLayout;
    std::vector<LinkWidgets> m_links;
    QToolButton *m_documentationTitle;
    DocumentationView *m_documentation;
};

} // namespace smith
