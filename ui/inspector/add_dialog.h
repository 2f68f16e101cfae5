// Asks for a name, a type and a value, and stays open until they are good.
#pragma once

#include "core/base/result.h"

#include <QDialog>

#include <functional>

class QComboBox;
class QLineEdit;

namespace smith {

class ReadingLabel;

struct NewEntry
{
    std::string name;
    std::string type;
    std::string value;
};

struct AddRequest
{
    QString title;
    QStringList names; // for completion
    QStringList types; // empty for no choice of type
    /// The type that a name settles, or empty.
    std::function<QString(const std::string &name)> typeOf;
    std::function<Result<std::string>(const NewEntry &)> read;
    std::function<Result<>(const NewEntry &)> write;
};

class AddDialog : public QDialog
{
public:
    AddDialog(AddRequest request, QWidget *parent);

    void accept() override;

private:
    NewEntry entry() const;
    void check();

    AddRequest m_request;
    QLineEdit *m_name;
    QComboBox *m_type;
    QLineEdit *m_value;
    ReadingLabel *m_reading;
    QPushButton *m_add;
};

} // namespace smith
