// One tab of the window: a document and its views.
#pragma once

#include "ui/editing/surgeon.h"
#include "ui/window/reloader.h"
#include "ui/window/saver.h"

#include <QWidget>

class QSettings;
class QSplitter;
class QTabWidget;

namespace smith {

class Inspector;
class GraphPanel;
class TreePanel;
class TensorPanel;
class DifferencesPanel;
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
    Surgeon &surgeon() { return *m_surgeon; }
    Runner &runner() { return *m_runner; }
    DifferencesPanel &differences() { return *m_differences; }
    /// The one job for saving and reloading. While it runs both are refused, so a save is never
    /// superseded.
    Job &fileJob() { return m_fileJob; }
    TreePanel &tree() { return *m_tree; }
    GraphPanel &graph() { return *m_graph; }
    /// Brings its tab forward.
    TensorPanel &showTensor();
    /// The one of Graph, Overview, Text and Tensor that is in front.
    QWidget &currentView() const;
    /// Takes over the canvas settings as they are now.
    void applySettings();
    Inspector &inspector() { return *m_inspector; }

    /// Applies what is typed. If some of it is bad, asks, and returns whether to go on without it.
    bool settleDrafts();
    /// Whether the page can close now. If the user chooses to save first, it cannot, and `retry`
    /// is called once the save is done.
    bool confirmClose(const std::function<void()> &retry);

    /// Brings forward the panel with this title, in any letter case.
    Result<> showPanel(const QString &title);

private:
    void keepLayout(QSplitter *splitter, const QString &key, const QList<int> &sizes);
    void addLazyView(const QString &title, const std::function<QWidget *()> &make);
    void makeRoomForPanel(int index);

    QSettings &m_settings;
    Document m_document;
    TreePanel *m_tree;
    GraphPanel *m_graph;
    Inspector *m_inspector;
    QTabWidget *m_views;
    TensorPanel *m_tensor = nullptr;
    QTabWidget *m_panels;
    QSplitter *m_rows;
    int m_panelHeight = -1; // as we last set it
    QSplitter *m_columns;
    Reloader *m_reloader;
    Saver *m_saver;
    Surgeon *m_surgeon;
    Runner *m_runner;
    DifferencesPanel *m_differences;
    Job m_fileJob{this};
};

} // namespace smith
