// One tab of the window: a document and its views.
#pragma once

#include "ui/window/reloader.h"
#include "ui/window/saver.h"

#include <QWidget>

class QSettings;
class QSplitter;
class QTabWidget;

namespace smith {

class Inspector;
class FigureEditor;
class FigurePanel;
class GraphPanel;
class TreePanel;
class TablePanel;
class TensorPanel;
class DifferencesPanel;
class LayersPanel;
class Runner;

class DocumentPage : public QWidget
{
    Q_OBJECT

public:
    DocumentPage(OpenedModel opened, QSettings &settings);
    ~DocumentPage() override;

    Document &document() { return m_document; }
    Saver &saver() { return *m_saver; }
    Reloader &reloader() { return *m_reloader; }

    Runner &runner() { return *m_runner; }
    /// Against the model that the Differences panel has.
    void measureLayers();
    void chooseTarget();
    DifferencesPanel &differences() { return *m_differences; }
    /// The one job for saving, reloading and writing a recipe. While it runs the others are
    /// refused, so a save is never superseded.
    Job &fileJob() { return m_fileJob; }
    TreePanel &tree() { return *m_tree; }
    GraphPanel &graph() { return *m_graph; }
    FigureEditor &figureEditor() { return *m_figureEditor; }
    /// Null unless the canvas shows the figure.
    FigurePanel *figurePanel() const;
    /// Puts the figure on the canvas and its panel in the inspector's place, or the reverse.
    void showFigure(bool isShown);
    /// Brings its tab forward.
    TensorPanel &showTensor();
    /// The one of Graph, Table, Overview, Text and Tensor that is in front.
    QWidget &currentView() const;
    /// Takes over the canvas settings as they are now.
    void applySettings();
    Inspector &inspector() { return *m_inspector; }

    /// Applies what is typed, and then acts. If some of it is bad, it asks first whether to go on.
    void settleDrafts(const std::function<void()> &then);
    /// For what has to see all that the user did so far: settles the drafts, waits for the edits
    /// that are under way, and then acts.
    void whenSettled(const std::function<void()> &action);
    /// Whether it has nothing that closing would lose.
    bool canCloseUnasked() const;
    /// Calls `close` if nothing would be lost or the user agrees. If the user saves first, it calls
    /// `retry` once the save is done.
    void confirmClose(const std::function<void()> &close, const std::function<void()> &retry);

    /// Brings forward the panel with this title, in any letter case.
    Result<> showPanel(const QString &title);

    enum class Part : std::uint8_t { Tree, Inspector, Panels };
    /// Hides it, or shows it again.
    void togglePart(Part part);

private:
    bool isFileGone() const;
    void showNewProblems();
    void keepView();
    void keepLayout(QSplitter *splitter, const QString &key, const QList<int> &sizes);
    void addLazyView(const QString &title, const std::function<QWidget *()> &make);
    /// `share` is the part of the height that it gets when it is brought forward.
    void addPanel(QWidget *panel, const QString &title, double share);
    void makeRoomForPanel(int index);

    QSettings &m_settings;
    Document m_document;
    TreePanel *m_tree;
    GraphPanel *m_graph;
    FigureEditor *m_figureEditor;
    FigurePanel *m_figurePanel = nullptr;
    Inspector *m_inspector;
    QTabWidget *m_views;
    TablePanel *m_table = nullptr;
    TensorPanel *m_tensor = nullptr;
    QTabWidget *m_panels;
    QSplitter *m_rows;
    std::vector<double> m_panelShares;
    int m_panelHeight = -1; // as we last set it
    std::size_t m_problemCount = 0;
    bool m_isPanelDismissed = false;
    QSplitter *m_columns;
    Reloader *m_reloader;
    Saver *m_saver;

    Runner *m_runner;
    DifferencesPanel *m_differences;
    LayersPanel *m_layers;
    Job m_fileJob{this};
};

} // namespace smith
