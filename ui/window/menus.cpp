#include "ui/window/menus.h"

#include "ui/canvas/graph_panel.h"
#include "ui/editing/clipboard.h"
#include "ui/editing/keep_in_float32.h"
#include "ui/editing/menu_items.h"
#include "ui/editing/recipe_files.h"
#include "ui/inspector/inspector.h"
#include "ui/pictures/figure_panel.h"
#include "ui/run/differences_panel.h"
#include "ui/run/runner.h"
#include "ui/tensor/tensor_panel.h"
#include "ui/text/node_editor.h"
#include "ui/tree/tree_panel.h"
#include "ui/widgets/context_menu.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/plain_text.h"
#include "ui/window/canvas_settings.h"
#include "ui/window/diagnostics.h"
#include "ui/window/document_page.h"
#include "ui/window/main_window.h"
#include "ui/window/manual_window.h"
#include "ui/window/recent_files.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QSettings>

namespace smith {
namespace {

bool isIdle(DocumentPage &page)
{
    return !page.fileJob().isRunning();
}

bool hasScene(DocumentPage &page)
{
    return page.graph().view().scene() != nullptr;
}

bool hasSelection(DocumentPage &page)
{
    return !page.document().selection().nodes.empty() || !page.document().selection().value.empty();
}

// A figure has keys of its own, and none of them may reach the model.
bool showsGraph(DocumentPage &page)
{
    return page.figurePanel() == nullptr;
}

void saveWhatIsShown(DocumentPage &page)
{
    const bool isModified = page.document().history().isModified();
    if (FigurePanel *figure = page.figurePanel();
        figure != nullptr && (figure->hasName() || !isModified))
        figure->save();
    if (showsGraph(page) || isModified)
        page.saver().save();
}

void copySelectedNames(DocumentPage &page)
{
    const Model &model = *page.document().model();
    const Selection &selection = page.document().selection();
    QStringList names;
    for (const NodePath &path : locateNodes(model, selection.nodes))
        names.append(toQt(nodeLabel(model, path)));
    QApplication::clipboard()->setText(names.isEmpty() ? toQt(selection.value) : names.join('\n'));
}

} // namespace

Menus::Menus(MainWindow &window, Actions &actions)
    : QObject(&window), m_window(window), m_actions(actions)
{
    addFileMenu(*window.menuBar()->addMenu("&File"));
    QMenu &editMenu = *window.menuBar()->addMenu("&Edit");
    addEditMenu(editMenu);
    addViewMenu(*window.menuBar()->addMenu("&View"));
    addGraphMenu(*window.menuBar()->addMenu("&Graph"));
    addModelMenu(*window.menuBar()->addMenu("&Model"));
    addRunMenu(*window.menuBar()->addMenu("&Run"));
    // Deleting is an edit of the model, but users look for it beside Cut and Copy.

    editMenu.insertActions(
        editMenu.actions().value(editMenu.actions().indexOf(m_actions.find({"duplicate"}).front()) +
                                 1),
        m_actions.find({"deleteNodes", "bypassNodes"}));
    for (QAction *action : nodeActions())
        action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    QMenu &help = *window.menuBar()->addMenu("&Help");
    m_actions.add(help,
                  {"manual", "&Manual", {Qt::SHIFT | Qt::Key_F1}, {}, "help documentation guide"},
                  [this] { showManual(&m_window); });
    m_actions.add(help, {"commands", "&Commands and Their Keys", {Qt::Key_F1}},
                  [this] { m_window.listCommands(); });
    m_actions.add(help, {"diagnostics", "Copy &Diagnostics"}, [this] {
        QApplication::clipboard()->setText(diagnosticsText());
        tell(&m_window, "The diagnostics are on the clipboard",
             "Paste them into your bug report. They list versions and what the program did last, "
             "with no names, values or paths.");
    });
    m_actions.add(help, {"about", "&About Onnxsmith"}, [this] {
        tell(
            &m_window, "Onnxsmith " + QApplication::applicationVersion(),
            "A viewer and editor for ONNX models. A save changes only what you edited, and nothing "
            "leaves this machine.");
    });
}

QList<QAction *> Menus::nodeActions() const
{
    return m_actions.find({"deleteNodes", "bypassNodes", "cut", "copy", "paste", "duplicate"});
}

// What is asked for most comes first, and all else that applies is under More.
void Menus::showSelectionMenu(QPoint globalPoint)
{
    constexpr qsizetype mostEntries = 8;
    if (const FigurePanel *figure = m_window.currentPage()->figurePanel()) {
        QMenu &menu = newContextMenu(&m_window);
        menu.addActions(figure->selectionActions() + m_actions.find({"toggleGroup", "fit"}));
        return menu.popup(globalPoint);
    }
    const Selection &selection = m_window.currentPage()->document().selection();
    QStringList likely{"paste", "unfoldAll", "foldAll", "fit", "figure"};
    if (selection.nodes.size() == 1)
        likely = {"editSelection", "rename", "insertNode", "replaceOperator",
                  "deleteNodes",   "copy",   "endHere",    "probe"};
    else if (!selection.nodes.empty())
        likely = {"toggleGroup", "showTable", "replacePattern", "keepSelection",
                  "deleteNodes", "copy",      "probe",          "figure"};
    else if (!selection.value.empty())
        likely = {"rename", "insertNode", "probe",   "freeze",  "addOutput",
                  "unlist", "startHere",  "endHere", "copyName"};

    QStringList others{"editSelection", "editText", "copyName",  "cut",
                       "copy",          "paste",    "duplicate", "keepInFloat32",
                       "toggleGroup",   "upstream", "downstream"};
    for (const MenuItem &item : menuSections() | std::views::join) {
        if (item.declared->needs() != proto::MenuItem::NOTHING)
            others.append(toQt(item.declared->id()));
    }
    QList<QAction *> actions = m_actions.find(likely);
    actions.removeIf(std::not_fn(&QAction::isEnabled));
    QMenu &menu = newContextMenu(&m_window);
    menu.addActions(actions.first(std::min(actions.size(), mostEntries)));
    actions += m_actions.find(others);
    actions.removeIf(
        [&](QAction *action) { return !action->isEnabled() || menu.actions().contains(action); });
    if (!actions.isEmpty()) {
        menu.addSeparator();
        menu.addMenu("&More")->addActions(actions);
    }
    menu.popup(globalPoint);
}

void Menus::addAfterEdits(QMenu &menu, const Spec &spec,
                          const std::function<void(DocumentPage &)> &run, PageTest isAvailable)
{
    const auto runSettled = [run](DocumentPage &page) {
        page.whenSettled([run, &page] { run(page); });
    };
    m_actions.addForPage(menu, spec, runSettled, std::move(isAvailable));
}

void Menus::addFileMenu(QMenu &menu)
{
    m_actions.add(menu, {"open", "&Open…", {Qt::CTRL | Qt::Key_O}, "module"},
                  [this] { m_window.browse(); });
    QMenu *recent = menu.addMenu("Open &Recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(*recent); });
    m_actions.add(menu, {"openSample", "Open the Sa&mple"}, [this] { m_window.openSample(); });
    menu.addSeparator();
    addAfterEdits(menu, {"save", "&Save", {Qt::CTRL | Qt::Key_S}, "save"}, saveWhatIsShown, isIdle);
    for (const auto &[spec, weights] :
         {std::pair{Spec{"saveAs", "Save &As…", {Qt::CTRL | Qt::SHIFT | Qt::Key_S}},
                    WeightPlace::Unchanged},
          {Spec{"saveExternal", "Save with Weights in a &Data File…", {}, {}, "external"},
           WeightPlace::External},
          {Spec{"saveEmbedded", "Save with Weights &Inside…"}, WeightPlace::Embedded}}) {
        addAfterEdits(
            menu, spec, [weights](DocumentPage &page) { page.saver().saveAs(weights); }, isIdle);
    }
    m_actions.addForPage(
        menu, {"reload", "Re&load", {Qt::Key_F5}},
        [](DocumentPage &page) {
            page.document().edits().afterEdits([&page] { page.reloader().reload(); });
        },
        [](DocumentPage &page) { return isIdle(page) && !page.document().storage().path.empty(); });
    menu.addSeparator();
    addComparisonItems(menu);
    menu.addSeparator();

    m_actions.addForPage(
        menu,
        {"figure",
         "Make a Pictur&e or Figure",
         {Qt::CTRL | Qt::SHIFT | Qt::Key_E},
         "picture",
         "export copy screenshot image svg png pdf html web page diagram"},
        [](DocumentPage &page) {
            page.settleDrafts([&page] { page.showFigure(page.figurePanel() == nullptr); });
        },
        hasScene);
    m_actions.addForPage(
        menu, {"importTensor", "Im&port Values into the Tensor…"},
        [](DocumentPage &page) { page.showTensor().importValues(); }, hasSelection);
    m_actions.addForPage(
        menu, {"exportTensor", "Export the &Tensor…"},
        [](DocumentPage &page) { page.showTensor().exportValues(); },
        [](DocumentPage &page) {
            return hasSelection(page) || !page.document().results().values.empty();
        });
    menu.addSeparator();
    m_actions.add(menu, {"close", "&Close", {Qt::CTRL | Qt::Key_W}},
                  [this] { m_window.closeCurrentTab(); });
    m_actions.add(menu, {"quit", "&Quit", {Qt::CTRL | Qt::Key_Q}}, [this] { m_window.close(); });
}

void Menus::addComparisonItems(QMenu &menu)
{
    for (const auto &[spec, choose] :
         {std::pair{Spec{"differences", "Compare with the Saved &File", {}, {}, "diff changes"},
                    &DifferencesPanel::compareWithFile},
          {Spec{"compare", "Compare with A&nother Model…", {}, {}, "diff changes"},
           &DifferencesPanel::chooseOtherModel}}) {
        addAfterEdits(menu, spec, [choose](DocumentPage &page) {
            std::ignore = page.showPanel("Differences");
            (page.differences().*choose)();
        });
    }

    for (const auto &[spec, direction] :
         {std::pair{Spec{"nextDifference", "Ne&xt Difference", {Qt::Key_F12}, {}, "change"}, 1},
          {Spec{"previousDifference",
                "Pre&vious Difference",
                {Qt::SHIFT | Qt::Key_F12},
                {},
                "change"},
           -1}}) {
        m_actions.addForPage(menu, spec, [direction](DocumentPage &page) {
            if (page.differences().isVisible())
                page.differences().step(direction);
            else
                std::ignore = page.showPanel("Differences");
        });
    }
}

void Menus::fillRecentMenu(QMenu &menu)
{
    menu.clear();
    const QStringList paths = recentFiles(m_window.settings());
    for (const QString &path : paths)
        menu.addAction(asMenuText(path), this, [this, path] { m_window.open(toPath(path)); });
    menu.addSeparator();
    menu.addAction("&Clear the List", this,
                   [this] {
                       clearRecentFiles(m_window.settings());
                       m_window.updateState();
                   })
        ->setEnabled(!paths.isEmpty());
}

void Menus::addEditMenu(QMenu &menu)
{
    const auto position = [](DocumentPage &page) { return page.document().history().position(); };
    const auto step = [=](DocumentPage &page, bool isBack) {
        if (page.figurePanel() != nullptr)
            return page.figureEditor().step(isBack ? -1 : 1);
        EditQueue &edits = page.document().edits();
        // An edit that is under way is the one to undo. If it comes to nothing, so does the undo.
        edits.afterEdits([=, &page, earlier = edits.isBusy() ? page.document().model() : nullptr] {
            if (!isBack || page.document().model() != earlier)
                page.document().moveTo(isBack ? position(page) - 1 : position(page) + 1);
        });
    };
    m_actions.addForPage(
        menu, {"undo", "&Undo", {Qt::CTRL | Qt::Key_Z}, "undo"},
        [=](DocumentPage &page) { step(page, true); },
        [=](DocumentPage &page) {
            return page.figurePanel() != nullptr
                       ? page.figureEditor().canStep(-1)
                       : position(page) > 0 || page.document().edits().isBusy();
        });
    m_actions.addForPage(
        menu, {"redo", "&Redo", {Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y}, "redo"},
        [=](DocumentPage &page) { step(page, false); },
        [=](DocumentPage &page) {
            return page.figurePanel() != nullptr
                       ? page.figureEditor().canStep(1)
                       : position(page) + 1 < page.document().history().steps().size();
        });
    menu.addSeparator();
    addClipboardItems(menu);
    menu.addSeparator();
    m_actions.add(menu, {"find", "&Search", {Qt::CTRL | Qt::Key_F}},
                  [this] { m_window.beginSearch(); });
    m_actions.addForPage(menu, {"filter", "&Filter the Tree", {Qt::CTRL | Qt::SHIFT | Qt::Key_F}},
                         [](DocumentPage &page) { page.tree().focusFilter(); });
    m_actions.addForPage(
        menu, {"editSelection", "&Edit Parameters"},
        [](DocumentPage &page) { page.inspector().focusEditor(); },
        [](DocumentPage &page) { return !page.document().selection().nodes.empty(); });
    m_actions.addForPage(
        menu, {"editText", "Edit the Node as &Text…", {Qt::CTRL | Qt::Key_T}},
        [this](DocumentPage &page) {
            page.whenSettled([this, &page] { editNodeAsText(page.document(), &m_window); });
        },
        [](DocumentPage &page) { return page.document().selection().nodes.size() == 1; });
    m_actions.addForPage(menu, {"copyName", "Copy &Name", {Qt::CTRL | Qt::SHIFT | Qt::Key_C}},
                         copySelectedNames, hasSelection);
    m_actions.addForPage(
        menu, {"add", "&Add Attribute or Metadata…", {Qt::CTRL | Qt::SHIFT | Qt::Key_A}},
        [](DocumentPage &page) { page.inspector().add(); },
        [](DocumentPage &page) { return page.inspector().canAdd(); });
}

void Menus::addClipboardItems(QMenu &menu)
{
    const auto addCopy = [&](const Spec &spec, AfterCopy then) {
        addAfterEdits(
            menu, spec, [then](DocumentPage &page) { copySelection(page.document(), then, &page); },
            [](DocumentPage &page) {
                return showsGraph(page) && !page.document().selection().nodes.empty();
            });
    };
    addCopy({"cut", "Cut", {Qt::CTRL | Qt::Key_X}}, AfterCopy::Remove);
    addCopy({"copy", "&Copy", {Qt::CTRL | Qt::Key_C}}, AfterCopy::Nothing);
    addAfterEdits(
        menu, {"paste", "&Paste", {Qt::CTRL | Qt::Key_V}},
        [](DocumentPage &page) {
            const Diagram &shown = *page.graph().view().scene()->diagram;
            pasteInto(page.document(),
                      locateGraph(*page.document().model(), graphAt(*shown.model, shown.path).id)
                          .value_or(GraphPath()),
                      &page);
        },
        [](DocumentPage &page) { return showsGraph(page) && hasScene(page); });
    addCopy({"duplicate", "Dup&licate", {Qt::CTRL | Qt::SHIFT | Qt::Key_V}}, AfterCopy::Duplicate);
}

void Menus::addViewMenu(QMenu &menu)
{
    QMenu &places = *menu.addMenu("&Go To");
    m_actions.addForPage(places, {"showTree", "Graph &Tree", {Qt::CTRL | Qt::Key_1}},
                         [](DocumentPage &page) { page.tree().focusTree(); });
    const auto addTab = [&](const QString &title, const QString &text, QKeyCombination keys) {
        m_actions.addForPage(places, {"show" + title, text, {keys}}, [title](DocumentPage &page) {
            page.window()->setAttribute(Qt::WA_KeyboardFocusChange);
            std::ignore = page.showPanel(title);
        });
    };
    addTab("Graph", "&Graph", Qt::CTRL | Qt::Key_2);
    m_actions.addForPage(places,
                         {"showTable",
                          "Ta&ble",
                          {Qt::CTRL | Qt::SHIFT | Qt::Key_T},
                          {},
                          "spreadsheet csv markdown attributes"},
                         [](DocumentPage &page) { Q_EMIT page.document().tabRequested("Table"); });
    m_actions.addForPage(places, {"showInspector", "&Inspector", {Qt::CTRL | Qt::Key_3}},
                         [](DocumentPage &page) { page.inspector().focusEditor(); });
    addTab("Overview", "&Overview", Qt::CTRL | Qt::Key_4);
    addTab("Text", "Te&xt", Qt::CTRL | Qt::Key_5);
    addTab("Tensor", "Ten&sor", Qt::CTRL | Qt::Key_6);
    addTab("Problems", "&Problems", Qt::CTRL | Qt::SHIFT | Qt::Key_M);
    addTab("History", "&History", Qt::CTRL | Qt::Key_H);
    addTab("Differences", "&Differences", Qt::CTRL | Qt::Key_7);
    addTab("Results", "&Results", Qt::CTRL | Qt::Key_8);
    addTab("Profile", "Pro&file", Qt::CTRL | Qt::Key_9);
    m_actions.addForPage(menu, {"showModel", "&Model Properties", {Qt::CTRL | Qt::Key_Return}},
                         [](DocumentPage &page) {
                             page.inspector().table().commit();
                             page.document().select({});
                         });
    menu.addSeparator();
    using Part = DocumentPage::Part;
    for (const auto &[spec, part] :
         {std::pair{Spec{"toggleTree", "Hide or Show the Tree", {Qt::ALT | Qt::Key_1}}, Part::Tree},
          {Spec{"toggleInspector", "Hide or Show the Inspector", {Qt::ALT | Qt::Key_3}},
           Part::Inspector},
          {Spec{"togglePanels",
                "Hide or Show the &Bottom Panel",
                {Qt::CTRL | Qt::Key_J, Qt::ALT | Qt::Key_2}},
           Part::Panels}})
        m_actions.addForPage(menu, spec, [part](DocumentPage &page) { page.togglePart(part); });
    menu.addSeparator();
    m_actions.add(menu,
                  {"nextTab", "&Next Tab", {Qt::CTRL | Qt::Key_PageDown, Qt::CTRL | Qt::Key_Tab}},
                  [this] { m_window.stepTab(1); });
    m_actions.add(menu,
                  {"previousTab",
                   "Pre&vious Tab",
                   {Qt::CTRL | Qt::Key_PageUp, Qt::CTRL | Qt::SHIFT | Qt::Key_Tab}},
                  [this] { m_window.stepTab(-1); });
    menu.addSeparator();
    addThemeMenu(*menu.addMenu("Th&eme"));
}

void Menus::addGraphMenu(QMenu &menu)
{
    const auto addForView = [&](const Spec &spec, const std::function<void(GraphView &)> &run,
                                PageTest isAvailable = hasScene) {
        m_actions.addForPage(
            menu, spec, [run](DocumentPage &page) { run(page.graph().view()); },
            std::move(isAvailable));
    };
    addCanvasToggle(menu, {"attributes", "Show &Attributes", {Qt::CTRL | Qt::Key_D}});
    addCanvasToggle(menu, {"weights", "Show &Weights", {Qt::CTRL | Qt::Key_I}});
    addCanvasToggle(menu, {"names", "Show &Names", {Qt::CTRL | Qt::Key_U}});
    addCanvasToggle(menu, {"everyNode", "Show &Every Node", {Qt::CTRL | Qt::SHIFT | Qt::Key_D}});
    addCanvasToggle(menu, {"sideways",
                           "&Left to Right",
                           {Qt::CTRL | Qt::Key_K},
                           {},
                           "horizontal vertical direction layout"});
    addColoringMenu(*menu.addMenu("&Colour By"));
    addCanvasToggle(menu, {"wheelZooms", "&Mouse Wheel Zooms", {Qt::CTRL | Qt::Key_M}});
    menu.addSeparator();
    addForView({"zoomIn",
                "Zoom &In",
                {Qt::SHIFT | Qt::Key_Up, Qt::CTRL | Qt::Key_Plus, Qt::CTRL | Qt::Key_Equal},
                "zoom-in"},
               [](GraphView &view) { view.zoomBy(1.25); });
    addForView(
        {"zoomOut", "Zoom &Out", {Qt::SHIFT | Qt::Key_Down, Qt::CTRL | Qt::Key_Minus}, "zoom-out"},
        [](GraphView &view) { view.zoomBy(0.8); });
    addForView({"actualSize", "Actual Si&ze", {Qt::SHIFT | Qt::Key_Backspace}},
               [](GraphView &view) { view.zoomBy(1 / view.camera().zoom); });
    addForView({"fit", "Fi&t", {Qt::CTRL | Qt::Key_0}, "fit"}, &GraphView::fit);
    // In the tree, Shift and an arrow extend the selection.
    for (QAction *action : m_actions.find({"zoomIn", "zoomOut"}))
        action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    menu.addSeparator();
    addForView({"toggleGroup", "Fold or Unfold the &Group", {Qt::CTRL | Qt::Key_G}},
               &GraphView::toggleSelectedGroup, hasSelection);
    addForView({"unfoldAll", "&Unfold All", {Qt::CTRL | Qt::Key_BracketRight}, "unfold"},
               [](GraphView &view) { view.setAllOpen(true); });
    addForView({"foldAll", "&Fold All", {Qt::CTRL | Qt::Key_BracketLeft}, "fold"},
               [](GraphView &view) { view.setAllOpen(false); });
    menu.addSeparator();
    for (const auto &[spec, trace] :
         {std::pair{Spec{"upstream", "Highlight U&pstream", {Qt::CTRL | Qt::Key_Up}},
                    Trace::Upstream},
          std::pair{Spec{"downstream", "Highlight &Downstream", {Qt::CTRL | Qt::Key_Down}},
                    Trace::Downstream}})
        addForView(
            spec,
            [trace](GraphView &view) {
                view.setTrace(view.trace() == trace ? Trace::None : trace);
            },
            hasSelection);
    menu.addSeparator();
    addForView(
        {"back", "&Back", {Qt::Key_Backspace, Qt::ALT | Qt::Key_Left}, "back"},
        [](GraphView &view) { view.go(-1); },
        [](DocumentPage &page) { return page.graph().view().canGo(-1); });
    addForView(
        {"forward", "Fo&rward", {Qt::ALT | Qt::Key_Right}, "forward"},
        [](GraphView &view) { view.go(1); },
        [](DocumentPage &page) { return page.graph().view().canGo(1); });
}

void Menus::addModelMenu(QMenu &menu)
{
    // The jobs on a whole model come first, and each kind of smaller edit takes one row.

    const std::map<proto::MenuItem::Section, QString> submenus{
        {proto::MenuItem::NODES, "&Nodes"},
        {proto::MenuItem::PATTERNS, "Pa&tterns"},
        {proto::MenuItem::INTERFACE, "&Inputs and Outputs"},
        {proto::MenuItem::SIZES, "&Sizes and Types"},
        {proto::MenuItem::CUTTING, "Cut"},
        {proto::MenuItem::CLEANING, "Clean &Up"}};
    const auto sections = menuSections();
    for (const auto &section : sections) {
        const auto submenu = submenus.find(section.front().declared->section());
        QMenu &parent = submenu != submenus.end() ? *menu.addMenu(submenu->second) : menu;
        for (const MenuItem &item : section) {
            Spec spec{toQt(item.declared->id()), toQt(item.declared->text())};
            spec.keywords = toQt(item.declared->keywords());
            if (!item.declared->shortcut().empty())
                spec.shortcuts.append(
                    QKeySequence(toQt(item.declared->shortcut()), QKeySequence::PortableText));
            m_actions.addForPage(
                parent, spec,
                [item](DocumentPage &page) {
                    page.settleDrafts(
                        [item, &page] { trigger(item, page.document(), page.window()); });
                },
                [item](DocumentPage &page) {
                    return isAvailable(item, page.document()) &&
                           (showsGraph(page) || item.declared->needs() == proto::MenuItem::NOTHING);
                });
        }
        if (section.front().declared->section() == proto::MenuItem::DEPLOYING)
            m_actions.addForPage(menu, {"checkTarget", "&Check for a Target…"},
                                 &DocumentPage::chooseTarget);
        if (&parent == &menu)
            menu.addSeparator();
    }
    menu.addSeparator();
    addAfterEdits(menu, {"applyRecipe", "&Apply a Recipe…"},
                  [](DocumentPage &page) { applyRecipe(page.document(), &page); });
    addAfterEdits(
        menu, {"exportRecipe", "&Export the Edits as a Recipe…"},
        [](DocumentPage &page) {
            if (isIdle(page))
                exportRecipe(page.document(), page.fileJob(), &page);
        },
        [](DocumentPage &page) {
            return isIdle(page) && page.document().history().position() > 0;
        });
}

void Menus::addRunMenu(QMenu &menu)
{
    addAfterEdits(menu, {"run", "&Run", {Qt::Key_F6}, "run", "inference predict execute"},
                  [](DocumentPage &page) { page.runner().run(); });
    addAfterEdits(
        menu, {"probe", "Pro&be the Selection", {Qt::Key_F7}},
        [](DocumentPage &page) { page.runner().probeSelection(); }, hasSelection);
    addAfterEdits(menu, {"profile", "&Profile", {Qt::Key_F8}, {}, "benchmark latency speed time"},
                  [](DocumentPage &page) { page.runner().profile(); });
    addAfterEdits(
        menu, {"verify", "&Verify Edits", {Qt::Key_F9}, "verify"}, [](DocumentPage &page) {
            const Baseline own = ownBaseline(page.document());
            page.runner().verify(
                own.model == page.document().model() ? page.differences().baseline() : own);
        });
    addAfterEdits(menu, {"layers", "Error by &Layer", {Qt::SHIFT | Qt::Key_F9}},
                  &DocumentPage::measureLayers);
    addAfterEdits(
        menu, {"keepInFloat32", "&Keep in float32"},
        [](DocumentPage &page) {
            keepSelection(page.document());
            page.document().edits().afterEdits([&page] { page.measureLayers(); });
        },
        [](DocumentPage &page) {
            return isLastStepAConversion(page.document()) &&
                   !page.document().selection().nodes.empty();
        });
    menu.addSeparator();
    addAfterEdits(menu, {"nextSample", "Run the &Next Sample", {Qt::CTRL | Qt::Key_F6}},
                  [](DocumentPage &page) { page.runner().runNextSample(); });
    addAfterEdits(menu, {"runInputs", "&Inputs…", {Qt::SHIFT | Qt::Key_F6}},
                  [](DocumentPage &page) { page.runner().chooseInputs(); });
    addAfterEdits(
        menu, {"saveTestData", "&Save Inputs and Results as Test Data…"},
        [](DocumentPage &page) { page.runner().saveTestData(); },
        [](DocumentPage &page) { return !page.document().results().values.empty(); });
    menu.addSeparator();
    addAfterEdits(menu, {"verifyDifferences", "&Compare the Results of Both"},
                  [](DocumentPage &page) { page.runner().verify(page.differences().baseline()); });
}

void Menus::addCanvasToggle(QMenu &menu, const Spec &spec)
{
    QAction *action = m_actions.add(menu, spec, [this, id = spec.id] {
        setCanvasSetting(m_window.settings(), id, m_actions.find({id}).front()->isChecked());
        for (DocumentPage *page : m_window.findChildren<DocumentPage *>())
            page->applySettings();
    });
    action->setCheckable(true);
    action->setChecked(canvasSetting(m_window.settings(), spec.id));
}

void Menus::addColoringMenu(QMenu &menu)
{
    auto *group = new QActionGroup(this);
    for (const auto &[id, text, coloring] :
         {std::tuple{"colorPlain", "&Kind of Operator", proto::Figure::PLAIN},
          {"colorType", "Kind, with a &Legend", proto::Figure::TYPE},
          {"colorParameters", "Share of &Parameters", proto::Figure::PARAMETERS},
          {"colorMacs", "Share of &MACs", proto::Figure::MACS}}) {
        QAction *action = group->addAction(
            m_actions.add(menu, {id, text, {}, {}, "colour color by heat"}, [this, coloring] {
                setCanvasColoring(m_window.settings(), coloring);
                for (DocumentPage *page : m_window.findChildren<DocumentPage *>())
                    page->applySettings();
            }));
        action->setCheckable(true);
        action->setChecked(sceneOptions(m_window.settings()).coloring == coloring);
    }
}

void Menus::addThemeMenu(QMenu &menu)
{
    auto *group = new QActionGroup(this);
    const QString chosen = m_window.settings().value("theme", "themeSystem").toString();
    for (const auto &[id, text, choice] :
         {std::tuple{"themeSystem", "&System Theme", ThemeChoice::System},
          std::tuple{"themeLight", "&Light Theme", ThemeChoice::Light},
          std::tuple{"themeDark", "&Dark Theme", ThemeChoice::Dark}}) {
        QAction *action = group->addAction(m_actions.add(menu, {id, text}, [this, id, choice] {
            m_window.settings().setValue("theme", id);
            applyTheme(choice);
        }));
        action->setCheckable(true);
        action->setChecked(chosen == id);
        if (chosen == id)
            applyTheme(choice);
    }
}

} // namespace smith
