// The Tensor tab: the selected weight, or one of the selected node's, as a grid and as charts.
#pragma once

#include "core/tensor/tensor_place.h"
#include "ui/document/document.h"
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

/// Those that the selection offers.
std::vector<TensorPlace> selectedTensors(const Document &document);
Selection selectionOf(const Model &model, const TensorPlace &place);

class TensorPanel : public LazyPanel
{
public:
    explicit TensorPanel(Document &document);

    /// Applies what is being typed into a cell, and returns whether nothing is left.
    bool commit();

    void importValues();
    void exportValues();
    void saveChart();

protected:
    void refresh() override;

private:
    QWidget *makeEmptyPage();
    void showChosenTensor();
    void showPlane();
    void startImport(const Edit &edit);
    void selectLargestWeight();
    Edit editOfShownTensor() const;

    Document &m_document;
    std::vector<TensorPlace> m_places;
    std::optional<TensorPlace> m_shown;
    std::optional<TensorData> m_data; // that is shown, which may be dequantised
    QStackedLayout *m_pages;
    QComboBox *m_chooser;
    QLabel *m_type;
    QCheckBox *m_dequantized;
    PlanePicker *m_picker;
    TensorGrid *m_grid;
    ReadingLabel *m_report;
    TensorCharts *m_charts;
    Job m_fileJob{this};
    JobBar *m_jobBar;
};

} // namespace smith
