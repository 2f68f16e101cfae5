// Edits a value that a cell is too small for: a list with one item on each line, or long text.
#pragma once

#include "ui/jobs/job.h"
#include "ui/properties/property.h"

#include <QDialog>
#include <QTimer>

class QLineEdit;

namespace smith {

class PagedTextEdit;
class ReadingLabel;

class LargeEditor : public QDialog
{
public:
    /// `text` is the property's own, or what was typed in its cell.
    LargeEditor(Property property, const std::string &text, QWidget *parent);

    void accept() override;
    void reject() override;

private:
    struct Checked
    {
        std::string value; // the text, as the property takes it
        Result<std::string> reading;
    };

    void check();
    void showChecked(const Checked &checked);

    Property m_property;
    bool m_isRawString = false; // the editor holds the string itself, not its quoted form
    bool m_isDraft = false;     // it opened with text that differs from the property's
    bool m_isCheckOutdated = false;
    bool m_acceptsWhenChecked = false;
    PagedTextEdit *m_edit = nullptr;
    QLineEdit *m_find;
    ReadingLabel *m_reading;
    QTimer m_checkTimer;
    Job m_job{this};
};

} // namespace smith
