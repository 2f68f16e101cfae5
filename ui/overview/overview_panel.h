// The Overview tab: the model's totals, and charts of what it is made of.
#pragma once

#include "core/analysis/overview.h"
#include "ui/document/document.h"
#include "ui/widgets/lazy_panel.h"

class QBoxLayout;
class QLabel;

namespace smith {

class ChartCard;
class OperationsCard;
class ScanCard;

class OverviewPanel : public LazyPanel
{
public:
    explicit OverviewPanel(Document &document);

protected:
    void refresh() override;
    void resizeEvent(QResizeEvent *event) override;

private:
    void showOverview(const Ref<Model> &model, const Overview &overview);

    Document &m_document;
    Ref<Model> m_model;
    std::array<QLabel *, 4> m_totals{};
    QBoxLayout *m_columns;
    ChartCard *m_operators;
    ChartCard *m_modules;
    ChartCard *m_types;
    ChartCard *m_largest;
    OperationsCard *m_operations;
    ScanCard *m_scan;
    Job m_job{this};
};

} // namespace smith
