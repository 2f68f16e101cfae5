#include "ui/properties/large_editor.h"

#include "core/base/text.h"
#include "core/model/literals/string_text.h"
#include "ui/properties/numbered_text_edit.h"
#include "ui/properties/paged_text_edit.h"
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
    if (list == "[]")
        return {};
    std::string lines;
    lines.reserve(list.size());
    for (std::size_t at = 0; at < list.size(); ++at) {
        if (list[at] == '"') {
            const std::size_t end = endOfQuoted(list, at).value_or(list.size());
            lines += list.substr(at, end - at);
            at = end - 1;
        } else if (list.substr(at).starts_with(", ")) {
            lines += '\n';
            ++at;
        } else {
            lines += list[at];
        }
    }
    return lines;
}

// Whether a text editor would give these bytes back.
bool survivesEditor(std::string_view bytes)
{
    const auto isBreak = [](char c) { return c == '\n' || c == '\t'; };
    if (std::ranges::all_of(bytes, [&](char c) { return (c >= ' ' && c <= '~') || isBreak(c); }))
        return true;
    std::string rest(bytes);
    std::erase_if(rest, isBreak);
    return printable(rest) == rest;
}

} // namespace

LargeEditor::LargeEditor(Property property, const std::string &text, QWidget *parent)
    : QDialog(parent),
      m_property(std::move(property)),

      m_find(new QLineEdit),
      m_reading(new ReadingLabel)
{
    const bool isList = m_property.layout == Property::Layout::List;
    const auto bytes =
        m_property.layout == Property::Layout::Paragraphs ? parseString(text) : Failure(Error{});
    m_isRawString = bytes && survivesEditor(*bytes);
    setWindowTitle("Edit " + m_property.name);
    m_isDraft = text != m_property.text;
    m_edit = isList && !m_isDraft ? new PagedTextEdit(oneItemPerLine(text))
                                  : new PagedTextEdit(m_isRawString ? *bytes : text);
    if (m_property.layout == Property::Layout::Code)
        new SyntaxHighlighter(m_edit->editor().document());
    m_edit->editor().setAccessibleName(m_property.name);
    m_edit->editor().setPlaceholderText(isList ? "One item on each line" : "");
    const auto findNext = [this] {
        setTone(*m_find, m_edit->findNext(m_find->text()) ? "" : "error");
    };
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
    connect(m_edit, &PagedTextEdit::edited, &m_checkTimer, qOverload<>(&QTimer::start));
    connect(&m_checkTimer, &QTimer::timeout, this, &LargeEditor::check);
    connect(buttons, &QDialogButtonBox::accepted, this, &LargeEditor::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &LargeEditor::reject);
    new QShortcut(QKeySequence::Find, this, [this] { m_find->setFocus(); });
    new QShortcut(QKeySequence::FindNext, this, findNext);
    new QShortcut(Qt::CTRL | Qt::Key_Return, this, [this] { accept(); });
    // As a shortcut, Enter does not reach the dialog's default button.
    for (const Qt::Key key : {Qt::Key_Return, Qt::Key_Enter})
        new QShortcut(key, m_find, findNext, Qt::WidgetShortcut);
    m_edit->isPaged() ? m_checkTimer.start() : check();
}

void LargeEditor::check()
{
    // Checks run one at a time, since a reader is for one thread.
    m_checkTimer.stop();
    m_isCheckOutdated = m_job.isRunning();
    if (m_isCheckOutdated)
        return;
    const auto work = [read = m_property.read, text = m_edit->text(),
                       isRaw = m_isRawString](const Progress &) {
        Checked checked{isRaw ? inQuotes(text) : text};
        checked.reading = read(checked.value);
        return checked;
    };
    if (m_edit->isPaged())
        m_job.start(work, std::bind_front(&LargeEditor::showChecked, this));
    else
        showChecked(work({}));
}

void LargeEditor::showChecked(const Checked &checked)
{
    if (m_isCheckOutdated || m_checkTimer.isActive())
        return check();
    m_reading->showReading(checked.reading);
    m_edit->markError(checked.reading || m_isRawString ? std::nullopt
                                                       : checked.reading.error().place);
    if (!std::exchange(m_acceptsWhenChecked, false))
        return;
    if (!checked.reading)
        return m_edit->goToError();
    if (const Result<> written = m_property.write(checked.value); written)
        QDialog::accept();
    else
        m_reading->showReading(Failure(written.error()));
}

void LargeEditor::accept()
{
    if (!m_isDraft && !m_edit->isEdited())
        return QDialog::accept();
    m_acceptsWhenChecked = true;
    check();
}

void LargeEditor::reject()
{
    m_acceptsWhenChecked = false;
    if (!m_edit->isEdited())
        return QDialog::reject();
    askEither(this, "Discard what you typed?", "It has not been applied to the model.",
              {{"&Keep Editing"}, {"&Discard", [this] { QDialog::reject(); }}});
}

} // namespace smith
