#include "tests/bench/figures.h"
#include "ui/canvas/graph_panel.h"
#include "ui/window/document_page.h"
#include "ui/window/main_window.h"
#include "ui/window/model_reading.h"
#include "ui/window/screenshot.h"

#include <QApplication>
#include <QLineF>
#include <QSettings>

#include <iostream>

namespace smith {
namespace {

class FirstFrameWatch : public QObject
{
public:
    explicit FirstFrameWatch(MainWindow &window) : m_window(window) {}

    bool eventFilter(QObject *watched, QEvent *event) override
    {
        DocumentPage *page = event->type() == QEvent::Paint ? m_window.currentPage() : nullptr;
        if (page != nullptr && watched == &page->graph().canvas() && page->graph().view().scene())
            QMetaObject::invokeMethod(this, [] { std::_Exit(0); }, Qt::QueuedConnection);
        return false;
    }

private:
    MainWindow &m_window;
};

// The 95th percentile of a pan, at each zoom.
void measureFrames(const OpenedModel &opened, Figures &figures)
{
    Document document(opened);
    GraphPanel panel(document, {}, {});
    document.setParent(&panel);
    document.reassess();
    panel.canvas().setFixedSize(1400, 900);
    panel.show();
    waitUntilSettled(panel);
    panel.view().setAllOpen(true);
    waitUntilSettled(panel);
    const auto &boxes = panel.view().scene()->arrangement.boxes;
    for (const double zoom : {2.0, 1.0, 0.5, 0.2, 0.1, 0.03, 0.01, 0.001, 0.0001}) {
        std::vector<double> times;
        for (std::size_t frame = 0; frame < 200; ++frame) {
            const double wobble = 1 + (static_cast<double>(frame % 10) / 100);
            panel.view().setCamera(
                {boxes[(boxes.size() / 2 + frame * 3) % boxes.size()].rect.center(),
                 zoom * wobble});
            times.push_back(secondsOf([&] { panel.canvas().repaint(); }));
        }
        std::ranges::sort(times);
        figures[formatted("{}", zoom)] = times[times.size() * 95 / 100];
    }
    document.setParent(nullptr);
}

bool cross(const Arrangement::Wire &a, const Arrangement::Wire &b)
{
    constexpr int steps = 8;
    const auto piece = [](const Arrangement::Wire &wire, int step) {
        return QLineF(pointOnWire(wire, Flow::TopDown, step / double{steps}),
                      pointOnWire(wire, Flow::TopDown, (step + 1) / double{steps}));
    };
    for (int index = 0; index < steps * steps; ++index) {
        if (piece(a, index / steps).intersects(piece(b, index % steps)) ==
            QLineF::BoundedIntersection)
            return true;
    }
    return false;
}

// As drawn, between the wires of different values.
double countCrossings(const Scene &scene)
{
    const auto &wires = scene.arrangement.wires;
    double count = 0;
    for (Index index = 0; index < wires.size(); ++index) {
        scene.wireIndex.query(
            QRectF(wires[index].from, wires[index].to).normalized(), [&](Index other) {
                count += other > index && wires[other].value != wires[index].value &&
                                 cross(wires[index], wires[other])
                             ? 1
                             : 0;
            });
    }
    std::cerr << "digraph {\n";
    for (const Diagram::Value &value : scene.diagram->values) {
        for (const Index reader :
             value.producer != noIndex ? value.readers : std::span<const Index>())
            std::cerr << value.producer << " -> " << reader << "\n";
    }
    std::cerr << "}\n";
    return count;
}

} // namespace

void showFirstFrame(const Path &path)
{
    const auto reading = std::make_shared<ModelReading>(path);
    startApplication();
    QSettings settings(QString(), QSettings::IniFormat);
    MainWindow window(settings);
    window.resize(1400, 900);
    FirstFrameWatch watch(window);
    qApp->installEventFilter(&watch);
    window.open(reading);
    window.show();
    QApplication::exec();
    std::_Exit(1);
}

void measureCanvas(std::string_view work, const OpenedModel &opened, Figures &figures)
{
    startApplication();
    if (work == "frames") {
        measureFrames(opened, figures);
        return;
    }
    const TextWidths widths;
    importedSchema(*opened.model, {}, "Add"); // start-up
    Ref<Scene> scene;
    figures["layout"] = secondsOf([&] {
        const auto diagram = std::make_shared<const Diagram>(buildDiagram(opened.model, {}));
        scene = buildScene(diagram, allGroups(*diagram), {}, widths);
    });
    if (work == "crossings")
        figures["crossings"] = countCrossings(*scene);
}

} // namespace smith
