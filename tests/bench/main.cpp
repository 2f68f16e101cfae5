// Measures what happens inside one process, for bench.py: onnxsmith-bench WORK MODEL prints JSON.
#include "core/analysis/query/query.h"
#include "core/io/reader.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/history/history.h"
#include "tests/bench/figures.h"

#include <chrono>
#include <iostream>

namespace smith {
namespace {

// As the window makes them: by address. Every other edit has to copy a shared constant.
Result<> measureEdits(const Ref<Model> &model, Figures &figures)
{
    constexpr std::size_t count = 1000;
    TRY_ASSIGN(const auto attributes, selectNodes(*model, "op:Softmax"));
    TRY_ASSIGN(const auto constants, selectNodes(*model, "op:Slice"));
    History history(model);
    std::vector<double> times;
    const double before = residentMebibytes();
    for (std::size_t index = 0; index < count; ++index) {
        const auto &paths = index % 2 == 0 ? attributes : constants;
        Edit edit;
        *edit.as<proto::SetParameters>().mutable_target() =
            selectionOf(*model, std::span(paths).subspan(index / 2 * 7 % paths.size(), 1));
        auto &assignment = *edit.as<proto::SetParameters>().add_assignment();
        assignment.set_name(index % 2 == 0 ? "axis" : "ends");
        assignment.set_value(std::to_string(index + 100));
        Result<Report> report;
        times.push_back(secondsOf([&] { report = history.apply(edit); }));
        TRY(report);
    }
    figures["edits_mib"] = residentMebibytes() - before;
    std::ranges::sort(times);
    figures["edit"] = times[count * 95 / 100];
    figures["undo"] = secondsOf([&] { history.moveTo(history.position() - 1); });
    return {};
}

Result<Figures> measure(std::string_view work, const Path &path)
{
    if (work == "start")
        showFirstFrame(path);
    Figures figures;
    Result<OpenedModel> opened;
    const double before = residentMebibytes();
    figures["open"] = secondsOf([&] { opened = openModel(path); });
    figures["open_mib"] = residentMebibytes() - before;
    TRY(opened);
    if (work == "edit")
        TRY(measureEdits(opened->model, figures));
    else if (work == "statistics" || work == "grid" || work == "text" || work == "table")
        TRY(measureTabs(work, *opened, figures));
    else if (work == "surgery")
        TRY(measureSurgery(opened->model, figures));
    else if (work == "commands")
        measureCommands(*opened, figures);
    else if (work == "freezes")
        measureFreezes(*opened, figures);
    else if (work != "open")
        measureCanvas(work, *opened, figures);
    return figures;
}

} // namespace
} // namespace smith

int main(int argc, char **argv)
try {
    const auto figures =
        argc == 3 ? smith::measure(argv[1], argv[2])
                  : smith::fail(smith::ErrorCode::Usage, "usage: onnxsmith-bench WORK MODEL");
    if (!figures)
        throw std::runtime_error(figures.error().message);
    const char *separator = "{";
    for (const auto &[name, value] : *figures)
        std::cout << std::exchange(separator, ", ") << '"' << name << "\": " << value;
    std::cout << "}\n";
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
