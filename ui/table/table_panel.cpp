#include "ui/table/table_panel.h"

#include "core/analysis/query/query.h"
#include "core/analysis/table/model_tables.h"
#include "core/base/text.h"
#include "ui/table/column_filter.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace smith {

namespace {

// The window has room for few columns, so those that are edited and compared most come first.
void putParametersFirst(Table &table)
{
    const bool isOfOneOperator = table.columns[1].values().size() <= 2;
    std::ranges::stable_sort(table.columns, {}, [&](const TableColumn &column) {
        if (column.kind == TableColumn::Kind::Parameter)
            return isOfOneOperator ? 1 : 3;
        if (column.kind == TableColumn::Kind::Name || column.kind == TableColumn::Kind::Text)
            return 0;
        return column.title == "inputs" ? 4 : 2;
    });
}

} // namespace

struct TablePanel::Request
{
    Ref<Model> model;
    Rows rows;
    std::string query;
    std::vector<RecordId> chosenNodes;
    TableFacts facts;

    /// To index a large graph takes longer than the first screen may.
    Request ofFirstNodes(std::size_t count) const
    {
        Request brief = *this;
        brief.model = changedCopy(*model, [&](Model &copy) {
            changeGraph(copy, {}, [&](Graph &graph) {
                graph.nodes =
                    SharedList<Node>({std::from_range, graph.nodes | std::views::take(count)});
            });
        });
        if (facts.cost && facts.cost->model == model)
            brief.facts.cost =
                changedCopy(*facts.cost, [&](RunCost &cost) { cost.model = brief.model; });
        return brief;
    }

    /// With the number of rows that there are in all.
    Result<std::pair<Ref<Table>, std::size_t>> table(std::size_t mostRows,
                                                     const Progress &progress) const
    {
        if (rows == Rows::Nodes && query.empty() && model->graph->nodes.size() / 8 > mostRows) {
            TRY_ASSIGN(const auto first, ofFirstNodes(2 * mostRows).table(mostRows, progress));
            return std::pair(first.first, model->graph->nodes.size());
        }
        const GraphIndex index(*model);
        if (rows == Rows::Interface || rows == Rows::Weights) {
            auto whole = std::make_shared<const Table>(
                rows == Rows::Weights ? tableOfWeights(index) : tableOfInterface(index, facts));
            return std::pair(whole, whole->rows.size());
        }
        TRY_ASSIGN(std::vector<NodePath> paths, findNodes(*model, query.empty() ? "op:*" : query));
        // Constants are values of their readers' cells, and rows among the weights.
        if (query.empty())
            std::erase_if(
                paths, [&](const NodePath &path) { return nodeAt(*model, path).is("Constant"); });
        if (rows == Rows::SelectedNodes)
            std::erase_if(paths, [&](const NodePath &path) {
                return !std::ranges::binary_search(chosenNodes, nodeAt(*model, path).id);
            });
        TRY_ASSIGN(Table made,
                   tableOfNodes(index, std::span(paths).first(std::min(paths.size(), mostRows)),
                                facts, progress));
        putParametersFirst(made);
        return std::pair(std::make_shared<const Table>(std::move(made)), paths.size());
    }
};

TablePanel::TablePanel(Document &document)
    : m_document(document),
      m_model(new TableModel(this)),
      m_view(new TableView(document, *m_model)),
      m_rows(new QComboBox),
      m_query(new QLineEdit),
      m_count(plainLabel({}, "dim")),
      m_unfilter(new QPushButton("Show All")),
      m_report(new ReadingLabel)
{
    setObjectName("panel");
    setAttribute(Qt::WA_StyledBackground);
    m_rows->setAccessibleName("Rows");
    m_rows->addItems({"Nodes", "Selected nodes", "Inputs and outputs", "Weights"});
    m_query->setAccessibleName("Query");
    m_query->setPlaceholderText("op:Conv, or a word");
    m_query->setClearButtonEnabled(true);
    m_count->setObjectName("rowCount");
    m_unfilter->setFlat(true);
    m_unfilter->hide();
    auto *copy = new QPushButton("Copy as");
    copy->setFlat(true);
    copy->setMenu(new QMenu(copy));
    copy->menu()->addAction("&CSV", this, [this] { m_view->copy(TableFormat::Csv); });
    copy->menu()->addAction("&Markdown", this, [this] { m_view->copy(TableFormat::Markdown); });
    QHBoxLayout *bar = makeBar();
    bar->addWidget(m_rows);
    bar->addWidget(m_query, 1);
    bar->addWidget(m_count);
    bar->addWidget(m_unfilter);
    bar->addWidget(copy);
    m_report->setObjectName("cellReport");
    m_report->setContentsMargins(12, 4, 8, 4);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(bar->parentWidget());
    layout->addWidget(m_view, 1);
    layout->addWidget(m_report);
    setFocusProxy(m_view);

    QHeaderView *titles = m_view->horizontalHeader();
    titles->setSortIndicatorShown(true);
    titles->setSortIndicator(-1, Qt::AscendingOrder);
    titles->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(titles, &QHeaderView::sectionClicked, this, &TablePanel::sortBy);
    connect(titles, &QWidget::customContextMenuRequested, this, [this, titles](QPoint point) {
        if (const int column = titles->logicalIndexAt(point); column >= 0 && m_view->commit()) {
            auto *filter = new ColumnFilter(*m_model, column, this);
            filter->move(titles->mapToGlobal(
                QPoint(std::max(titles->sectionViewportPosition(column), 0), titles->height())));
            filter->show();
        }
    });
    connect(m_rows, &QComboBox::activated, this, &TablePanel::chooseRows);
    connect(m_query, &QLineEdit::textChanged, this, [this] {
        m_hasOtherRows = true;
        invalidate();
    });
    connect(m_query, &QLineEdit::returnPressed, m_view, qOverload<>(&QWidget::setFocus));
    connect(m_unfilter, &QPushButton::clicked, m_model, &TableModel::clearFilters);
    connect(m_model, &TableModel::modelReset, this, &TablePanel::showCount);
    connect(m_view, &TableView::reported, this, [this](const Result<std::string> &report) {
        report ? m_report->showNote(toQt(elided(*report, 240)), "dim")
               : m_report->showReading(report);
    });
    connect(
        m_view, &TableView::editingEnded, this,
        [this] {
            if (m_waiting && !m_view->isEditing())
                showTable(std::exchange(m_waiting, nullptr));
        },
        Qt::QueuedConnection);
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &TablePanel::shareSelection);
    connect(&document, &Document::selectionChanged, this, &TablePanel::followSelection);
    connect(&document, &Document::modelChanged, this, &TablePanel::invalidate);
    connect(&document, &Document::costCounted, this, &TablePanel::invalidate);
    // Ids are about to mean other nodes, so no row may be edited any more.
    connect(&document, &Document::aboutToReset, this, [this] {
        m_job.abandon();
        m_waiting = nullptr;
        m_hasOtherRows = true;
        m_model->setTable(std::make_shared<const Table>());
    });
    m_model->showSelection(document.selection());
}

TablePanel::Rows TablePanel::rows() const
{
    return static_cast<Rows>(m_rows->currentIndex());
}

void TablePanel::showSelectedNodes()
{
    if (m_document.selection().nodes.size() < 2)
        return;
    m_rows->setCurrentIndex(std::to_underlying(Rows::SelectedNodes));
    m_query->clear();
    chooseRows();
}

void TablePanel::chooseRows()
{
    m_query->setEnabled(rows() == Rows::Nodes || rows() == Rows::SelectedNodes);
    m_chosenNodes = m_document.selection().nodes;
    m_hasOtherRows = true;
    m_model->clearFilters();
    invalidate();
}

void TablePanel::refresh()
{
    constexpr std::size_t firstScreenRows = 200;
    build(std::make_shared<const Request>(m_document.model(), rows(),
                                          m_query->text().trimmed().toStdString(), m_chosenNodes,
                                          TableFacts{m_document.shownAnalysis(), m_document.cost(),
                                                     m_document.nodeTimes(), true}),
          m_hasOtherRows ? firstScreenRows : SIZE_MAX);
}

// A large table comes in two steps, so that its first screen does not wait for the rest.
void TablePanel::build(const Ref<Request> &request, std::size_t mostRows)
{
    m_job.start([request,
                 mostRows](const Progress &progress) { return request->table(mostRows, progress); },
                [this, request](const Result<std::pair<Ref<Table>, std::size_t>> &made) {
                    if (!made)
                        return m_report->showReading(Failure(made.error()));
                    if (m_hasOtherRows)
                        m_report->showNote(
                            made->first->omittedColumns > 0
                                ? "Some parameters have no column; choose fewer nodes."
                                : "Type into a cell to edit it. Click a title to sort, and "
                                  "right-click it to filter.",
                            "dim");
                    if (made->first->rows.size() < made->second)
                        build(request, SIZE_MAX);
                    showTable(made->first);
                });
}

void TablePanel::showTable(const Ref<Table> &table)
{
    m_waiting = m_view->isEditing() ? table : nullptr;
    if (m_waiting)
        return;
    const QScopedValueRollback sharing(m_isSharing, true);
    const QModelIndex current = m_view->currentIndex();
    const std::optional<Subject> subject =
        current.isValid() ? std::optional(m_model->subjectAt(current.row())) : std::nullopt;
    const std::string title = current.isValid() ? m_model->columnAt(current.column()).title : "";
    const QPoint scroll(m_view->horizontalScrollBar()->value(),
                        m_view->verticalScrollBar()->value());
    const bool hasOtherColumns = !std::ranges::equal(table->columns, m_model->table().columns, {},
                                                     &TableColumn::title, &TableColumn::title);
    const std::vector<int> widths(std::from_range, std::views::iota(0, m_model->columnCount()) |
                                                       std::views::transform(std::bind_front(
                                                           &TableView::columnWidth, m_view)));

    m_model->setTable(table);
    m_view->fitColumns();
    const bool isNew = std::exchange(m_hasOtherRows, false);
    for (int column = 0; !isNew && !hasOtherColumns && column < m_model->columnCount(); ++column)
        m_view->setColumnWidth(column, std::max(m_view->columnWidth(column),
                                                widths[static_cast<std::size_t>(column)]));
    if (m_view->currentIndex().isValid())
        return;
    if (isNew || !subject)
        return goToSelection();
    // The rows or the columns are others, and the user stays at the cell that they were at.
    m_view->doItemsLayout();
    m_view->horizontalScrollBar()->setValue(scroll.x());
    m_view->verticalScrollBar()->setValue(scroll.y());
    const auto column =
        std::ranges::find(table->columns, title, &TableColumn::title) - table->columns.begin();
    for (int row = 0; row < m_model->rowCount(); ++row) {
        if (m_model->subjectAt(row).node == subject->node &&
            m_model->subjectAt(row).value == subject->value)
            return m_view->setCurrentIndex(m_model->index(
                row, std::min(static_cast<int>(column), m_model->columnCount() - 1)));
    }
}

void TablePanel::showCount()
{
    const std::size_t all = m_model->table().rows.size();
    m_count->setText(toQt((m_model->isFiltered() ? grouped(m_model->rows().size()) + " of " : "") +
                          counted(all, "row")) +
                     (m_job.isRunning() ? "…" : ""));
    m_unfilter->setVisible(m_model->isFiltered());
    m_view->horizontalHeader()->setSortIndicator(m_model->sortedColumn(), m_model->sortOrder());
}

// Up, down, and back to the model's order. Amounts start with the largest.
void TablePanel::sortBy(int column)
{
    if (!m_view->commit())
        return showCount();
    const TableColumn::Kind kind = m_model->columnAt(column).kind;
    const bool isAmount = kind == TableColumn::Kind::Count || kind == TableColumn::Kind::Seconds;
    const Qt::SortOrder first = isAmount ? Qt::DescendingOrder : Qt::AscendingOrder;
    const Qt::SortOrder second = isAmount ? Qt::AscendingOrder : Qt::DescendingOrder;
    if (m_model->sortedColumn() != column)
        m_model->sort(column, first);
    else
        m_model->sort(m_model->sortOrder() == first ? column : -1, second);
}

void TablePanel::shareSelection()
{
    const std::vector<int> chosen = m_view->selectedRowNumbers();
    if (m_isSharing || chosen.empty())
        return;
    const QScopedValueRollback sharing(m_isSharing, true);
    const Subject first = m_model->subjectAt(chosen.front());
    std::vector<RecordId> nodes;
    std::vector<std::string> values;
    for (const int row : chosen) {
        const Subject &subject = m_model->subjectAt(row);
        if (subject.node != 0)
            nodes.push_back(subject.node);
        else if (subject.graph == first.graph)
            values.push_back(subject.value);
    }
    m_document.select(nodes.empty() ? Selection::ofValues(first.graph, values)
                                    : Selection::ofNodes(nodes));
}

void TablePanel::followSelection()
{
    m_model->showSelection(m_document.selection());
    if (m_isSharing)
        return;
    const QScopedValueRollback sharing(m_isSharing, true);
    if (rows() == Rows::SelectedNodes &&
        !std::ranges::includes(m_chosenNodes, m_document.selection().nodes))
        return chooseRows();
    if (m_view->currentIndex().isValid() && m_model->isSelected(m_view->currentIndex().row()))
        return;
    goToSelection();
}

void TablePanel::goToSelection()
{
    m_view->clearSelection();
    for (int row = 0; row < m_model->rowCount(); ++row) {
        if (m_model->isSelected(row))
            return m_view->setCurrentIndex(
                m_model->index(row, std::max(m_view->currentIndex().column(), 0)));
    }
}

} // namespace smith
