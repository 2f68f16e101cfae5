#include "ui/window/document_page.h"

#include "ui/canvas/graph_panel.h"
#include "ui/editing/edit_questions.h"
#include "ui/editing/keep_in_float32.h"
#include "ui/history/history_panel.h"
#include "ui/inspector/inspector.h"
#include "ui/jobs/job_bar.h"
#include "ui/overview/overview_panel.h"
#include "ui/pictures/figure_panel.h"
#include "ui/problems/problems_panel.h"
#include "ui/problems/target_chooser.h"
#include "ui/run/differences_panel.h"
#include "ui/run/layers_panel.h"
#include "ui/run/runner.h"
#include "ui/table/table_panel.h"
#include "ui/tensor/tensor_panel.h"
#include "ui/text/text_panel.h"
#include "ui/tree/tree_panel.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/lazy_panel.h"
#include "ui/widgets/plain_text.h"
#include "ui/window/canvas_settings.h"
#include "ui/window/sizes_bar.h"
#include "ui/window/view_memory.h"

#include <QApplication>
#include <QPushButton>
#include <QSettings>
#include <QSplitter>
#include <QTabWidget>
#include <QTimer>
#include <QToolButton>
#include <QVBoxLayout>

namespace smith {

namespace {

// The property by which `showPanel` knows a tab, whose title may also show a count.
constexpr const char *panelKey = "panelKey";

// Beside the tabs, and of one size whatever it holds, so that nothing moves when that changes.
QHBoxLayout *addCorner(QTabWidget &tabs, int width)
{
    // The tabs place a corner by its hint alone.
    struct Corner : QWidget
    {
        QSize sizeHint() const override { return minimumSize(); }
    };
    auto *corner = new Corner;
    corner->setFixedSize(width, tabs.fontMetrics().height() + 12);
    auto *layout = new QHBoxLayout(corner);
    layout->setContentsMargins(0, 0, 4, 0);
    layout->setSpacing(0);
    layout->addStretch();
    tabs.setCornerWidget(corner);
    tabs.setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    return layout;
}

} // namespace

DocumentPage::DocumentPage(OpenedModel opened, QSettings &settings)
    : m_settings(settings),
      m_document(std::move(opened), this),
      m_tree(new TreePanel(m_document)),
      m_graph(new GraphPanel(m_document, sceneOptions(settings),
                             recallView(settings, m_document).graph)),
      m_figureEditor(
          new FigureEditor(m_graph->view(), recallView(settings, m_document).figure, m_graph)),
      m_inspector(new Inspector(m_document)),
      m_views(new QTabWidget),
      m_panels(new QTabWidget),
      m_rows(new QSplitter(Qt::Vertical)),
      m_columns(new QSplitter)
{
    auto *banner = new Banner;
    m_reloader = new Reloader(m_document, m_fileJob, *banner,
                              {[this] {
                                   return !m_inspector->table().drafts().empty() ||
                                          (m_table != nullptr && m_table->view().hasDraft());
                               },
                               std::bind_front(&DocumentPage::settleDrafts, this)},
                              this);
    m_saver = new Saver(m_document, m_fileJob, *m_reloader, *banner, this);
    auto *jobBar = new JobBar(m_fileJob);
    answerEditQuestionsIn(this, m_document);
    auto *editBar = new JobBar(m_document.edits().job());
    editBar->setText("Editing");
    auto *problems = new ProblemsPanel(m_document);
    addPanel(problems, "Problems", 0.14);
    auto *history = new HistoryPanel(m_document);
    addPanel(history, "History", 0.14);
    m_runner = new Runner(m_document, this);
    m_differences = new DifferencesPanel(m_document);
    addPanel(m_differences, "Differences", 0.25);
    connect(m_reloader, &Reloader::comparisonRequested, this, [this](const Ref<Model> &before) {
        std::ignore = showPanel("Differences");
        m_differences->compareWith(Baseline{before, "the file before the reload", false});
    });
    addPanel(&m_runner->resultsPanel(), "Results", 0.34);
    addPanel(&m_runner->profilePanel(), "Profile", 0.42);
    m_layers = new LayersPanel(m_document);
    addPanel(m_layers, "Layers", 0.42);
    auto *layersBar = new JobBar(m_layers->job());
    layersBar->setText("Comparing layers");
    auto *runBar = new JobBar(m_runner->job());
    auto *diffBar = new JobBar(m_differences->job());
    diffBar->setText("Comparing");
    auto *testDataBar = new JobBar(m_runner->saveJob());
    testDataBar->setText("Saving test data");
    connect(m_runner, &Runner::started, runBar, &JobBar::setText);
    connect(m_runner, &Runner::panelRequested, this,
            [this](const QString &title) { std::ignore = showPanel(title); });
    auto *record = new QPushButton("Export as a Recipe…");
    record->setFlat(true);
    QHBoxLayout *panelCorner = addCorner(*m_panels, 180);
    panelCorner->addWidget(record);
    auto *target = new TargetChooser(m_document);
    panelCorner->addWidget(target, 100);
    auto *hide =
        makeToolButton("close", "Hide the Panel (Ctrl+J)", [this] { togglePart(Part::Panels); });
    hide->setFocusPolicy(Qt::NoFocus);
    panelCorner->addWidget(hide);
    const auto showCornerTools = [this, record, history, target, problems] {
        target->setVisible(m_panels->currentWidget() == problems);
        record->setVisible(m_panels->currentWidget() == history &&
                           m_document.history().position() > 0);
    };
    connect(m_panels, &QTabWidget::currentChanged, record, showCornerTools);
    connect(&m_document, &Document::modelChanged, record, showCornerTools);
    connect(record, &QPushButton::clicked, this, [this] { triggerCommand(*this, "exportRecipe"); });
    showCornerTools();

    m_graph->setAccessibleName("Graph");
    m_graph->setProperty(panelKey, "Graph");
    m_graph->setFocusProxy(&m_graph->canvas());
    m_views->addTab(m_graph, "Graph");
    addLazyView("Table", [this] { return m_table = new TablePanel(m_document); });
    addLazyView("Overview", [this] { return new OverviewPanel(m_document); });
    addLazyView("Text", [this] { return new TextPanel(m_document); });
    addLazyView("Tensor", [this] { return m_tensor = new TensorPanel(m_document); });
    connect(&m_document, &Document::tabRequested, this, [this](const QString &title) {
        std::ignore = showPanel(title);
        if (&currentView() == m_table)
            m_table->showSelectedNodes();
    });

    auto *sizedViews = new QWidget;
    auto *stack = new QVBoxLayout(sizedViews);
    stack->setContentsMargins({});
    stack->setSpacing(0);
    stack->addWidget(new SizesBar(m_document));
    stack->addWidget(m_views, 1);
    m_rows->addWidget(sizedViews);
    m_rows->addWidget(m_panels);
    m_rows->setStretchFactor(0, 1);

    m_rows->setChildrenCollapsible(false);
    m_views->setMinimumHeight(160);
    m_panels->setMinimumHeight(70);
    keepLayout(m_rows, "rows", {600, 110});
    m_panels->hide();
    connect(&m_document, &Document::assessed, this, &DocumentPage::showNewProblems);
    connect(&m_graph->view(), &GraphView::sceneChanged, &m_document, &Document::reassess,
            Qt::SingleShotConnection);
    m_columns->addWidget(m_tree);
    m_columns->addWidget(m_rows);
    m_columns->addWidget(m_inspector);
    m_columns->setStretchFactor(1, 1);
    m_columns->setChildrenCollapsible(false);
    m_tree->setMinimumWidth(160);
    m_rows->setMinimumWidth(300);
    m_inspector->setMinimumWidth(300);
    keepLayout(m_columns, "columns", {250, 600, 350});

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(banner);
    QHBoxLayout *viewCorner = addCorner(*m_views, 300);
    for (JobBar *bar : {jobBar, editBar, runBar, diffBar, layersBar, testDataBar})
        viewCorner->addWidget(bar, 100);
    layout->addWidget(m_columns, 1);

    connect(m_saver, &Saver::started, jobBar, &JobBar::setText);
    connect(m_reloader, &Reloader::started, jobBar, &JobBar::setText);
    connect(m_tree, &TreePanel::editRequested, this, [this] {
        // A weight has no parameters: its values are what there is to edit.
        if (m_document.selection().kind == Selection::Kind::Value &&
            !selectedTensors(m_document).empty())
            showTensor();
        else
            m_inspector->focusEditor();
    });
    connect(m_tree, &TreePanel::renameRequested, this, [this] {
        figurePanel() != nullptr ? m_figurePanel->focusLabel() : m_inspector->focusEditor("name");
    });
    connect(&m_graph->canvas(), &Canvas::editRequested, this, [this](const QString &name) {
        figurePanel() != nullptr ? m_figurePanel->focusLabel() : m_inspector->focusEditor(name);
    });
    connect(&m_graph->canvas(), &Canvas::hideRequested, m_figureEditor,
            &FigureEditor::hideSelection);
    // The options are those of all tabs, but only the figure in view is meant.
    connect(&m_graph->view(), &GraphView::optionsRequested, this,
            [this](const SceneOptions &before, const SceneOptions &after) {
                if (isVisible())
                    m_figureEditor->change(
                        [&](proto::Figure &figure) { storeOptions(before, after, figure); });
            });
    connect(m_figureEditor, &FigureEditor::changed, this, &DocumentPage::keepView);
    // Undo is the figure's while it is shown, so it has to go once the model is edited.
    connect(m_views, &QTabWidget::currentChanged, this, [this] { showFigure(false); });
    connect(&m_document, &Document::modelChanged, this, [this](const ModelChange &change) {
        if (change.cause != ModelChange::Cause::Reloaded)
            showFigure(false);
    });
    connect(&m_graph->canvas(), &Canvas::rewireRequested, this, [this](const Edit &edit) {
        std::ignore = m_document.submit({edit, Submission::Origin::Command});
    });
    applySettings();
    // Drafts go by ids, which a new reading of the file gives out anew.
    connect(&m_document, &Document::aboutToReset, this,
            [this] { m_inspector->table().discardDrafts(); });
}

// The views refer to the document, which as a member would go before them.
DocumentPage::~DocumentPage()
{
    keepView();
    delete m_runner;
    delete m_saver;
    delete m_reloader;
    delete m_columns;
}

void DocumentPage::keepLayout(QSplitter *splitter, const QString &key, const QList<int> &sizes)
{
    if (!splitter->restoreState(m_settings.value("layout/" + key).toByteArray()))
        splitter->setSizes(sizes);
    splitter->setHandleWidth(1);
    connect(splitter, &QSplitter::splitterMoved, this,
            [this, splitter, key] { m_settings.setValue("layout/" + key, splitter->saveState()); });
}

// Made when its tab is first shown, so that opening a model does not wait for it.
void DocumentPage::addLazyView(const QString &title, const std::function<QWidget *()> &make)
{
    auto *holder = new QWidget;
    holder->setAccessibleName(title);
    holder->setProperty(panelKey, title);
    (new QVBoxLayout(holder))->setContentsMargins({});
    m_views->addTab(holder, title);
    connect(m_views, &QTabWidget::currentChanged, holder, [this, holder, make] {
        if (m_views->currentWidget() != holder || holder->focusProxy() != nullptr)
            return;
        QWidget *view = make();
        holder->layout()->addWidget(view);
        holder->setFocusProxy(view);
        view->show();
    });
}

QWidget &DocumentPage::currentView() const
{
    QWidget *tab = m_views->currentWidget();
    return tab == m_graph ? *tab : *tab->focusProxy();
}

void DocumentPage::keepView()
{
    rememberView(m_settings, m_document,
                 {m_graph->view().memory(), m_figureEditor->hasChanges()
                                                ? std::optional(*m_figureEditor->figure())
                                                : std::nullopt});
}

FigurePanel *DocumentPage::figurePanel() const
{
    return m_graph->view().showsFigure() ? m_figurePanel : nullptr;
}

void DocumentPage::showFigure(bool isShown)
{
    if (isShown == m_graph->view().showsFigure())
        return;
    if (m_figurePanel == nullptr) {
        m_columns->addWidget(m_figurePanel = new FigurePanel(*m_figureEditor, m_settings));
        m_figurePanel->setFixedWidth(330);
    }
    if (isShown) {
        std::ignore = showPanel("Graph");
        m_figureEditor->show();
    } else {
        m_figureEditor->hide();
    }
    if (m_figurePanel->isAncestorOf(QApplication::focusWidget()))
        currentView().setFocus();
    m_inspector->setVisible(!isShown);
    m_figurePanel->setVisible(isShown);
}

TensorPanel &DocumentPage::showTensor()
{
    std::ignore = showPanel("Tensor");
    return *m_tensor;
}

void DocumentPage::measureLayers()
{
    std::ignore = showPanel("Layers");
    const Baseline chosen = m_differences->baseline();
    // What a conversion has cost is not to be mixed with earlier edits, or hidden by a save.
    m_layers->measure(
        chosen.isSnapshot && isLastStepAConversion(m_document)
            ? Baseline{m_document.history().beforeLastEdit(), "the model before the conversion"}
            : chosen);
}

void DocumentPage::chooseTarget()
{
    m_panelShares.front() = 0.3; // a target tends to have many problems
    std::ignore = showPanel("Problems");
    auto *chooser = findChild<QComboBox *>("target");
    chooser->setFocus();
    // Its list opens where it is, and the panel has yet to be laid out.
    QTimer::singleShot(0, chooser, &QComboBox::showPopup);
}

void DocumentPage::applySettings()
{
    m_graph->view().setOptions(sceneOptions(m_settings));
    m_graph->canvas().setWheelZooms(canvasSetting(m_settings, "wheelZooms"));
}

void DocumentPage::settleDrafts(const std::function<void()> &then)
{
    if (m_tensor != nullptr && !m_tensor->commit()) {
        if (!m_tensor->isVisible())
            showTensor();
        Q_EMIT m_document.announced("Correct the cell that you typed into, or press Escape there");
        return;
    }
    if (m_table != nullptr && !m_table->view().commit()) {
        std::ignore = showPanel("Table");
        Q_EMIT m_document.announced("Correct the cell that you typed into, or press Escape there");
        return;
    }
    PropertyTable &table = m_inspector->table();
    table.commit();
    if (table.drafts().empty())
        return then();
    const PropertyTable::Draft draft = table.drafts().front();
    const auto nodes = locateNodes(*m_document.model(), draft.subject.nodes);
    const auto show = [this, draft] {
        m_document.select(draft.subject);
        m_inspector->focusEditor(draft.name);
    };
    const auto discard = [this, then] {
        m_inspector->table().discardDrafts(1);
        m_inspector->refresh();
        settleDrafts(then);
    };
    ask(this, "A value that you typed is not applied",
        QString("%1%2: %3")
            .arg(nodes.empty() ? "" : toQt(nodeLabel(*m_document.model(), nodes.front())) + "\n",
                 draft.name, draft.text.left(200)),
        {{"&Show It", show}, {"&Discard It", discard}});
}

void DocumentPage::whenSettled(const std::function<void()> &action)
{
    settleDrafts([this, action] { m_document.edits().afterEdits(action); });
}

bool DocumentPage::isFileGone() const
{
    const Path &path = m_document.storage().path;
    return !path.empty() && !stampOf(path);
}

bool DocumentPage::canCloseUnasked() const
{
    return !m_document.history().isModified() && !m_document.edits().isBusy() &&
           !m_saver->isSaving() && m_inspector->table().drafts().empty() &&
           (m_tensor == nullptr || !m_tensor->hasDraft()) &&
           (m_table == nullptr || !m_table->view().hasDraft()) && !isFileGone();
}

void DocumentPage::confirmClose(const std::function<void()> &close,
                                const std::function<void()> &retry)
{
    if (m_saver->isSaving())
        return m_saver->afterSave(retry);
    settleDrafts([=, this] {
        if (canCloseUnasked())
            return close();
        const auto save = [this, retry] {
            m_document.edits().afterEdits([this, retry] { m_saver->save(retry); });
        };
        ask(this, "Save the changes to " + m_document.title() + "?",
            isFileGone() ? "Its file was moved or deleted, so this may be the last copy."
                         : "They are lost if you close it without saving.",
            {{"&Save", save}, {"&Don't Save", close}});
    });
}

void DocumentPage::addPanel(QWidget *panel, const QString &title, double share)
{
    panel->setProperty(panelKey, title);
    m_panels->addTab(panel, title);
    m_panelShares.push_back(share);
}

void DocumentPage::togglePart(Part part)
{
    QWidget *widget = std::array<QWidget *, 3>{
        m_tree, figurePanel() != nullptr ? static_cast<QWidget *>(m_figurePanel) : m_inspector,
        m_panels}[std::to_underlying(part)];
    if (widget->isAncestorOf(QApplication::focusWidget()))
        currentView().setFocus();
    if (part == Part::Panels)
        m_isPanelDismissed = !widget->isHidden();
    if (part == Part::Panels && widget->isHidden())
        makeRoomForPanel(m_panels->currentIndex());
    else
        widget->setVisible(widget->isHidden());
}

// Until there is a problem, the count in the status bar says it all.
void DocumentPage::showNewProblems()
{
    if (!m_document.isAssessed())
        return;
    const std::size_t count = m_document.assessment()->problems.size();
    if (count > std::exchange(m_problemCount, count) && m_panels->isHidden() &&
        !m_isPanelDismissed) {
        m_panels->setCurrentIndex(0);
        makeRoomForPanel(0);
    }
}

// A height that the user chose only ever grows.
void DocumentPage::makeRoomForPanel(int index)
{
    m_panels->show();

    const int wanted =
        std::max(110, static_cast<int>(m_panelShares[static_cast<std::size_t>(index)] *
                                       std::min(m_rows->height(), 760)));
    if (const int now = m_rows->sizes().back(); now < wanted || now == m_panelHeight) {
        m_rows->setSizes({m_rows->height() - wanted, wanted});
        m_panelHeight = m_rows->sizes().back();
    }
}

Result<> DocumentPage::showPanel(const QString &title)
{
    QStringList titles;
    for (QTabWidget *tabs : {m_views, m_panels}) {
        for (int index = 0; index < tabs->count(); ++index) {
            titles.append(tabs->widget(index)->property(panelKey).toString());
            if (titles.back().compare(title, Qt::CaseInsensitive) != 0)
                continue;
            if (tabs == m_panels)
                makeRoomForPanel(index);
            tabs->setCurrentIndex(index);
            tabs->widget(index)->setFocus();
            return {};
        }
    }
    return fail(ErrorCode::Usage, "there is no tab {}; choose one of {}", title.toStdString(),
                titles.join(", ").toStdString());
}

} // namespace smith
