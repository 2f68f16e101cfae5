// Edits a value that a cell is too small for: a list with one item on each line, or long text.
#pragma once

#include "ui/properties/property.h"

#include <QDialog>
#include <QTimer>

class QLineEdit;

namespace smith {

class NumberedTextEdit;
class ReadingLabel;

class LargeEditor : public QDialog
{
public:
    /// `text` is the property's own, or what was typed in its cell.
    LargeEditor(Property property, const std::string &text, QWidget *parent);

    void accept() override;
    void reject() override;

private:
    std::string valueText() const;
    void check();
    void findNext();

    Property m_property;
    bool m_isRawString = false; // the editor holds the string itself, not its quoted form
    NumberedTextEdit *m_edit;
    QLineEdit *m_find;
    ReadingLabel *m_reading;
    QTimer m_checkTimer;
    std::optional<int> m_errorPosition;
};

} // namespace smith
