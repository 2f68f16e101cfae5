#include "ui/properties/paged_text_edit.h"

#include "ui/properties/numbered_text_edit.h"
#include "ui/theme/theme.h"
#include "ui/widgets/pager.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QPushButton>
#include <QTextBlock>

namespace smith {

PagedTextEdit::PagedTextEdit(std::string_view text)
    : m_pages(text), m_edit(new NumberedTextEdit), m_pager(new Pager), m_pageBar(new QWidget)
{
    auto *bar = new QHBoxLayout(m_pageBar);
    bar->setContentsMargins({});
    bar->addWidget(m_pager, 1);
    const auto addButton = [&](const QString &title, const std::function<void()> &run) {
        auto *button = new QPushButton(title);
        button->setFlat(true);
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this, run);
        bar->addWidget(button);
    };
    addButton("Copy All Pages", [this] { QApplication::clipboard()->setText(toQt(this->text())); });
    addButton("Paste over All Pages",
              [this] { replaceAll(QApplication::clipboard()->text().toStdString(), 0); });
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(m_edit, 1);
    layout->addWidget(m_pageBar);
    setFocusProxy(m_edit);

    m_edit->onLongPaste = std::bind_front(&PagedTextEdit::pasteLongText, this);
    connect(m_edit, &QPlainTextEdit::textChanged, this, &PagedTextEdit::edited);
    connect(m_pager, &Pager::turned, this, [this] {
        storePage();
        showPage(m_pager->page());
    });
    showPage(0);
}

bool PagedTextEdit::isEdited() const
{
    return m_isEdited || m_edit->exactText().toStdString() != m_shown;
}

void PagedTextEdit::storePage()
{
    if (std::string shown = m_edit->exactText().toStdString(); shown != m_shown) {
        m_pages[m_page] = m_shown = std::move(shown);
        m_isEdited = true;
    }
}

std::string PagedTextEdit::text()
{
    storePage();
    return m_pages.whole();
}

void PagedTextEdit::showPage(std::size_t page)
{
    const QSignalBlocker quiet(this);
    m_page = page;
    m_pager->setItems(m_pages.count(), 1);
    m_pager->showItem(page);
    m_pageBar->setVisible(isPaged());
    m_edit->setFirstLine(m_pages.firstLineOf(page));
    m_edit->setPlainText(toQt(m_pages[page]));
    m_shown = m_edit->exactText().toStdString();
    showMark();
}

void PagedTextEdit::replaceAll(std::string_view text, std::size_t cursor)
{
    m_pages = TextPages(text);
    m_isEdited = true;
    const TextPages::Place place = m_pages.placeOf(cursor);
    showPage(place.page);
    select(placeInText(m_pages[m_page], {place.offset, 0}).first, 0);
    Q_EMIT edited();
}

void PagedTextEdit::pasteLongText(const QString &pasted)
{
    const QString shown = m_edit->exactText();
    const QTextCursor cursor = m_edit->textCursor();
    const std::string start =
        QString(shown.left(cursor.selectionStart()) + QString(pasted).replace("\r\n", "\n"))
            .toStdString();
    m_pages[m_page] = start + shown.mid(cursor.selectionEnd()).toStdString();
    replaceAll(m_pages.whole(), m_pages.offsetOf(m_page) + start.size());
}

void PagedTextEdit::select(int start, int length)
{
    QTextCursor cursor(m_edit->document());
    cursor.setPosition(start);
    cursor.setPosition(start + length, QTextCursor::KeepAnchor);
    m_edit->setTextCursor(cursor);
    m_edit->centerCursor();
}

void PagedTextEdit::markError(std::optional<TextSpan> place)
{
    m_error = place;
    showMark();
}

void PagedTextEdit::showMark()
{
    QList<QTextEdit::ExtraSelection> marks;
    if (const auto place = m_pages.placeOf(m_error.value_or(TextSpan()).start);
        m_error && place.page == m_page) {
        const auto [start, length] = placeInText(m_pages[m_page], {place.offset, m_error->length});
        QTextEdit::ExtraSelection mark{QTextCursor(m_edit->document()), {}};
        mark.cursor.setPosition(start);
        mark.cursor.setPosition(start + length, QTextCursor::KeepAnchor);
        mark.format.setForeground(Theme::current().error);
        mark.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        marks.append(mark);
    }
    m_edit->setExtraSelections(marks);
}

void PagedTextEdit::goToError()
{
    if (!m_error)
        return;
    storePage();
    const TextPages::Place place = m_pages.placeOf(m_error->start);
    if (place.page != m_page)
        showPage(place.page);
    select(placeInText(m_pages[m_page], {place.offset, 0}).first, 0);
    m_edit->setFocus();
}

bool PagedTextEdit::findNext(const QString &wanted)
{
    storePage();
    if (const std::size_t line = wanted.mid(1).toULongLong(); wanted.startsWith('#') && line > 0) {
        if (const std::size_t page = m_pages.pageOfLine(line - 1); page != m_page)
            showPage(page);
        const auto number = std::min(line - m_pages.firstLineOf(m_page),
                                     static_cast<std::size_t>(m_edit->blockCount()));
        const QTextBlock block =
            m_edit->document()->findBlockByNumber(static_cast<int>(number) - 1);
        select(block.position(), block.length() - 1);
        m_edit->setFocus();
        return true;
    }
    for (std::size_t step = 0; step <= m_pages.count() && !wanted.isEmpty(); ++step) {
        const std::size_t page = (m_page + step) % m_pages.count();
        const qsizetype found =
            toQt(m_pages[page])
                .indexOf(wanted, step == 0 ? m_edit->textCursor().selectionEnd() : 0,
                         Qt::CaseInsensitive);
        if (found < 0)
            continue;
        if (page != m_page)
            showPage(page);
        select(static_cast<int>(found), static_cast<int>(wanted.size()));
        return true;
    }
    return false;
}

} // namespace smith
