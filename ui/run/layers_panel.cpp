#include "ui/run/layers_panel.h"

#include "core/base/text.h"
#include "ui/charts/layer_chart.h"
#include "ui/editing/keep_in_float32.h"
#include "ui/run/layer_rows.h"
#include "ui/theme/icons.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

#include <QHeaderView>
#include <QSplitter>
#include <QTreeView>

namespace smith {
namespace {

RunReport emptyLayersReport()
{
    return {icon("verify"),
            "No layers have been compared yet",
            "This runs the file on disk and your edited model, and shows how far apart they are "
            "after each node.",
            {},
            {{"Measure", "layers"}, {"Inputs…", "runInputs"}}};
}

} // namespace

LayersPanel::LayersPanel(Document &document)
    : ReportPanel("Layers", document), m_document(document), m_heading(emptyLayersReport())
{
    connect(&document, &Document::modelChanged, this, &LayersPanel::showHeading);
    connect(&document, &Document::selectionChanged, this, &LayersPanel::showSelection);
    connect(&document, &Document::aboutToReset, this, [this] {
        m_job.abandon();
        m_layers.clear();
        if (m_rows != nullptr)
            m_rows->setLayers({});
        m_measured = nullptr;
        m_heading = emptyLayersReport();
        setOverlay(nullptr);
        if (m_chart != nullptr)
            m_chart->parentWidget()->hide();
    });
    showHeading();
}

void LayersPanel::makeBody()
{
    m_chart = new LayerChart;
    m_table = new QTreeView;
    m_rows = new LayerRows(m_table);
    m_table->setAccessibleName("Layers");
    m_table->setModel(m_rows);
    m_table->setRootIsDecorated(false);
    m_table->setUniformRowHeights(true);
    m_table->setEditTriggers(QTreeView::NoEditTriggers);
    m_table->setItemDelegateForColumn(0, new RowDelegate(m_table));
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(LayerRows::Share, Qt::DescendingOrder);
    m_table->header()->setStretchLastSection(false);
    m_table->header()->setDefaultSectionSize(fontMetrics().horizontalAdvance("0.0000%") + 14);
    m_table->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_table->setMinimumSize(m_table->header()->defaultSectionSize() * 6, 1);
    m_chart->setMinimumHeight(1);
    auto *body = new QSplitter;
    body->addWidget(m_chart);
    body->addWidget(m_table);
    body->setHandleWidth(1);
    body->setSizes({1000, 1100});
    setBody(body);

    const auto select = [this](std::size_t index) {
        m_document.select(Selection::ofNodes({m_layers[index].node}));
    };
    connect(m_chart, &LayerChart::chosen, this, select);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this, select](const QItemSelection &rows) {
                if (!rows.empty())
                    select(m_rows->layerAt(rows.front().top()));
            });
}

void LayersPanel::measure(const Baseline &baseline)
{
    m_job.start(
        [makeDiff = diffAgainst(m_document, baseline),
         settings = m_document.runSettings()](const Progress &progress) {
            return makeDiff({progress.stop}).and_then([&](const ModelDiff &diff) {
                return verifyModels(diff, settings.inputs, settings.tolerance, progress,
                                    Depth::Layers);
            });
        },
        [this, snapshot = m_document.model(),
         name = baseline.name](const Result<Verification> &verified) {
            m_measured = snapshot;
            if (verified)
                showLayers(*verified, name);
            else
                m_heading = {icon("info"),
                             "The layers were not compared",
                             asSentence(verified.error().message),
                             {},
                             emptyLayersReport().buttons};
            showHeading();
        });
}

void LayersPanel::showLayers(const Verification &verification, const QString &baseline)
{
    if (m_chart == nullptr)
        makeBody();
    absl::flat_hash_map<RecordId, double> former;
    for (const LayerError &layer : std::exchange(m_layers, verification.layers))
        former[layer.node] = layer.relativeError;
    const QString conditions =
        QString("Against %1, on %2.").arg(baseline, toQt(describeSamples(verification)));
    if (std::exchange(m_conditions, conditions) != conditions)
        former.clear();
    std::vector<LayerChart::Point> points;
    for (const LayerError &layer : m_layers)
        points.push_back(
            {toQt(layer.label), layer.relativeError,
             former.contains(layer.node) ? std::optional(former[layer.node]) : std::nullopt});
    m_rows->setLayers(m_layers);
    m_chart->setPoints(std::move(points));
    m_chart->parentWidget()->show();
    setOverlay(std::make_shared<const Overlay>(overlayOf(m_layers)));

    const auto worst = std::ranges::max_element(m_layers, {}, &LayerError::share);
    const bool hasError = worst != m_layers.end() && worst->share > 0 && !verification.oldFailure &&
                          !verification.newFailure;
    m_heading = {icon("verify", &Theme::accent),
                 toQt(hasError ? "The error ends at " + percentText(m_layers.back().relativeError)
                               : verdictOf(verification)),
                 (hasError
                      ? toQt("Its largest share is from " + elided(shortNameOf(*worst), 80) + ". ")
                      : "") +
                     conditions + (former.empty() ? "" : " The curve before is grey."),
                 {},
                 {{"Measure Again", "layers"}}};
    showSelection();
}

void LayersPanel::showHeading()
{
    if (m_measured && m_measured != m_document.model())
        return showReport(asOutdated(m_heading));
    const std::set<RecordId> selected(std::from_range, m_document.selection().nodes);
    const auto canBeKept = [&](const LayerError &layer) {
        return addsError(layer) && selected.contains(layer.node);
    };
    RunReport heading = m_heading;
    if (m_measured && isLastStepAConversion(m_document) && std::ranges::any_of(m_layers, canBeKept))
        heading.buttons.insert(heading.buttons.begin(), {"Keep in float32", "keepInFloat32"});
    showReport(std::move(heading));
}

void LayersPanel::showSelection()
{
    if (m_layers.empty())
        return;
    const std::vector<RecordId> &nodes = m_document.selection().nodes;
    const auto layer =
        std::ranges::find(m_layers, nodes.size() == 1 ? nodes.front() : 0, &LayerError::node);
    const auto index = static_cast<std::size_t>(layer - m_layers.begin());
    m_chart->setCurrent(layer != m_layers.end() ? std::optional(index) : std::nullopt);
    const QModelIndex row = m_rows->indexOf(index);
    row.isValid() ? m_table->setCurrentIndex(row) : m_table->clearSelection();
    showHeading();
}

} // namespace smith
