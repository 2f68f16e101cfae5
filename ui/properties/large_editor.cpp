#include "ui/properties/large_editor.h"

#include "core/base/text.h"
#include "core/literals/string_text.h"
#include "ui/properties/numbered_text_edit.h"
#include "ui/theme/icons.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"
#include "ui/widgets/syntax.h"

#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPushButton>
#include <QShortcut>
#include <QTextBlock>
#include <QVBoxLayout>

namespace smith {
namespace {

std::string oneItemPerLine(std::string_view list)
{
    std::string lines;
    for (std::size_t at = 0; list != "[]" && at < list.size();) {
        const bool isSeparator = list.substr(at).starts_with(", ");
        const std::size_t next = list[at] == '"' ? endOfQuoted(list, at).value_or(list.size())
                                                 : at + (isSeparator ? 2 : 1);
        lines += isSeparator ? "\n" : list.substr(at, next - at);
        at = next;
    }
    return lines;
}

// Whether a text editor would give these bytes back.
bool survivesEditor(std::string bytes)
{
    std::erase_if(bytes, [](char c) { return c == '\n' || c == '\t'; });
    return printable(bytes) == bytes;
}

} // namespace

LargeEditor::LargeEditor(Property property, const std::string &text, QWidget *parent)
    : QDialog(parent),
      m_property(std::move(property)),
      m_edit(new NumberedTextEdit),
      m_find(new QLineEdit),
      m_reading(new ReadingLabel)
{
    const bool isList = m_property.layout == Property::Layout::List;
    const auto bytes = parseString(text);
    m_isRawString =
        m_property.layout == Property::Layout::Paragraphs && bytes && survivesEditor(*bytes);
    setWindowTitle("Edit " + m_property.name);
    if (m_property.layout == Property::Layout::Code)
        new SyntaxHighlighter(m_edit->document());
    m_edit->setAccessibleName(m_property.name);
    m_edit->setPlaceholderText(isList ? "One item on each line" : "");
    if (isList && text == m_property.text)
        m_edit->setPlainText(toQt(oneItemPerLine(text)));
    else
        m_edit->setPlainText(toQt(m_isRawString ? *bytes : text));
    m_edit->document()->setModified(text != m_property.text);
    m_find->setObjectName("find");
    m_find->setAccessibleName("Find");
    m_find->setPlaceholderText("Find text, or go to a line with #120");
    m_find->addAction(icon("search"), QLineEdit::LeadingPosition);
    m_reading->setAlignment(Qt::AlignTop);
    m_reading->setMinimumHeight(fontMetrics().height() * 2);
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton("Apply", QDialogButtonBox::AcceptRole)->setToolTip("Ctrl+Enter");

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 16, 16, 14);
    layout->setSpacing(10);
    layout->addWidget(m_find);
    layout->addWidget(m_edit, 1);
    layout->addWidget(m_reading);
    layout->addWidget(buttons);
    resize(560, 560);
    m_edit->setFocus();

    m_checkTimer.setSingleShot(true);
    m_checkTimer.setInterval(80);
    connect(m_edit, &QPlainTextEdit::textChanged, &m_checkTimer, qOverload<>(&QTimer::start));
    connect(&m_checkTimer, &QTimer::timeout, this, &LargeEditor::check);
    connect(buttons, &QDialogButtonBox::accepted, this, &LargeEditor::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &LargeEditor::reject);
    new QShortcut(QKeySequence::Find, this, [this] { m_find->setFocus(); });
    new QShortcut(QKeySequence::FindNext, this, [this] { findNext(); });
    new QShortcut(Qt::CTRL | Qt::Key_Return, this, [this] { accept(); });
    // As a shortcut, Enter does not reach the dialog's default button.
    for (const Qt::Key key : {Qt::Key_Return, Qt::Key_Enter})
        new QShortcut(key, m_find, [this] { findNext(); }, Qt::WidgetShortcut);
    check();
}

std::string LargeEditor::valueText() const
{
    const std::string text = m_edit->exactText().toStdString();
    return m_isRawString ? inQuotes(text) : text;
}

void LargeEditor::check()
{
    const std::string text = valueText();
    const auto reading = m_property.read(text);
    m_reading->showReading(reading);
    m_errorPosition.reset();
    QList<QTextEdit::ExtraSelection> marks;
    if (const auto place = reading || m_isRawString ? std::nullopt : reading.error().place) {
        const auto [start, length] = placeInText(text, *place);
        QTextEdit::ExtraSelection mark{QTextCursor(m_edit->document()), {}};
        mark.cursor.setPosition(start);
        mark.cursor.setPosition(start + length, QTextCursor::KeepAnchor);
        mark.format.setForeground(Theme::current().error);
        mark.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        marks.append(mark);
        m_errorPosition = start;
    }
    m_edit->setExtraSelections(marks);
}

void LargeEditor::findNext()
{
    const QString wanted = m_find->text();
    QTextCursor found;
    if (const int line = wanted.mid(1).toInt(); wanted.startsWith('#') && line > 0) {
        found = QTextCursor(
            m_edit->document()->findBlockByNumber(std::min(line, m_edit->blockCount()) - 1));
        found.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
        m_edit->setFocus();
    } else {
        found = m_edit->document()->find(wanted, m_edit->textCursor());
        if (found.isNull())
            found = m_edit->document()->find(wanted);
    }
    setTone(*m_find, found.isNull() ? "error" : "");
    if (!found.isNull()) {
        m_edit->setTextCursor(found);
        m_edit->centerCursor();
    }
}

void LargeEditor::accept()
{
    check();
    const Result<> written =
        m_edit->document()->isModified() ? m_property.write(valueText()) : Result<>();
    if (written) {
        QDialog::accept();
    } else if (m_errorPosition) {
        QTextCursor cursor(m_edit->document());
        cursor.setPosition(*m_errorPosition);
        m_edit->setTextCursor(cursor);
        m_edit->centerCursor();
        m_edit->setFocus();
    } else {
        m_reading->showReading(Failure(written.error()));
    }
}

void LargeEditor::reject()
{
    if (!m_edit->document()->isUndoAvailable() ||
        askEither(this, "Discard what you typed?", "It has not been applied to the model.",
                  {"&Keep Editing", "&Discard"}) == 1)
        QDialog::reject();
}

} // namespace smith
