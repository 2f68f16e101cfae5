// How far the document is from another model after each node: as a curve, as a table, and as heat
// on the canvas.
#pragma once

#include "core/runtime/compare/verify.h"
#include "ui/jobs/job.h"
#include "ui/run/baseline.h"
#include "ui/run/report_panel.h"

class QTreeView;

namespace smith {

class LayerChart;
class LayerRows;

class LayersPanel : public ReportPanel
{
public:
    explicit LayersPanel(Document &document);

    void measure(const Baseline &baseline);
    Job &job() { return m_job; }

private:
    void makeBody();
    void showLayers(const Verification &verification, const QString &baseline);
    void showHeading();
    void showSelection();

    Document &m_document;
    RunReport m_heading;
    QString m_conditions; // only curves of the same can be compared
    Ref<Model> m_measured;
    std::vector<LayerError> m_layers;
    LayerChart *m_chart = nullptr;
    QTreeView *m_table = nullptr;
    LayerRows *m_rows = nullptr;
    Job m_job{this};
};

} // namespace smith
