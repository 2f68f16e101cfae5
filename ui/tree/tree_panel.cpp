#include "ui/tree/tree_panel.h"

#include "ui/theme/icons.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTreeView>
#include <QVBoxLayout>

namespace smith {
namespace {

constexpr const char *filterHelp = "Terms that must all hold:\n"
                                   "  part of a name or operator\n"
                                   "  op:Conv\n"
                                   "  name:/encoder/*\n"
                                   "  attr:mode=linear\n"
                                   "  out:VALUE\n"
                                   "  at:12\n"
                                   "Or paste an error message of a runtime.";

bool startsExpanded(const Outline &outline, const OutlineItem &item)
{
    const OutlineItem &parent = outline.items[item.parent];
    if (!outline.filter.empty() || outline.items.size() < 50)
        return item.label != "Weights" || !outline.filter.empty();
    if (item.parent == 0)
        return item.label == "Nodes" || (item.label != "Weights" && item.children.size() <= 8);
    // The way down to where the model branches.
    return parent.parent == 0 && parent.children.size() <= 3 &&
           item.kind != OutlineItem::Kind::Section;
}

} // namespace

TreePanel::TreePanel(Document &document)
    : m_document(document),
      m_filter(new QLineEdit),
      m_status(wrappingLabel()),
      m_view(new QTreeView)
{
    setObjectName("panel");
    m_filter->setObjectName("filter");
    m_filter->setPlaceholderText("Filter: name, op:Conv");
    m_filter->setAccessibleName("Filter");
    m_filter->setToolTip(QString("<p style='white-space:pre'>%1</p>").arg(filterHelp));
    m_filter->setClearButtonEnabled(true);
    m_filter->addAction(icon("search"), QLineEdit::LeadingPosition);
    m_filter->installEventFilter(this);
    m_status->hide();
    m_view->setObjectName("tree");
    m_view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(m_view, &QWidget::customContextMenuRequested, this,
            [this](QPoint point) { Q_EMIT menuRequested(m_view->viewport()->mapToGlobal(point)); });
    m_view->setAccessibleName("Graph tree");
    m_view->setModel(&m_model);
    m_view->setItemDelegate(new RowDelegate(m_view));
    m_view->setHeaderHidden(true);
    m_view->setUniformRowHeights(true);
    m_view->setIndentation(13);
    m_view->setTextElideMode(Qt::ElideMiddle);
    m_view->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_view->viewport()->setAttribute(Qt::WA_Hover);
    m_view->installEventFilter(this);
    m_view->viewport()->installEventFilter(this);

    auto *top = new QVBoxLayout;
    top->setContentsMargins(10, 10, 10, 0);
    top->addWidget(m_filter);
    top->addWidget(m_status);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(top);
    layout->addWidget(m_view);

    connect(m_filter, &QLineEdit::textChanged, this, &TreePanel::rebuild);
    connect(&document, &Document::modelChanged, this, &TreePanel::rebuild);
    connect(&document, &Document::saved, this, &TreePanel::rebuild);
    connect(&document, &Document::assessed, this, &TreePanel::rebuild);
    connect(&document, &Document::selectionChanged, this, &TreePanel::showSelection);
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &TreePanel::publishSelection);
    connect(m_view, &QTreeView::expanded, this,
            [this](const QModelIndex &index) { rememberExpansion(index, true); });
    connect(m_view, &QTreeView::collapsed, this,
            [this](const QModelIndex &index) { rememberExpansion(index, false); });
    rebuild();
}

void TreePanel::focusFilter()
{
    show();
    m_filter->setFocus();
    m_filter->selectAll();
}

void TreePanel::focusTree()
{
    show();
    m_view->setFocus();
}

bool TreePanel::eventFilter(QObject *watched, QEvent *event)
{
    if (watched == m_view->viewport())
        return (event->type() == QEvent::MouseButtonPress ||
                event->type() == QEvent::MouseButtonDblClick) &&
               clickColumnTitle(static_cast<QMouseEvent *>(event)->pos());
    if (event->type() != QEvent::KeyPress)
        return false;
    const int key = static_cast<QKeyEvent *>(event)->key();
    const bool isEnter = key == Qt::Key_Return || key == Qt::Key_Enter;
    if (key == Qt::Key_Escape) {
        m_filter->clear();
        focusTree();
    } else if (watched == m_filter && (isEnter || key == Qt::Key_Down)) {
        m_entersResultsWhenReady = m_job.isRunning();
        if (!m_entersResultsWhenReady)
            enterResults();
    } else if (isEnter && isColumnsRow(m_view->currentIndex())) {
        sortWeightsBy(
            static_cast<WeightOrder::Column>((std::to_underlying(m_weightOrder.column) + 1) % 4));
    } else if (key == Qt::Key_F2 && m_document.selection().kind == Selection::Kind::Value) {
        Q_EMIT renameRequested();
    } else if (isEnter || key == Qt::Key_F2) {
        Q_EMIT editRequested();
    } else {
        return false;
    }
    return true;
}

bool TreePanel::isColumnsRow(const QModelIndex &index) const
{
    return index.isValid() &&
           m_model.outline().items[index.internalId()].kind == OutlineItem::Kind::WeightColumns;
}

bool TreePanel::clickColumnTitle(QPoint point)
{
    using Column = WeightOrder::Column;
    const QModelIndex index = m_view->indexAt(point);
    if (!isColumnsRow(index))
        return false;
    const QRect row = m_view->visualRect(index);
    const int sizeStart = row.right() - 8 - RowDelegate::lastColumnWidth(m_view->fontMetrics());
    sortWeightsBy(point.x() > sizeStart
                      ? Column::Size
                      : (point.x() > (row.left() + sizeStart) / 2 ? Column::Type : Column::Name));
    return true;
}

// Again reverses the order, and once more gives that of the file.
void TreePanel::sortWeightsBy(WeightOrder::Column column)
{
    if (column != m_weightOrder.column)
        m_weightOrder = {column};
    else
        m_weightOrder = m_weightOrder.isReversed ? WeightOrder() : WeightOrder{column, true};
    rebuild();
}

void TreePanel::rebuild()
{
    m_job.start([request = OutlineRequest{m_document.model(), m_filter->text().toStdString(),
                                          m_document.history().editedNodes(),
                                          m_document.assessment(), m_document.analysisAtSizes(),
                                          m_document.diagrams(), m_weightOrder}](
                    const Progress &) { return buildOutline(request); },
                [this](Result<Outline> outline) { showOutline(std::move(outline)); });
}

void TreePanel::showOutline(Result<Outline> outline)
{
    const bool isEmpty = outline && !outline->filter.empty() && outline->matchCount == 0;
    m_status->setText(outline ? "Nothing matches." : asSentence(outline.error().message));
    setTone(*m_status, outline ? "dim" : "error");
    m_status->setVisible(!outline || isEmpty);
    const bool entersResults = std::exchange(m_entersResultsWhenReady, false);
    if (!outline)
        return;

    const bool isSameFilter = outline->filter == m_model.outline().filter && m_model.rowCount() > 0;
    const int scroll = m_view->verticalScrollBar()->value();
    const bool isResorted = outline->weightOrder != m_model.outline().weightOrder;
    const std::size_t currentKey = m_model.outline().items[m_view->currentIndex().internalId()].key;
    bool wasReset = false;
    {
        const QScopedValueRollback syncing(m_isSyncing, true);
        wasReset = m_model.setOutline(*std::move(outline));
        if (wasReset)
            restoreExpansion();
    }
    const auto restoreScroll = [&] {
        m_view->doItemsLayout();
        m_view->verticalScrollBar()->setValue(scroll);
    };
    if (wasReset && isSameFilter)
        restoreScroll();
    if (wasReset)
        showSelection();
    // The titles that were clicked stay in sight, wherever the selection is.
    if (wasReset && isResorted) {
        const auto &items = m_model.outline().items;
        if (const auto titles = std::ranges::find(items, currentKey, &OutlineItem::key);
            titles != items.end())
            m_view->selectionModel()->setCurrentIndex(
                m_model.indexOf(static_cast<std::size_t>(titles - items.begin())),
                QItemSelectionModel::NoUpdate);
        restoreScroll();
    }
    if (entersResults)
        enterResults();
}

void TreePanel::restoreExpansion()
{
    const Outline &outline = m_model.outline();
    for (std::size_t index = 1; index < outline.items.size(); ++index) {
        const OutlineItem &item = outline.items[index];
        if (item.children.empty())
            continue;
        const auto chosen = outline.filter.empty() ? m_expansion.find(item.key) : m_expansion.end();
        if (chosen == m_expansion.end() ? startsExpanded(outline, item) : chosen->second)
            m_view->expand(m_model.indexOf(index));
    }
}

void TreePanel::rememberExpansion(const QModelIndex &index, bool isExpanded)
{
    if (m_model.outline().filter.empty())
        m_expansion[m_model.outline().items[index.internalId()].key] = isExpanded;
}

Selection TreePanel::selectionInView() const
{
    std::vector<std::size_t> items;
    for (const QModelIndex &index : m_view->selectionModel()->selection().indexes())
        items.push_back(index.internalId());
    return m_model.outline().selectionOf(items);
}

void TreePanel::publishSelection()
{
    if (!m_isSyncing)
        m_document.select(selectionInView());
}

void TreePanel::showSelection()
{
    if (m_view->selectionModel()->hasSelection() && selectionInView() == m_document.selection())
        return;
    const QScopedValueRollback syncing(m_isSyncing, true);
    const std::vector<std::size_t> items = m_model.outline().itemsOf(m_document.selection());
    QItemSelection selection;
    for (const std::size_t item : items) {
        const QModelIndex index = m_model.indexOf(item);
        // Runs, since Qt's selections are slow in the number of ranges.
        if (!selection.empty() &&
            selection.back().bottomRight() == index.siblingAtRow(index.row() - 1))
            selection.back() = {selection.back().topLeft(), index};
        else
            selection.append(QItemSelectionRange(index));
    }
    m_view->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    if (!items.empty()) {
        const QModelIndex first = m_model.indexOf(items.front());
        m_view->selectionModel()->setCurrentIndex(first, QItemSelectionModel::NoUpdate);
        m_view->scrollTo(first);
    }
}

void TreePanel::enterResults()
{
    const QModelIndex first = m_model.index(0, 0, m_model.index(0, 0));
    if (!m_model.outline().filter.empty()) {
        if (!first.isValid())
            return;
        m_view->setCurrentIndex(first);
    }
    focusTree();
}

} // namespace smith
