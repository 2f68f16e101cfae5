#include "ui/search/search_box.h"

#include "ui/links/link_list.h"
#include "ui/search/search.h"
#include "ui/theme/icons.h"

#include <QApplication>
#include <QKeyEvent>

namespace smith {

SearchBox::SearchBox(QWidget &window, std::function<Document *()> documentNow)
    : m_window(window), m_documentNow(std::move(documentNow)), m_results(new QListWidget(&window))
{
    setObjectName("search");
    setAccessibleName("Search");
    setPlaceholderText("Search nodes, values, commands  (Ctrl+F)");
    addAction(icon("search"), LeadingPosition);
    setFocusPolicy(Qt::ClickFocus);
    setFixedWidth(fontMetrics().horizontalAdvance(placeholderText()) + 70);
    m_results->setObjectName("results");
    m_results->setAccessibleName("Search results");
    m_results->setItemDelegate(new RowDelegate(m_results));
    m_results->setTextElideMode(Qt::ElideMiddle);
    m_results->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_results->setFocusPolicy(Qt::NoFocus);
    m_results->setFocusProxy(this);
    m_results->viewport()->setAttribute(Qt::WA_Hover);
    m_results->hide();
    connect(this, &QLineEdit::textEdited, this, &SearchBox::search);
    connect(m_results, &QListWidget::clicked, this,
            [this](const QModelIndex &index) { choose(index.row()); });
}

void SearchBox::begin()
{
    setFocus();
    selectAll();
    search();
}

void SearchBox::search()
{
    const Document *document = m_documentNow();
    const Ref<Model> model = document != nullptr ? document->model() : nullptr;
    m_searched = model;
    m_job.start(
        [model, analysis = document != nullptr ? document->shownAnalysis() : nullptr,
         wanted = text().trimmed().toStdString()](const Progress &) {
            return model && !wanted.empty() ? searchModel(*model, analysis.get(), wanted)
                                            : std::vector<LinkSection>();
        },
        [this](const std::vector<LinkSection> &sections) { showResults(sections); });
}

void SearchBox::addRow(const LinkRow &row, Choice choice)
{
    QListWidgetItem *item = makeLinkItem(row);
    item->setFlags(choice.index() == 0 ? Qt::NoItemFlags
                                       : Qt::ItemIsEnabled | Qt::ItemIsSelectable);
    m_results->addItem(item);
    m_choices.push_back(std::move(choice));
}

void SearchBox::addCommands()
{
    bool isFirst = true;
    std::vector<LinkRow> unavailable;
    for (QAction *action : m_window.findChildren<QAction *>()) {
        const QString name = action->iconText();
        const auto isInName = [&](const QString &word) {
            return name.contains(word, Qt::CaseInsensitive) ||
                   (" " + action->property("keywords").toString())
                       .contains(" " + word, Qt::CaseInsensitive);
        };
        if (!action->property("isCommand").toBool() ||
            !std::ranges::all_of(text().split(' ', Qt::SkipEmptyParts), isInName))
            continue;
        if (std::exchange(isFirst, false))
            addRow({.text = "Commands", .tone = RowTone::Dim}, {});
        LinkRow row{
            .text = name, .trailer = action->shortcut().toString(), .iconName = "chevron-right"};
        if (action->isEnabled()) {
            addRow(row, QPointer(action));
        } else {
            row.trailer = "does not apply now";
            row.tone = RowTone::Dim;
            unavailable.push_back(row);
        }
    }
    for (const LinkRow &row : unavailable) {
        addRow(row, {});
    }
}

void SearchBox::showResults(const std::vector<LinkSection> &sections)
{
    m_results->clear();
    m_choices.clear();
    for (const LinkSection &section : sections) {
        if (!section.rows.empty())
            addRow({.text = section.title, .tone = RowTone::Dim}, {});
        // A few of each kind, unless there is only one.
        const bool isAlone = std::ranges::count_if(sections, [](const LinkSection &other) {
                                 return !other.rows.empty();
                             }) == 1;
        std::vector<LinkRow> rows =
            section.rows | std::views::take(isAlone ? 40 : 7) | std::ranges::to<std::vector>();
        // The row that selects all of them comes last, and is never cut.
        if (rows.size() < section.rows.size() && section.rows.back().target &&
            section.rows.back().target->nodes.size() > 1)
            rows.push_back(section.rows.back());
        for (LinkRow &row : rows) {
            row.tone = RowTone::Normal;
            addRow(row, row.target.value_or(Selection()));
        }
    }
    addCommands();
    if (m_choices.empty())
        addRow({.text = "Nothing matches. Try part of a name, a shape such as 1x3x224, or op:Conv.",
                .tone = RowTone::Dim},
               {});
    m_results->setCurrentRow(m_choices.size() > 1 ? 1 : -1);

    const QPoint corner = mapTo(&m_window, rect().bottomRight()) + QPoint(1, 4);
    const QSize size(std::min(600, corner.x() - 8),
                     std::min((m_results->count() * RowDelegate::rowHeight(fontMetrics())) + 12,
                              m_window.height() - corner.y() - 40));
    m_results->setGeometry({corner - QPoint(size.width(), 0), size});
    m_results->raise();
    m_results->setVisible(hasFocus());
    if (std::exchange(m_choosesWhenReady, false))
        choose(m_results->currentRow());
}

void SearchBox::choose(int row)
{
    const Choice choice = row >= 0 ? m_choices[static_cast<std::size_t>(row)] : Choice();
    if (choice.index() == 0)
        return;
    // After a reload or a change of tab, a hit's id would name some other node.
    if (const Document *document = m_documentNow(); std::holds_alternative<Selection>(choice) &&
                                                    document != nullptr &&
                                                    document->model() != m_searched.lock()) {
        search();
        return;
    }
    m_results->hide();
    Q_EMIT finished();
    if (const auto *action = std::get_if<QPointer<QAction>>(&choice)) {
        clear();
        if (*action)
            (*action)->trigger();
    } else if (Document *document = m_documentNow()) {
        if (document->selection() == std::get<Selection>(choice))
            document->select({}); // so that it is revealed again
        document->select(std::get<Selection>(choice));
    }
}

void SearchBox::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    if (key == Qt::Key_Escape) {
        m_results->hide();
        Q_EMIT finished();
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        m_choosesWhenReady = m_job.isRunning();
        if (!m_choosesWhenReady && m_results->isVisible())
            choose(m_results->currentRow());
        else if (!m_choosesWhenReady)
            search();
    } else if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp ||
               key == Qt::Key_PageDown) {
        QApplication::sendEvent(m_results, event);
        event->accept();
    } else {
        QLineEdit::keyPressEvent(event);
    }
}

void SearchBox::focusOutEvent(QFocusEvent *event)
{
    m_results->hide();
    QLineEdit::focusOutEvent(event);
}

} // namespace smith
