#include "ui/canvas/graph_panel.h"

#include "core/base/text.h"
#include "core/picture/diagram/architecture.h"
#include "core/picture/diagram/diagram_cache.h"
#include "ui/widgets/clear_layout.h"
#include "ui/widgets/plain_text.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>

#include <set>

namespace smith {

GraphPanel::GraphPanel(Document &document, const SceneOptions &options,
                       const GraphView::Memory &memory)
    : m_view(new GraphView(document, options, memory, this)),
      m_canvas(new Canvas(*m_view)),
      m_bar(new QHBoxLayout),
      m_breadcrumbs(new QHBoxLayout),
      m_whereabouts(plainLabel({}, "dim"))
{
    auto *crumbs = new QWidget;
    auto *walk = new QHBoxLayout(crumbs);
    walk->setContentsMargins({});
    walk->setSpacing(0);
    walk->addLayout(m_breadcrumbs);
    walk->addWidget(m_whereabouts, 1);
    m_whereabouts->setObjectName("whereabouts");
    m_whereabouts->setWordWrap(false);
    m_whereabouts->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    crumbs->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_breadcrumbs->setContentsMargins(4, 0, 0, 0);
    m_breadcrumbs->setSpacing(0);
    m_breadcrumbs->setAlignment(Qt::AlignLeft);
    auto *bar = new QFrame;
    bar->setObjectName("graphBar");
    bar->setLayout(m_bar);
    m_bar->setContentsMargins(6, 3, 6, 3);
    m_bar->setSpacing(2);
    m_bar->addWidget(crumbs, 1);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(bar);
    layout->addWidget(m_canvas, 1);
    connect(m_view, &GraphView::sceneChanged, this, &GraphPanel::showBreadcrumbs);
    connect(&document, &Document::assessed, this, &GraphPanel::describeModel);
    connect(m_view, &GraphView::changed, this, &GraphPanel::showWhereabouts);
    showBreadcrumbs();
}

void GraphPanel::describeModel()
{
    const Document &document = m_view->document();
    m_job.start(
        [diagrams = document.diagrams(), model = document.model(),
         shapes = document.shownAnalysis()](const Progress &) {
            return describeArchitecture(*diagrams->diagramOf(model, {}), shapes.get());
        },
        [this](std::string line) {
            m_architecture = std::move(line);
            showWhereabouts();
        });
}

// The modules around the middle of the view, whose headings may be far away.
void GraphPanel::showWhereabouts()
{
    const Ref<Scene> &scene = m_view->scene();
    if (!scene)
        return;
    std::set<Index> frames;
    const QPointF centre = m_view->camera().centre;
    scene->frameIndex.query(QRectF(centre, centre), [&](Index frame) { frames.insert(frame); });
    std::string text;
    const QRectF area = m_view->camera().area(m_view->viewSize());
    for (const Index frame : frames) {
        const Arrangement::Box &box = scene->arrangement.frames[frame];
        if (!area.contains(box.rect.topLeft()) &&
            scene->diagram->groups[box.member.index].kind != Diagram::Group::Kind::Run)
            text += "›  " + scene->frameTitles[frame] + "  ";
    }
    if (text.empty() && scene->diagram->path.isMain())
        text = "  " + m_architecture;
    if (m_view->trace() != Trace::None)
        text = m_view->trace() == Trace::Upstream ? "  Upstream (Esc stops)"
                                                  : "  Downstream (Esc stops)";
    m_whereabouts->setText(toQt(text));
}

void GraphPanel::addButtons(const QList<QAction *> &leading, const QList<QAction *> &trailing)
{
    int position = 0;
    for (QAction *action : leading + trailing) {
        auto *button = new QToolButton;
        button->setDefaultAction(action);
        button->setFocusPolicy(Qt::NoFocus);
        m_bar->insertWidget(leading.contains(action) ? position++ : -1, button);
    }
}

void GraphPanel::showBreadcrumbs()
{
    clearLayout(*m_breadcrumbs);
    const auto add = [&](const std::string &name, RecordId graph) {
        if (m_breadcrumbs->count() > 0)
            m_breadcrumbs->addWidget(plainLabel("›", "dim"));
        auto *crumb = new QPushButton(asMenuText(displayName(elided(name, 28))));
        crumb->setFlat(true);
        crumb->setFocusPolicy(Qt::TabFocus);
        m_breadcrumbs->addWidget(crumb);
        connect(crumb, &QPushButton::clicked, this, [this, graph] { m_view->openGraph(graph); });
    };
    const Ref<Scene> &scene = m_view->scene();
    const Model &model = scene ? *scene->diagram->model : *m_view->document().model();
    const GraphPath path = scene ? scene->diagram->path : GraphPath();
    add("Main graph", model.graph->id);
    GraphPath walked{path.function, {}};
    if (path.function)
        add(model.functions[*path.function]->proto().name(), graphAt(model, walked).id);
    for (const SubgraphStep &step : path.steps) {
        const Node &owner = nodeAt(model, {walked, step.node});
        walked.steps.push_back(step);
        add(owner.op() + " " + owner.attributes[step.attribute]->name(), graphAt(model, walked).id);
    }
}

} // namespace smith
