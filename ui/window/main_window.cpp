#include "ui/window/main_window.h"

#include "core/base/text.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/summary.h"
#include "ui/canvas/graph_panel.h"
#include "ui/document/sample_model.h"
#include "ui/editing/join_dialog.h"
#include "ui/problems/problems_panel.h"
#include "ui/run/runner.h"
#include "ui/search/search_box.h"
#include "ui/text/text_panel.h"
#include "ui/theme/icons.h"
#include "ui/tree/tree_panel.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/plain_text.h"
#include "ui/window/actions.h"
#include "ui/window/document_page.h"
#include "ui/window/loading_page.h"
#include "ui/window/menus.h"
#include "ui/window/recent_files.h"
#include "ui/window/recovery.h"
#include "ui/window/welcome_page.h"

#include <QCloseEvent>
#include <QHBoxLayout>
#include <QMenuBar>
#include <QMimeData>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>
#include <QToolButton>

namespace smith {
namespace {

QStringList droppedFiles(const QMimeData &data)
{
    QStringList paths;
    for (const QUrl &url : data.urls()) {
        if (url.isLocalFile())
            paths.append(url.toLocalFile());
    }
    return paths;
}

Path pathOfTab(QWidget *tab)
{
    if (auto *page = qobject_cast<DocumentPage *>(tab))
        return page->document().storage().path;
    return static_cast<LoadingPage *>(tab)->path();
}

// Not the same file: two links to one model may have different data beside them.
bool isSameEntry(const Path &a, const Path &b)
{
    std::error_code error;
    return a.filename() == b.filename() &&
           equivalent(absolute(a, error).parent_path(), absolute(b, error).parent_path(), error);
}

QString statusSummary(const Model &model)
{
    const auto opset = opsetVersion(model, {}, "");
    return toQt(formatted("{}  ·  {}IR {}", counted(countNodes(model), "node"),
                          opset ? formatted("opset {}  ·  ", *opset) : "",
                          model.proto().ir_version()));
}

} // namespace

MainWindow::MainWindow(QSettings &settings)
    : m_settings(settings),
      m_stack(new QStackedWidget),
      m_welcome(new WelcomePage),
      m_tabs(new QTabWidget),
      m_message(new ElidedLabel({}, "dim")),
      m_problemCount(new QToolButton),
      m_summary(plainLabel({}, "dim")),
      m_search(new SearchBox(
          *this,
          [this] { return currentPage() != nullptr ? &currentPage()->document() : nullptr; })),
      m_actions(new Actions(*this)),
      m_menus(new Menus(*this, *m_actions))
{
    m_tabs->setObjectName("documents");
    m_tabs->setTabsClosable(true);
    m_tabs->setMovable(true);
    m_tabs->setElideMode(Qt::ElideNone);
    m_tabs->tabBar()->setFocusPolicy(Qt::NoFocus);
    m_tabs->setCornerWidget(makeToolButtons());
    auto *corner = new QWidget;
    (new QHBoxLayout(corner))->addWidget(m_search);
    corner->layout()->setContentsMargins(0, 4, 8, 0);
    menuBar()->setCornerWidget(corner);
    m_stack->addWidget(m_welcome);
    m_stack->addWidget(m_tabs);
    setCentralWidget(m_stack);
    m_message->setObjectName("message");
    m_message->setContentsMargins(10, 2, 0, 2);
    m_summary->setContentsMargins(10, 2, 10, 2);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(m_message, 1);
    m_problemCount->setObjectName("problemCount");
    m_problemCount->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_problemCount->setFocusPolicy(Qt::NoFocus);
    m_problemCount->setToolTip("Show the problems");
    connect(m_problemCount, &QToolButton::clicked, findChild<QAction *>("showProblems"),
            &QAction::trigger);
    statusBar()->addPermanentWidget(m_problemCount);
    statusBar()->addPermanentWidget(m_summary);
    setAcceptDrops(true);
    if (!restoreGeometry(m_settings.value("layout/window").toByteArray())) {
        constexpr QSize frame(12, 48); // which the window manager has yet to add
        resize(QSize(1360, 860).boundedTo(screen()->availableSize() - frame));
    }

    connect(m_search, &SearchBox::finished, this, [this] {
        if (DocumentPage *page = currentPage())
            page->currentView().setFocus();
        else
            m_welcome->setFocus();
    });
    connect(m_welcome, &WelcomePage::browseRequested, this, &MainWindow::browse);
    connect(m_welcome, &WelcomePage::sampleRequested, this, &MainWindow::openSample);
    connect(m_welcome, &WelcomePage::fileRequested, this,
            [this](const QString &path) { open(toPath(path)); });
    connect(m_tabs, &QTabWidget::tabCloseRequested, this,
            [this](int index) { closeTab(m_tabs->widget(index)); });
    connect(m_tabs, &QTabWidget::currentChanged, this, [this] {
        m_message->clear();
        updateState();
    });
    updateState();
}

MainWindow::~MainWindow()
{
    m_tabs->disconnect(this);
    delete m_tabs;
}

QWidget *MainWindow::makeToolButtons()
{
    auto *bar = new QWidget;
    auto *layout = new QHBoxLayout(bar);
    layout->setContentsMargins(0, 0, 8, 2);
    layout->setSpacing(2);
    for (const char *id : {"run", "verify", "undo", "redo", "open", "save"}) {
        auto *button = new QToolButton;
        button->setDefaultAction(findChild<QAction *>(id));
        button->setFocusPolicy(Qt::NoFocus);
        layout->addWidget(button);
    }
    return bar;
}

DocumentPage *MainWindow::currentPage() const
{
    return qobject_cast<DocumentPage *>(m_tabs->currentWidget());
}

void MainWindow::open(const Path &path)
{
    open(std::make_shared<ModelReading>(path));
}

void MainWindow::open(const std::shared_ptr<ModelReading> &reading)
{
    const Path &path = reading->path;
    for (int index = 0; index < m_tabs->count(); ++index) {
        if (isSameEntry(pathOfTab(m_tabs->widget(index)), path)) {
            m_tabs->setCurrentIndex(index);
            return;
        }
    }
    auto *page = new LoadingPage(reading, std::bind_front(&MainWindow::finishLoading, this));
    m_tabs->setCurrentIndex(m_tabs->addTab(page, asMenuText(pathText(path.filename()))));
}

void MainWindow::finishLoading(LoadingPage &page, Result<OpenedModel> opened)
{
    QWidget *current = m_tabs->currentWidget();
    if (m_tabs->indexOf(&page) < 0)
        return;
    if (!opened) {
        removeTab(&page);
        if (opened.error().code != ErrorCode::Cancelled)
            tell(this, "This file cannot be opened", asSentence(opened.error().message));
        return;
    }
    addRecentFile(m_settings, pathText(page.path()));
    addDocument(*std::move(opened), m_tabs->indexOf(&page));
    if (current != &page)
        m_tabs->setCurrentWidget(current);
    removeTab(&page);
}

void MainWindow::enableRecovery(const Path &folder)
{
    m_recoveryFolder = folder;
    // Each gets a tab of its own, also where two are of one file.
    offerRecovery(
        this, findAbandonedJournals(folder), [this](const Ref<AbandonedJournal> &journal) {
            auto *job = new Job(this);
            job->start([journal](const Progress &progress) { return restore(*journal, progress); },
                       [this, job, journal](Result<Restored> restored) {
                           job->deleteLater();
                           if (!restored)
                               return tell(this, "The edits could not be restored",
                                           asSentence(restored.error().message) +
                                               " They are kept as a recipe in\n" +
                                               pathText(journal->setAside()));
                           DocumentPage &page = addDocument(
                               {restored->history.steps().front().model, restored->storage}, -1,
                               journal->takeFolder());
                           page.document().reset(std::move(restored->history),
                                                 std::move(restored->storage));
                       });
        });
}

void MainWindow::browse()
{
    const QString last = recentFiles(m_settings).value(0);
    askForFiles(this, "Open", toPath(last).parent_path(), modelFileFilter(),
                [this](const Path &path) { open(path); });
}

void MainWindow::beginSearch()
{
    // In the text, the first Ctrl+F looks there.
    auto *text = currentPage() != nullptr ? dynamic_cast<TextPanel *>(&currentPage()->currentView())
                                          : nullptr;
    if (text == nullptr || !text->beginSearch())
        m_search->begin();
}

void MainWindow::listCommands()
{
    m_search->clear();
    m_search->begin();
}

void MainWindow::openSample()
{
    if (auto opened = openSampleModel())
        addDocument(*std::move(opened));
    else
        tell(this, "The sample cannot be opened", asSentence(opened.error().message));
}

DocumentPage &MainWindow::addDocument(OpenedModel opened, int index,
                                      std::shared_ptr<DocumentFolder> folder)
{
    auto *page = new DocumentPage(std::move(opened), m_settings);
    connect(&page->document(), &Document::modelChanged, this, &MainWindow::updateState);
    connect(&page->document(), &Document::saved, this, &MainWindow::updateState);
    connect(&page->document(), &Document::assessed, this, &MainWindow::showProblemCount);
    connect(&page->document(), &Document::selectionChanged, m_actions, &Actions::update);
    connect(&page->document(), &Document::resultsChanged, m_actions, &Actions::update);
    connect(&page->document(), &Document::announced, m_message, &QLabel::setText);
    for (const Job *job : {&page->fileJob(), &page->document().edits().job()})
        connect(job, &Job::runningChanged, m_actions, &Actions::update);
    connect(&page->saver(), &Saver::saved, this,
            [this](const Path &path) { addRecentFile(m_settings, pathText(path)); });
    connect(&page->graph().view(), &GraphView::changed, m_actions, &Actions::update);
    connect(&page->graph().canvas(), &Canvas::menuRequested, m_menus, &Menus::showSelectionMenu);
    page->graph().addActions(m_actions->find({"zoomIn", "zoomOut"}));
    page->graph().addButtons(
        m_actions->find({"back", "forward"}),
        m_actions->find({"foldAll", "unfoldAll", "zoomOut", "zoomIn", "fit", "figure"}));
    connect(&page->tree(), &TreePanel::menuRequested, m_menus, &Menus::showSelectionMenu);
    page->graph().addActions(m_menus->nodeActions());
    page->tree().addActions(m_menus->nodeActions());
    if (!m_recoveryFolder.empty()) {
        page->document().setFolder(folder ? std::move(folder)
                                          : std::make_shared<DocumentFolder>(m_recoveryFolder));
        new JournalKeeper(page->document(), page);
    }
    m_tabs->setCurrentIndex(m_tabs->insertTab(index, page, {}));
    updateState();
    page->graph().canvas().setFocus();
    return *page;
}

void MainWindow::updateState()
{
    for (int index = 0; index < m_tabs->count(); ++index) {
        if (auto *page = qobject_cast<DocumentPage *>(m_tabs->widget(index))) {
            const Document &document = page->document();
            QString title = document.title();
            for (int other = 0; other < m_tabs->count(); ++other) {
                const QString telling = pathText(
                    tellingPath(document.storage().path, pathOfTab(m_tabs->widget(other))));
                title = telling.size() > title.size() ? telling : title;
            }
            m_tabs->setTabText(index,
                               asMenuText(title) + (document.history().isModified() ? " •" : ""));
            m_tabs->setTabToolTip(index, asToolTip(pathText(document.storage().path)));
        }
    }
    DocumentPage *page = currentPage();
    setWindowTitle(page != nullptr ? page->document().title() + "[*] — Onnxsmith" : "Onnxsmith");
    setWindowModified(page != nullptr && page->document().history().isModified());
    m_summary->setText(page != nullptr ? statusSummary(*page->document().model()) : QString());
    showProblemCount();
    m_stack->setCurrentIndex(m_tabs->count() == 0 ? 0 : 1);
    statusBar()->setVisible(m_tabs->count() > 0);
    if (m_tabs->count() == 0) {
        m_welcome->showRecentFiles(recentFiles(m_settings));
        m_welcome->setFocus();
    }
    m_actions->update();
}

void MainWindow::showProblemCount()
{
    DocumentPage *page = currentPage();
    m_problemCount->setVisible(page != nullptr);
    if (page == nullptr || !page->document().isAssessed()) {
        m_problemCount->setText("Checking…");
        m_problemCount->setIcon(icon("search"));
        return;
    }
    const Problems &problems = page->document().assessment()->problems;
    m_problemCount->setText(problemCounts(problems));
    m_problemCount->setIcon(problems.empty()
                                ? icon("check")
                                : severityIcon(problems.front().severity == Severity::Error));
}

void MainWindow::stepTab(int direction)
{
    if (m_tabs->count() > 0)
        m_tabs->setCurrentIndex((m_tabs->currentIndex() + direction + m_tabs->count()) %
                                m_tabs->count());
}

void MainWindow::closeCurrentTab()
{
    if (m_tabs->count() > 0)
        closeTab(m_tabs->currentWidget());
}

void MainWindow::closeTab(QWidget *page)
{
    if (auto *document = qobject_cast<DocumentPage *>(page))
        document->confirmClose([this, page] { removeTab(page); }, [this, page] { closeTab(page); });
    else
        removeTab(page);
}

void MainWindow::removeTab(QWidget *page)
{
    m_tabs->removeTab(m_tabs->indexOf(page));
    page->deleteLater();
}

void MainWindow::closeEvent(QCloseEvent *event)
{
    // No tab closes until all have agreed, so that Cancel leaves everything as it was.
    const std::vector<Ref<Model>> givenUp = std::exchange(m_givenUp, {});
    // Queued, since Qt ignores a close that comes during this event.
    const auto closeAgain = [this](const std::vector<Ref<Model>> &models) {
        m_givenUp = models;
        QMetaObject::invokeMethod(this, &QWidget::close, Qt::QueuedConnection);
    };
    for (int index = 0; index < m_tabs->count(); ++index) {
        auto *page = qobject_cast<DocumentPage *>(m_tabs->widget(index));
        if (page == nullptr || page->canCloseUnasked() ||
            std::ranges::contains(givenUp, page->document().model()))
            continue;
        m_tabs->setCurrentWidget(page);
        const auto giveUp = [closeAgain, givenUp, page] {
            std::vector<Ref<Model>> models = givenUp;
            models.push_back(page->document().model());
            closeAgain(models);
        };
        page->confirmClose(giveUp, std::bind_front(closeAgain, givenUp));
        return event->ignore();
    }
    while (m_tabs->count() > 0)
        removeTab(m_tabs->currentWidget());
    m_settings.setValue("layout/window", saveGeometry());
}

void MainWindow::dragEnterEvent(QDragEnterEvent *event)
{
    if (!droppedFiles(*event->mimeData()).isEmpty()) {
        event->setDropAction(Qt::CopyAction); // a move would let the source delete the file
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent *event)
{
    event->setDropAction(Qt::CopyAction);
    event->accept();
    const QStringList paths = droppedFiles(*event->mimeData());
    DocumentPage *page = currentPage();
    if (page == nullptr || paths.size() != 1) {
        for (const QString &path : paths)
            open(toPath(path));
        return;
    }
    const Path path = toPath(paths.front());
    const Canvas &canvas = page->graph().canvas();
    const QPointF point = canvas.mapFrom(this, event->position());
    const bool isOnCanvas = canvas.isVisible() && canvas.rect().contains(point.toPoint());
    if (isPictureFile(path) || lowered(pathToText(path.extension())) == ".npy" ||
        QFileInfo(paths.front()).isDir())
        page->whenSettled([page, path, input = isOnCanvas ? canvas.selectionAt(point).value : ""] {
            page->runner().runOn(path, input);
        });
    else if (isOnCanvas)
        page->whenSettled([this, page, path] {
            joinFile(path, page->document(), this, [this, path] { open(path); });
        });
    else
        open(path);
}

} // namespace smith
