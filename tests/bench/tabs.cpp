#include "core/io/text/readable_text.h"
#include "core/model/tensor/statistics.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/history/history.h"
#include "tests/bench/figures.h"
#include "ui/tensor/tensor_grid.h"
#include "ui/text/text_viewer.h"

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

} // namespace

Result<> measureTabs(std::string_view work, const OpenedModel &opened, Figures &figures)
{
    if (work == "statistics")
        return measureStatistics(*opened.model->graph->initializers[0], figures);
    startApplication();
    if (work == "grid")
        return measureGrid(opened.model, figures);
    measureText(*opened.model, figures);
    return {};
}

} // namespace smith
