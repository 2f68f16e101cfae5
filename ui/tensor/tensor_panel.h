// The Tensor tab: the selected weight, one of the selected node's or a result, as a grid and as
// charts.
#pragma once

#include "ui/tensor/tensor_choices.h"
#include "ui/widgets/lazy_panel.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QPushButton;
class QStackedLayout;

namespace smith {

class JobBar;
class PlanePicker;
class ReadingLabel;
class TensorCharts;
class TensorGrid;

struct TensorExport;

class TensorPanel : public LazyPanel
{
public:
    explicit TensorPanel(Document &document);

    /// Applies what is being typed into a cell, and returns whether nothing is left.
    bool commit();
    bool hasDraft() const;

    void importValues();
    void exportValues();
    void saveChart();

protected:
    void refresh() override;

private:
    QWidget *makeEmptyPage();
    void showChosenTensor();
    QString describeShown() const;
    void showPlane();
    void startImport(const Edit &edit);
    void startExport(const TensorExport &tensor, const Path &path);
    void selectLargestWeight();
    Edit editOfShownTensor() const;

    Document &m_document;
    std::vector<TensorChoice> m_choices;
    std::optional<TensorChoice> m_shown;
    std::optional<TensorData> m_data; // that is shown, which may be dequantised
    QStackedLayout *m_pages;
    QComboBox *m_chooser;
    QLabel *m_type;
    QCheckBox *m_dequantized;
    QWidget *m_import = nullptr;
    PlanePicker *m_picker;
    TensorGrid *m_grid;
    ReadingLabel *m_report;
    TensorCharts *m_charts;
    Job m_fileJob{this};
    JobBar *m_jobBar;
};

} // namespace smith
