#include "tests/ui/support/window_driver.h"
#include "ui/jobs/job_bar.h"
#include "ui/widgets/plain_text.h"

#include <QLabel>
#include <QMimeData>
#include <QTabWidget>

namespace smith::test {

class FilesTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    static onnx::ModelProto exportWith(const std::string &second)
    {
        return parseModel("g (float[2] x) => (float[2] y) { [n] t = Elu (x) [m] y = " + second +
                          " (t) }");
    }

    void openAndEdit()
    {
        m_ui->open(exportWith("Relu"));
        m_ui->clickRow("tree", "Elu n");
        m_ui->typeInto("alpha", "3");
        m_ui->press(Qt::Key_Return);
    }

    std::string alphaIn(const std::string &name) const
    {
        return parameterText(load(m_ui->folder.read(name)), "n", "alpha");
    }
    int tabCount() const { return m_ui->window.findChild<QTabWidget *>("documents")->count(); }
    QString windowText() const { return WindowDriver::textOf(m_ui->window); }

private Q_SLOTS:
    void init() { m_ui = std::make_unique<WindowDriver>(); }

    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void theSampleIsValidAndItsFirstSaveAsksWhere()
    {
        WindowDriver::clickButton(m_ui->window, "Try the Sample");
        m_ui->settle();
        m_ui->chooseFile("mine");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(checkerComplaint(load(m_ui->folder.read("mine.onnx"))), "");
        QCOMPARE(m_ui->document().title(), "mine.onnx");
    }

    void modelsOpenByDialogByDropAndFromTheRecentFiles()
    {
        m_ui->folder.write("a.onnx", exportWith("Relu"));
        m_ui->chooseFile("a.onnx");
        m_ui->press(Qt::CTRL | Qt::Key_O);
        QMimeData data;
        data.setUrls(
            {QUrl::fromLocalFile(pathText(m_ui->folder.write("é b.onnx", exportWith("Neg")))),
             QUrl::fromLocalFile(pathText(m_ui->folder / "a.onnx"))});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&m_ui->window, &enter);
        QApplication::sendEvent(&m_ui->window, &drop);
        m_ui->settle();
        QCOMPARE(tabCount(), 2);
        QCOMPARE(m_ui->document().title(), "a.onnx");
        m_ui->press(Qt::CTRL | Qt::Key_W);
        m_ui->press(Qt::CTRL | Qt::Key_W);
        m_ui->clickRow("recent", m_ui->rowsOf("recent").front());
        QCOMPARE(m_ui->document().title(), "é b.onnx");
    }

    void aFileThatIsNoModelGetsAMessageAndNoTab()
    {
        m_ui->answer("Git LFS", "OK");
        m_ui->window.open(
            m_ui->folder.write("m.onnx", "version https://git-lfs.github.com/spec/v1\n"));
        m_ui->settle();
        QCOMPARE(tabCount(), 0);
    }

    void missingDataStillShowsTheGraph()
    {
        m_ui->open(externalModel("gone.data"));
        VERIFY_CONTAINS(windowText(), "\"gone.data\" is missing");
        QVERIFY(m_ui->rowsOf("tree").contains("Add add"));
    }

    void closingAsksBeforeEditsAreLost()
    {
        openAndEdit();
        m_ui->answer("Save the changes", "Cancel");
        m_ui->press(Qt::CTRL | Qt::Key_W);
        QCOMPARE(tabCount(), 1);
        m_ui->answer("Save the changes", "Don't Save");
        m_ui->press(Qt::CTRL | Qt::Key_W);
        QCOMPARE(alphaIn("m.onnx"), "1");

        openAndEdit();
        m_ui->window.resize(790, 590);
        m_ui->answer("Save the changes", "Save");
        m_ui->press(Qt::CTRL | Qt::Key_Q);
        QVERIFY(!m_ui->window.isVisible());
        QCOMPARE(alphaIn("m.onnx"), "3");
        QCOMPARE(MainWindow(m_ui->settings).size(), QSize(790, 590));
    }

    void aFailedSaveKeepsTheEditsAndOffersAnotherPlace()
    {
        openAndEdit();
        m_ui->chooseFile("m.ort");
        m_ui->answer("was not saved", "Save As…");
        m_ui->chooseFile("other.onnx");
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_S);
        QCOMPARE(alphaIn("other.onnx"), "3");
    }

    void anUneditedModelFollowsItsFile()
    {
        m_ui->open(exportWith("Relu"));
        m_ui->folder.write("m.onnx", exportWith("Neg"));
        QTRY_VERIFY(m_ui->rowsOf("tree").contains("Neg m"));
    }

    void editsAreReplayedOnANewExport()
    {
        openAndEdit();
        m_ui->folder.write("m.onnx", exportWith("Neg"));
        QTRY_VERIFY(windowText().contains("Another program changed m.onnx"));
        WindowDriver::clickButton(m_ui->window, "Reload and Replay Edits");
        m_ui->settle();
        QCOMPARE(m_ui->widget<QLineEdit>("alpha").text(), "3");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(m_ui->folder.read("m.onnx"),
                 bytesOf(edited(load(exportWith("Neg")), setEdit("n", {"alpha=3"}))));
    }

    void editsThatNoLongerApplyAreKeptUnlessGivenUp()
    {
        openAndEdit();
        m_ui->folder.write("m.onnx", parseModel("g (float[2] x) => (float[2] y) { y = Relu (x) }"));
        m_ui->answer("rewrote", "Reload and Replay Edits");
        m_ui->answer("1 edit cannot be made", "Cancel");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(m_ui->parameter("n", "alpha"), "3");
    }

    void aNewerFileIsNotOverwrittenUnasked()
    {
        openAndEdit();
        m_ui->folder.replace("m.onnx", exportWith("Neg").SerializeAsString());
        m_ui->answer("newer file", "Cancel");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(alphaIn("m.onnx"), "1");
        m_ui->answer("newer file", "Overwrite");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(alphaIn("m.onnx"), "3");
    }

    void closingDuringASaveThatFailsClosesNothing()
    {
        openAndEdit();
        m_ui->folder.replace("m.onnx", exportWith("Neg").SerializeAsString());
        m_ui->answer("newer file", "Cancel");
        m_ui->window.currentPage()->saver().save();
        m_ui->window.closeCurrentTab();
        m_ui->settle();
        QCOMPARE(m_ui->parameter("n", "alpha"), "3");
    }

    void aReloadReplaysTextThatWasTypedAndNotYetApplied()
    {
        openAndEdit();
        m_ui->typeInto("alpha", "4");
        m_ui->answer("not saved", "Reload and Replay Edits");
        m_ui->press(Qt::Key_F5);
        QCOMPARE(m_ui->parameter("n", "alpha"), "4");
    }

    void savedEditsAreReplayedOnlyIfAskedFor()
    {
        openAndEdit();
        m_ui->press(Qt::CTRL | Qt::Key_S);
        must(m_ui->document().submit(metadataEdit("a", "b")));
        m_ui->folder.replace("m.onnx",
                             bytesOf(edited(load(exportWith("Relu")), setEdit("n", {"alpha=9"}))));
        m_ui->answer("newer file", "Reload and Replay Edits");
        m_ui->answer("had saved too", "Unsaved Edits Only");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(m_ui->parameter("n", "alpha"), "9");
        QCOMPARE(m_ui->document().model()->proto().metadata_props_size(), 1);
    }

    void closingTheLastCopyOfADeletedModelAsks()
    {
        m_ui->open(exportWith("Relu"));
        remove(m_ui->folder / "m.onnx");
        m_ui->answer("last copy", "Save");
        m_ui->press(Qt::CTRL | Qt::Key_W);
        QCOMPARE(m_ui->folder.read("m.onnx"), exportWith("Relu").SerializeAsString());
    }

    void aSlowJobShowsProgressAndCanBeCancelledAndOnlyTheLatestReports()
    {
        Job job;
        JobBar bar(job);
        std::vector<int> reports;
        for (const int number : {1, 2}) {
            job.start(
                [number](const Progress &progress) {
                    while (progress.advance(1, 2))
                        QThread::msleep(1);
                    return number;
                },
                [&](int result) { reports.push_back(result); });
        }
        QTRY_VERIFY(bar.isVisible());
        QCOMPARE(job.fraction(), 0.5);
        WindowDriver::clickButton(bar, "Cancel");
        QTRY_VERIFY(!bar.isVisible());
        QCOMPARE(reports, std::vector{2});
    }
};

REGISTER_SUITE(FilesTest)

} // namespace smith::test

#include "files_test.moc"
