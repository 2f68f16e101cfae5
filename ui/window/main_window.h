// The window: one tab for each model, or the welcome page.
#pragma once

#include "core/io/reader.h"

#include <QMainWindow>

class QLabel;
class QSettings;
class QStackedWidget;
class QToolButton;

namespace smith {

class Actions;
class DocumentFolder;
class Menus;
class DocumentPage;
class LoadingPage;
class ModelReading;
class SearchBox;
class WelcomePage;

class MainWindow : public QMainWindow
{
public:
    explicit MainWindow(QSettings &settings);
    ~MainWindow() override;

    /// Reads in the background. A file that is open already is brought forward.
    void open(const Path &path);
    void open(const std::shared_ptr<ModelReading> &reading);
    void browse();
    void openSample();
    /// From now on, unsaved edits are journalled below `folder`. Offers those that are there.
    void enableRecovery(const Path &folder);
    void beginSearch();
    void listCommands();
    /// `folder` is the one that a crash has left, if the document is restored from that.
    DocumentPage &addDocument(OpenedModel opened, int index = -1,
                              std::shared_ptr<DocumentFolder> folder = nullptr);
    void closeCurrentTab();
    void stepTab(int direction);

    /// Null while there is none, or while it loads.
    DocumentPage *currentPage() const;
    QSettings &settings() { return m_settings; }
    void updateState();

protected:
    void closeEvent(QCloseEvent *event) override;
    void dragEnterEvent(QDragEnterEvent *event) override;
    void dropEvent(QDropEvent *event) override;

private:
    void finishLoading(LoadingPage &page, Result<OpenedModel> opened);
    void closeTab(QWidget *page);
    void removeTab(QWidget *page);
    void showProblemCount();

    QWidget *makeToolButtons();

    QSettings &m_settings;
    QStackedWidget *m_stack;
    WelcomePage *m_welcome;
    QTabWidget *m_tabs;
    QLabel *m_message;
    QToolButton *m_problemCount;
    QLabel *m_summary;
    SearchBox *m_search;
    Actions *m_actions;
    Menus *m_menus;
    Path m_recoveryFolder;
    /// For a quit that goes on after a save: the snapshots that the user chose not to save.
    std::vector<Ref<Model>> m_givenUp;
};

} // namespace smith
