#include "ui/tensor/tensor_panel.h"

#include "core/base/text.h"
#include "core/io/tensor_file.h"
#include "core/model/tensor/dequantize.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/node_selection.h"
#include "ui/charts/chart_picture.h"
#include "ui/jobs/job_bar.h"
#include "ui/tensor/plane_picker.h"
#include "ui/tensor/tensor_charts.h"
#include "ui/tensor/tensor_grid.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/reading_label.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QPointer>
#include <QPushButton>
#include <QSplitter>
#include <QStackedLayout>
#include <QToolButton>

namespace smith {

TensorPanel::TensorPanel(Document &document)
    : m_document(document),
      m_pages(new QStackedLayout(this)),
      m_chooser(new QComboBox),
      m_type(new ElidedLabel({}, "dim")),
      m_dequantized(new QCheckBox("Dequantised")),
      m_picker(new PlanePicker),
      m_grid(new TensorGrid),
      m_report(new ReadingLabel),
      m_charts(new TensorCharts),
      m_jobBar(new JobBar(m_fileJob))
{
    m_chooser->setAccessibleName("Tensor");
    m_chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_chooser->setMinimumWidth(120);
    m_chooser->setMaximumWidth(340);
    m_dequantized->setToolTip("Show the numbers that these values stand for");
    QHBoxLayout *bar = makeBar();
    bar->addWidget(m_chooser);
    bar->addWidget(m_type, 1);
    bar->addWidget(m_dequantized);
    m_import =
        makeToolButton("import", "Import Values from .npy or .pb…", [this] { importValues(); });
    bar->addWidget(m_import);
    bar->addWidget(
        makeToolButton("export", "Export as .npy, .pb or .csv…", [this] { exportValues(); }));
    QHBoxLayout *axes = makeBar();
    axes->addWidget(m_picker);
    m_report->setObjectName("cellReport");
    m_report->setContentsMargins(12, 4, 8, 4);

    m_grid->setMinimumHeight(fontMetrics().height() * 5);
    auto *values = new QWidget;
    values->setObjectName("panel");
    auto *column = new QVBoxLayout(values);
    column->setContentsMargins({});
    column->setSpacing(0);
    for (QWidget *part : std::initializer_list<QWidget *>{bar->parentWidget(), axes->parentWidget(),
                                                          m_jobBar, m_grid, m_report})
        column->addWidget(part, part == m_grid ? 1 : 0);
    auto *splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(values);
    splitter->addWidget(m_charts);
    splitter->setHandleWidth(1);
    splitter->setCollapsible(0, false);
    splitter->setSizes({580, 420});
    m_pages->addWidget(makeEmptyPage());
    m_pages->addWidget(splitter);

    connect(&document, &Document::modelChanged, this, &TensorPanel::invalidate);
    for (const auto signal : {&Document::saved, &Document::overlayChanged})
        connect(&document, signal, this, [this] {
            if (!hasDraft())
                invalidate();
        });
    connect(&document, &Document::resultsChanged, this, [this] {
        if (m_shown && m_shown->place && m_grid->commit())
            m_shown.reset(); // so that a new result goes before the weight
        invalidate();
    });
    connect(&document, &Document::selectionChanged, this, [this] {
        if (const auto left = m_grid->leave(); !left)
            Q_EMIT m_document.announced("Not applied: " + toQt(left.error().message));
        invalidate();
    });
    connect(m_chooser, &QComboBox::activated, this, &TensorPanel::showChosenTensor);
    connect(m_dequantized, &QCheckBox::clicked, this, [this] {
        m_data.reset();
        showChosenTensor();
    });
    connect(m_picker, &PlanePicker::changed, this, [this] {
        showPlane();
        if (m_data && m_data->bytes)
            m_charts->showPlane(m_picker->choice());
    });
    connect(m_grid, &TensorGrid::reported, m_report, &ReadingLabel::showReading);
    connect(m_charts, &TensorCharts::pictureRequested, this, &TensorPanel::saveChart);
    connect(m_charts, &TensorCharts::cellChosen, this,
            [this](std::uint64_t row, std::uint64_t cell) {
                m_grid->goTo({row, cell});
                m_grid->setFocus();
            });
}

QWidget *TensorPanel::makeEmptyPage()
{
    auto *page = new QWidget;
    page->setObjectName("panel");
    QLabel *hint = wrappingLabel("Select a weight, or a node that has one, to see its values. For "
                                 "what a node computes, choose Run > Probe the Selection.",
                                 "dim");
    hint->setAlignment(Qt::AlignCenter);
    auto *largest = new QPushButton("Show the Largest Weight");
    connect(largest, &QPushButton::clicked, this, &TensorPanel::selectLargestWeight);
    auto *layout = new QVBoxLayout(page);
    layout->setSpacing(14);
    layout->addStretch();
    layout->addWidget(hint);
    layout->addWidget(largest, 0, Qt::AlignCenter);
    layout->addStretch();
    page->setFocusProxy(largest);
    return page;
}

void TensorPanel::selectLargestWeight()
{
    std::optional<TensorPlace> largest;
    forEachTensorPlace(*m_document.model(), [&](const TensorPlace &place) {
        if (!largest || sizeOf(place.tensor).bytes > sizeOf(largest->tensor).bytes)
            largest = place;
    });
    if (!largest) {
        Q_EMIT m_document.announced("The model has no weights");
        return;
    }
    m_document.select(selectionOf(*m_document.model(), *largest));
    m_grid->setFocus();
}

void TensorPanel::refresh()
{
    m_choices = tensorChoices(m_document);
    m_pages->setCurrentIndex(m_choices.empty() ? 0 : 1);
    setFocusProxy(m_choices.empty() ? m_pages->widget(0) : m_grid);
    if (m_choices.empty()) {
        m_charts->stop();
        m_shown.reset();
        return;
    }
    m_chooser->clear();
    for (const TensorChoice &choice : m_choices)
        m_chooser->addItem(displayName(choice.label));
    auto chosen = std::ranges::find_if(m_choices, [&](const TensorChoice &choice) {
        return m_shown && m_shown->isSameAs(choice);
    });
    if (chosen == m_choices.end())
        chosen = std::ranges::max_element(m_choices, {}, [](const TensorChoice &choice) {
            return choice.place ? sizeOf(choice.place->tensor).elements : UINT64_MAX;
        });
    m_chooser->setCurrentIndex(static_cast<int>(chosen - m_choices.begin()));
    showChosenTensor();
}

QString TensorPanel::describeShown() const
{
    if (!m_shown->place)
        return toQt(formatType(m_shown->result.data.type->code, m_shown->result.data.dims)) +
               (m_document.results().model == m_document.model()
                    ? "  ·  result"
                    : "  ·  result from before the last edit");
    const AnyTensor &tensor = m_shown->place->tensor;
    return toQt(m_dequantized->isChecked() && m_data
                    ? formatted("{} as {}", formatType(tensor),
                                formatType(m_data->type->code, m_data->dims))
                    : formatted("{}  ·  {}", formatType(tensor), byteSize(sizeOf(tensor).bytes)));
}

void TensorPanel::showChosenTensor()
{
    const TensorChoice &choice = m_choices[static_cast<std::size_t>(m_chooser->currentIndex())];
    const std::optional<TensorPlace> &place = choice.place;
    const auto before = std::exchange(m_shown, choice);
    const auto computed = place ? dequantized(*m_document.model(), *place) : std::nullopt;
    const bool wasComputed = m_dequantized->isChecked();
    m_dequantized->setVisible(computed.has_value());
    // Bytes that each hold several numbers say nothing by themselves.
    const bool isPacked = computed && computed->count() > sizeOf(place->tensor).elements;
    const bool isNew = !before || !before->isSameAs(choice);
    m_dequantized->setChecked(computed && (wasComputed || (isPacked && isNew)));
    m_import->setVisible(place.has_value());
    if (before && before->place && place && before->place->tensor == place->tensor && m_data &&
        !wasComputed) {
        showPlane(); // for its new address
        return;
    }
    const auto found = m_dequantized->isChecked()
                           ? *computed
                           : (place ? dataOf(place->tensor) : choice.result.data);
    const bool wasShown =
        std::exchange(m_data, found ? std::optional(*found) : std::nullopt).has_value();
    m_chooser->setToolTip(asToolTip(m_chooser->currentText()));
    m_type->setText(describeShown());
    m_picker->parentWidget()->setVisible(found && found->dims.size() > 1);
    m_picker->setDims(found ? found->dims : Dims{0});
    showPlane();
    m_charts->setVisible(found && found->bytes);
    if (found && found->bytes)
        m_charts->showTensor(*found, m_picker->choice(), wasShown && !isNew && place);
    else
        m_charts->stop();
    // An inner value with many channels is features, and no mask.
    if (isNew && !place &&
        !positionsNamed(m_document.model()->graph->outputs, choice.label).empty())
        m_charts->preferPicture();
    if (!found)
        m_report->showReading(failIn("the values cannot be read", found.error()));
}

Edit TensorPanel::editOfShownTensor() const
{
    Edit edit;
    if (m_shown->place)
        *edit.as<proto::SetTensor>().mutable_target() =
            addressOf(*m_document.model(), *m_shown->place);
    return edit;
}

void TensorPanel::showPlane()
{
    const TensorGrid::Writer writer =
        [this, blank = editOfShownTensor()](const proto::SetTensor::Cells &cells) {
            Edit edit = blank;
            *edit.as<proto::SetTensor>().mutable_cells() = cells;
            return m_document.submit(edit);
        };
    m_grid->compareWith(m_data && m_shown->place && !m_dequantized->isChecked()
                            ? earlierValues(m_document, *m_shown->place)
                            : std::nullopt,
                        m_document.comparison() != nullptr);
    m_grid->showPlane(m_data.value_or(TensorData{&float32Type(), {0}}), m_picker->choice(),
                      m_dequantized->isChecked() || !m_shown->place ? nullptr : writer,
                      m_picker->choice().rowAxis == 0 ? m_shown->result.columnNames
                                                      : std::vector<std::string>());
}

bool TensorPanel::commit()
{
    return m_grid->commit();
}

bool TensorPanel::hasDraft() const
{
    return m_grid->hasDraft();
}

void TensorPanel::importValues()
{
    if (!m_shown || !m_shown->place)
        return;
    askForFile(this, "Import values", m_document.storage().path.parent_path(),
               "Tensors (*.npy *.pb);;All files (*)",
               [this, blank = editOfShownTensor()](const Path &path) {
                   Edit edit = blank;
                   edit.as<proto::SetTensor>().set_file(pathToText(path));
                   startImport(edit);
               });
}

void TensorPanel::startImport(const Edit &edit)
{
    const auto explain = [self = QPointer(this), edit](const Error &error) {
        if (!self || error.code == ErrorCode::Cancelled)
            return;
        if (error.code != ErrorCode::OtherShape)
            return tell(self, "The values were not imported", asSentence(error.message));
        Edit reshaping = edit;
        reshaping.as<proto::SetTensor>().set_reshape(true);
        ask(self, "The file has another shape", asSentence(error.message),
            {{"&Take Its Shape", [self, reshaping] { self->startImport(reshaping); }}});
    };
    std::ignore = m_document.submit({.edit = edit, .onFailure = explain});
}

void TensorPanel::exportValues()
{
    if (!m_shown || !m_data || m_fileJob.isRunning())
        return;
    const TensorExport shown{*m_data, m_shown->place ? m_shown->place->name : m_shown->label};
    const QString typedFilter = "TensorProto files with typed fields (*.pb)";
    askForNewFile(this, "Export the tensor", m_document.storage().path.parent_path(),
                  m_chooser->currentText() + (m_dequantized->isChecked() ? " dequantised" : ""),
                  {"NumPy arrays (*.npy)", "TensorProto files with raw data (*.pb)", typedFilter,
                   "CSV tables (*.csv)"},
                  [this, shown, typedFilter](const Path &path, const QString &filter) {
                      TensorExport tensor = shown;
                      tensor.form = filter == typedFilter ? DataForm::Typed : DataForm::Raw;
                      startExport(tensor, path);
                  });
}

void TensorPanel::startExport(const TensorExport &tensor, const Path &path)
{
    m_jobBar->setText("Exporting");
    m_fileJob.start(
        [tensor, path, storage = m_document.storage()](const Progress &progress) {
            return writeTensorFile(tensor, path, storage, progress);
        },
        [this, path](const Result<> &written) {
            if (written)
                Q_EMIT m_document.announced("Saved " + pathText(path.filename()));
            else if (written.error().code != ErrorCode::Cancelled)
                tell(this, "The tensor was not exported", asSentence(written.error().message));
        });
}

void TensorPanel::saveChart()
{
    if (m_charts->isVisible())
        saveChartPicture(m_charts->currentChart(),
                         m_charts->currentChart().accessibleName() + " of " +
                             m_chooser->currentText(),
                         m_document.storage(), std::bind_front(&Document::announced, &m_document));
}

} // namespace smith
