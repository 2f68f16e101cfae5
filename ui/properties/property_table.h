// The inspector's rows, and the drafts of all selections: text that was typed and not applied is
// there again when its node is.
#pragma once

#include "ui/document/selection.h"
#include "ui/properties/property_row.h"

class QVBoxLayout;

namespace smith {

class Pager;

class PropertyTable : public QWidget
{
public:
    struct Draft
    {
        Selection subject;
        QString name;
        QString text;
    };

    PropertyTable();

    /// For the same subject, rows stay where they are and keep the focus.
    void showProperties(const Selection &subject, std::vector<Property> properties);

    /// Applies what can be applied of the drafts that are showing.
    void commit();
    const std::vector<Draft> &drafts() const { return m_drafts; }
    void discardDrafts(std::size_t count = SIZE_MAX);

    /// The named row's editor, or else the first. Returns false if there is none.
    bool focusEditor(const QString &name = {});
    QList<QWidget *> tabStops() const;

protected:
    void resizeEvent(QResizeEvent *event) override;

private:
    void showPage(bool keepsRows);
    PropertyRow *addRow();
    void setDraft(const QString &name, const std::optional<QString> &text);
    std::optional<QString> draftOf(const QString &name) const;
    void step(PropertyRow *from, int direction);
    void layOutColumns();

    QVBoxLayout *m_layout;
    Pager *m_pager;
    Selection m_subject;
    std::vector<Property> m_properties;
    std::vector<PropertyRow *> m_rows;
    std::vector<Draft> m_drafts;
    bool m_areValuesBelow = false;
};

} // namespace smith
