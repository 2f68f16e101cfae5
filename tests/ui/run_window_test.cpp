#include "core/io/tensor_file.h"
#include "tests/support/analyses.h"
#include "tests/support/program.h"
#include "tests/ui/support/window_driver.h"
#include "ui/canvas/graph_panel.h"
#include "ui/charts/bar_chart.h"

#include <QAction>
#include <QDialog>
#include <QFile>
#include <QLineEdit>

namespace smith::test {

class RunWindowTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;
    const std::string m_text = "g (float[N,2] x) => (float[N,2] y) { [neg] n = Neg (x) [leak] l = "
                               "LeakyRelu <alpha = 0.5> (n) [abs] y = Abs (l) }";

    QString panelText(const QString &title) { return WindowDriver::textOf(m_ui->widget(title)); }
    std::string selectedName() const
    {
        const Model &model = *m_ui->document().model();
        return nodeAt(model, locateNodes(model, m_ui->document().selection().nodes).at(0)).name();
    }
    QStringList tags() const
    {
        QStringList found;
        for (const auto &[box, tint] :
             must(m_ui->window.currentPage()->graph().view().marks().tints))
            found.append(QString::fromStdString(tint.tag));
        return found;
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(m_text));
    }

    void cleanup() { QVERIFY(std::exchange(m_ui, nullptr)->hasMetAllDialogs()); }

    void typedInputsAreRunAndAnyValueIsProbed()
    {
        m_ui->onDialog([](QDialog &dialog) {
            QTest::keyClicks(dialog.focusWidget(), "2, -4, 6, 8");
            WindowDriver::clickButton(dialog, "Run");
            QTRY_VERIFY(!dialog.isVisible());
        });
        m_ui->press(Qt::SHIFT | Qt::Key_F6);
        QCOMPARE(m_ui->rowsOf("Results list"), QStringList{"y  —  1, 4, 3, 4"});
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window.currentPage()->currentView()),
                        "float32[2,2]  ·  result");

        m_ui->find("neg");
        m_ui->press(Qt::Key_F7);
        QCOMPARE(m_ui->rowsOf("Results list"), QStringList{"n  —  -2, 4, -6, -8"});
        m_ui->chooseFile("n.npy");
        m_ui->window.findChild<QAction *>("exportTensor")->trigger();
        m_ui->settle();
        QCOMPARE(must(readTensorFile(m_ui->folder / "n.npy")).dims, (Dims{2, 2}));
        QVERIFY(!m_ui->document().history().isModified());
    }

    void aProbeTakesThePlaceOfTheWeightThatIsShown()
    {
        m_ui->window.closeCurrentTab();
        m_ui->open(parseModel(
            "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { [add] y = Add (x, w) }"));
        m_ui->find("add");
        m_ui->press(Qt::CTRL | Qt::Key_6);
        m_ui->press(Qt::Key_F7);
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window.currentPage()->currentView()), "result");
    }

    void verifyingAnEditSelectsItsNode()
    {
        m_ui->press(Qt::Key_F9);
        VERIFY_CONTAINS(panelText("Results"), "no edits to verify");
        must(m_ui->document().submit(setEdit("leak", {"alpha=2"})));
        m_ui->press(Qt::Key_F9);
        VERIFY_CONTAINS(panelText("Results"),
                        "The results differ\nAgainst the file on disk, on random inputs");
        QCOMPARE(selectedName(), "leak");
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        VERIFY_CONTAINS(panelText("Results"), "Before the last edit");
    }

    void aFailedRunSelectsTheNodeAtFault()
    {
        must(m_ui->document().submit(
            editFrom("replace_operator { target { query: 'leak' } op: 'custom.Mystery' }")));
        m_ui->press(Qt::Key_F6);
        VERIFY_CONTAINS(panelText("Results"), "never loaded");
        QCOMPARE(selectedName(), "leak");
    }

    void differencesFollowEditsAndColourTheGraph()
    {
        m_ui->press(Qt::CTRL | Qt::Key_7);
        VERIFY_CONTAINS(panelText("Differences"), "No differences");
        must(m_ui->document().submit(setEdit("leak", {"alpha=2"})));
        m_ui->settle();
        QCOMPARE(tags(), QStringList{"alpha 0.5 → 2"});
        m_ui->clickRow("Differences list", "leak  —  alpha 0.5 → 2");
        QCOMPARE(selectedName(), "leak");

        m_ui->folder.write("other.onnx", parseModel("g (float[N,2] x) => (float[N,2] y) { n = Neg "
                                                    "(x) y = LeakyRelu <alpha = 2.0> (n) }"));
        m_ui->chooseFile("other.onnx");
        WindowDriver::clickButton(m_ui->widget("Differences"), "Another Model…");
        m_ui->settle();
        QCOMPARE(tags(), QStringList{"added"});
        m_ui->press(Qt::CTRL | Qt::Key_H);
        QVERIFY(!m_ui->document().overlay());
    }

    void aProfileIsAChartAndAHeatMap()
    {
        m_ui->press(Qt::Key_F8);
        QCOMPARE(m_ui->widget<BarChart>("Nodes by time").bars().size(), 3U);
        QCOMPARE(tags().size(), 3);
    }

    void aPictureOfADiffShowsRemovedNodesToo()
    {
        m_ui->folder.write("new.onnx",
                           parseModel("g (float[N,2] x) => (float[N,2] y) { [leak] l = LeakyRelu "
                                      "<alpha = 0.5> (x) [exp] e = Exp (l) [abs] y = Abs (e) }"));
        QCOMPARE(runProgram(m_ui->folder, {"render", "new.onnx", "--diff", "m.onnx", "-o", "d.svg"})
                     .status,
                 0);
        for (const char *label : {">Neg<", ">removed<", ">added<"})
            VERIFY_CONTAINS(m_ui->folder.read("d.svg"), label);
        const Outcome outcome =
            runProgram(m_ui->folder, {"diff", "m.onnx", "new.onnx", "--run", "--json"});
        QCOMPARE(outcome.status, 1);
        QCOMPARE(outcome.json()["run"]["first_node"].toString(), "leak");
    }

    void tabsCloseAndReloadInTheMiddleOfAnyJob()
    {
        onnx::ModelProto large = parseModel(
            "g (float[500000] x) => (float[500000] y) { [add] a = Add (x, w) y = Neg (a) }");
        *large.mutable_graph()->add_initializer() = zeros("w", 500'000);
        const Path path = m_ui->folder.write("large.onnx", large);
        for (const int pause : {0, 5, 40}) {
            for (const char *command :
                 {"run", "profile", "verify", "showDifferences", "showOverview", "showText",
                  "showTensor", "unfoldAll", "prune", "reload"}) {
                DocumentPage &page = m_ui->window.addDocument(must(openModel(path)));
                must(page.document().submit(metadataEdit("key", "value")));
                page.document().markSaved(page.document().model(), page.document().storage());
                page.document().select(Selection::ofValue(page.document().model()->graph->id, "w"));
                m_ui->window.findChild<QAction *>(command)->trigger();
                QTest::qWait(pause);
                if (page.document().edits().isBusy())
                    m_ui->answer("Save the changes", "Don't Save");
                m_ui->window.closeCurrentTab();
                m_ui->window.open(path);
                m_ui->window.closeCurrentTab();
            }
        }
        m_ui->settle();
        QCOMPARE(m_ui->window.findChildren<DocumentPage *>().size(), 1);
        QVERIFY(childProcesses().empty());
    }

    void thisProcessNeverLoadsTheRuntime()
    {
        m_ui->press(Qt::Key_F6);
        VERIFY_CONTAINS(panelText("Results"), "Ran in");
        QFile maps("/proc/self/maps");
        QVERIFY(maps.open(QIODevice::ReadOnly));
        const QByteArray libraries = maps.readAll();
        QVERIFY(libraries.contains("libQt6Widgets") && !libraries.contains("libonnxruntime"));
    }
};

REGISTER_SUITE(RunWindowTest)

} // namespace smith::test

#include "run_window_test.moc"
