#include "ui/inspector/add_dialog.h"

#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QCompleter>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace smith {

AddDialog::AddDialog(AddRequest request, QWidget *parent)
    : QDialog(parent),
      m_request(std::move(request)),
      m_name(new QLineEdit),
      m_type(new QComboBox(this)),
      m_value(new QLineEdit),
      m_reading(new ReadingLabel)
{
    setWindowTitle(m_request.title);
    auto *completer = new QCompleter(m_request.names, this);
    completer->setCaseSensitivity(Qt::CaseInsensitive);
    completer->setFilterMode(Qt::MatchContains);
    completer->popup()->setObjectName("completions");
    m_name->setObjectName("name");
    m_name->setCompleter(completer);
    m_name->setPlaceholderText(m_request.names.mid(0, 4).join(", "));
    m_type->setObjectName("type");
    m_type->addItems(m_request.types);
    m_type->setVisible(!m_request.types.isEmpty());
    m_value->setObjectName("value");
    m_value->setFont(codeFont());
    m_value->setMaxLength(INT_MAX);
    m_reading->setAlignment(Qt::AlignTop);
    m_reading->setMinimumSize(fontMetrics().averageCharWidth() * 56, fontMetrics().height() * 3);
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_add = buttons->addButton("Add", QDialogButtonBox::AcceptRole);
    m_add->setDefault(true);

    auto *form = new QFormLayout(this);
    form->setContentsMargins(20, 20, 20, 16);
    form->setSpacing(10);
    form->addRow("&Name", m_name);
    if (!m_request.types.isEmpty())
        form->addRow("&Type", m_type);
    form->addRow("&Value", m_value);
    form->addRow(QString(), m_reading);
    form->addRow(buttons);
    setTabOrder({m_name, m_type, m_value});
    m_name->setFocus();

    connect(m_name, &QLineEdit::textChanged, this, &AddDialog::check);
    connect(m_type, &QComboBox::activated, this, &AddDialog::check);
    connect(m_value, &QLineEdit::textChanged, this, &AddDialog::check);
    connect(buttons, &QDialogButtonBox::accepted, this, &AddDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    check();
}

NewEntry AddDialog::entry() const
{
    return {m_name->text().trimmed().toStdString(), m_type->currentText().toStdString(),
            m_value->text().toStdString()};
}

void AddDialog::check()
{
    const QString settled = m_request.typeOf ? m_request.typeOf(entry().name) : QString();
    m_type->setEnabled(settled.isEmpty());
    if (!settled.isEmpty())
        m_type->setCurrentText(settled);

    const auto reading = m_request.read(entry());
    const bool isUnfinished = entry().name.empty() || (!reading && m_value->text().isEmpty());
    m_add->setEnabled(reading && !isUnfinished);
    if (isUnfinished)
        m_reading->showNote(
            entry().name.empty() ? "Type a name." : asSentence(reading.error().message), "dim");
    else
        m_reading->showReading(reading);
}

void AddDialog::accept()
{
    if (const auto written = m_request.write(entry()); written)
        QDialog::accept();
    else
        m_reading->showReading(Failure(written.error()));
}

} // namespace smith
