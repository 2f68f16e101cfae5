#include "core/io/text/readable_text.h"
#include "core/model/tensor/statistics.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/history/history.h"
#include "tests/bench/figures.h"
#include "ui/table/table_panel.h"
#include "ui/tensor/tensor_grid.h"
#include "ui/text/text_viewer.h"
#include "ui/window/screenshot.h"

#include <QApplication>
#include <QPixmap>
#include <QScrollBar>

namespace smith {
namespace {

Result<> measureStatistics(const Tensor &tensor, Figures &figures)
{
    TRY_ASSIGN(const Ref<InputFile> file, tensor.dataFile->open());
    std::string buffer(1U << 18U, '\0');
    Result<> outcome;
    figures["read"] = secondsOf([&] {
        for (std::uint64_t offset = 0; outcome && offset < file->size(); offset += buffer.size())
            outcome = file->read(offset, buffer);
    });
    TRY(outcome);
    Result<Statistics> statistics;
    figures["statistics"] = secondsOf([&] { statistics = statisticsOf(dataOf(tensor).value()); });
    TRY(statistics);
    return {};
}

Result<> measureGrid(const Ref<Model> &model, Figures &figures)
{
    TensorGrid grid;
    grid.resize(1400, 900);
    grid.grab(); // start-up
    TensorData tensor;
    figures["grid"] = secondsOf([&] {
        tensor = dataOf(*model->graph->initializers[0]).value();
        grid.showPlane(tensor, defaultPlane(tensor.dims), {});
        grid.grab();
    });

    History history(model);
    const double before = residentMebibytes();
    for (std::uint64_t step = 0; step < 1000; ++step) {
        Edit edit;
        edit.as<proto::SetTensor>().mutable_target()->set_name("w");
        *edit.as<proto::SetTensor>().mutable_cells() =
            fillCells(tensor, planeOf(tensor.dims, defaultPlane(tensor.dims)),
                      {step % 512, step / 512}, "1")
                .value();
        TRY(history.apply(edit));
    }
    figures["cells_mib"] = residentMebibytes() - before;
    return {};
}

void measureText(const Model &model, Figures &figures)
{
    TextViewer viewer;
    viewer.resize(1400, 900);
    figures["text"] = secondsOf([&] {
        viewer.setText(
            std::make_shared<RowedText>(readableText(model, TextFormat::Textproto).value()), false);
    });
    viewer.grab();
    viewer.verticalScrollBar()->setValue(viewer.verticalScrollBar()->maximum() / 2);
    figures["frame"] = secondsOf([&] { viewer.grab(); });
}

void measureTable(const OpenedModel &opened, Figures &figures)
{
    Document document(opened);
    TablePanel panel(document);
    document.setParent(&panel);
    document.reassess();
    waitUntilSettled(panel);
    TableView &view = panel.view();
    panel.resize(1400, 900);
    panel.ensurePolished();
    figures["first"] = secondsOf([&] {
        panel.show();
        while (view.model()->rowCount() == 0)
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        view.viewport()->repaint();
    });
    figures["whole"] = secondsOf([&] { waitUntilSettled(panel); });
    for (int column = 0; column < view.model()->columnCount(); ++column) {
        figures["sort"] = std::max(figures["sort"], secondsOf([&] {
                                       view.model()->sort(column, Qt::DescendingOrder);
                                       view.viewport()->repaint();
                                   }));
    }
    std::vector<double> times;
    for (int frame = 0; frame < 200; ++frame) {
        times.push_back(secondsOf([&] {
            view.verticalScrollBar()->setValue(frame * 401);
            view.viewport()->repaint();
        }));
    }
    std::ranges::sort(times);
    figures["frame"] = times[times.size() * 95 / 100];

    InputSizes sizes = openSizes(*opened.model);
    std::ranges::fill(sizes | std::views::values, 8);
    panel.hide();
    figures["sizes"] = secondsOf([&] {
        document.setSizes(sizes);
        waitUntilSettled(panel);
    });
    figures["open_sizes"] = static_cast<double>(sizes.size());
    document.setParent(nullptr);
}

} // namespace

Result<> measureTabs(std::string_view work, const OpenedModel &opened, Figures &figures)
{
    if (work == "statistics")
        return measureStatistics(*opened.model->graph->initializers[0], figures);
    startApplication();
    if (work == "grid")
        return measureGrid(opened.model, figures);
    if (work == "table")
        measureTable(opened, figures);
    else
        measureText(*opened.model, figures);
    return {};
}

} // namespace smith
