#include "core/model/tensor/type_text.h"
#include "core/transform/catalog/catalog.h"
#include "tests/ui/support/window_driver.h"
#include "ui/canvas/graph_panel.h"
#include "ui/editing/menu_items.h"
#include "ui/widgets/row_delegate.h"

#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QContextMenuEvent>
#include <QMenu>
#include <QProcess>
#include <QTimer>

#include <iostream>

namespace smith::test {

class SurgeryWindowTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    const Graph &graph() const { return *m_ui->document().model()->graph; }
    GraphPanel &panel() const { return m_ui->window.currentPage()->graph(); }
    QPoint inView(QPointF point) const
    {
        return panel().view().camera().toView(point, panel().canvas().size()).toPoint();
    }

    QRectF cardOf(const std::string &title) const
    {
        const Scene &scene = *panel().view().scene();
        return scene.arrangement
            .boxes[static_cast<std::size_t>(
                std::ranges::find(scene.faces, title, &CardFace::title) - scene.faces.begin())]
            .rect;
    }

    void drag(QPoint from, QPoint to)
    {
        QTest::mousePress(&panel().canvas(), Qt::LeftButton, {}, from);
        QTest::mouseMove(&panel().canvas(), to);
        QTest::mouseRelease(&panel().canvas(), Qt::LeftButton, {}, to);
        m_ui->settle();
    }

    // A tab in the text moves on to the next field.
    void fillDialog(QKeyCombination opener, const QString &text, const std::string &refusal = {})
    {
        m_ui->onDialog([=](QDialog &dialog) {
            for (const QChar character : text)
                QTest::keyClick(QApplication::focusWidget(), character.toLatin1());
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
            if (refusal.empty())
                QTRY_VERIFY2(!dialog.isVisible(), qPrintable(WindowDriver::textOf(dialog)));
            else
                QTRY_VERIFY(WindowDriver::textOf(dialog).toStdString().contains(refusal));
        });
        m_ui->press(opener);
    }

    // As the program that is about to be killed.
    [[noreturn]] static void editAndWait(const Path &folder)
    {
        WindowDriver victim;
        victim.window.enableRecovery(folder / "recovery");
        victim.window.open(folder / "m.onnx");
        victim.settle();
        if (qEnvironmentVariableIsSet("VICTIM_UNDOES")) {
            must(victim.document().submit(
                editFrom("rename_node { target { query: 'act' } to: 'saved' }")));
            victim.settle();
            victim.press(Qt::CTRL | Qt::Key_S);
            victim.press(Qt::CTRL | Qt::Key_Z);
        }
        must(victim.document().submit(editFrom("rename_value { from: 'x' to: 'image' }")));
        must(victim.document().submit(setEdit("soft", {"axis=0"})));
        victim.settle();
        std::cerr << "ready\n";
        std::_Exit(QApplication::exec());
    }

    void crashWithUnsavedEdits(const QStringList &variables = {})
    {
        m_ui->window.closeCurrentTab();
        QProcess victim;
        victim.setEnvironment(QProcess::systemEnvironment()
                              << variables
                              << QString("VICTIM_FOLDER=%1").arg((m_ui->folder / "").c_str())
                              << QString("TMPDIR=%1").arg((m_ui->folder / "").c_str()));
        victim.setReadChannel(QProcess::StandardError);
        victim.start(QApplication::applicationFilePath(), {"surgery_window_test"});
        while (!victim.readAll().contains("ready"))
            QVERIFY(victim.waitForReadyRead());
        m_ui->window.enableRecovery(m_ui->folder / "recovery"); // asks nothing while it lives
        victim.kill();
        victim.waitForFinished();
    }

private Q_SLOTS:
    void initTestCase()
    {
        if (qEnvironmentVariableIsSet("VICTIM_FOLDER"))
            editAndWait(qgetenv("VICTIM_FOLDER").toStdString());
    }

    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(R"(g (float[1,2,2] x) => (int64[1,1] y) <int64[2] s = {1, 4}> {
            [act] a = Relu (x) [neg] n = Neg (a) [flat] f = Reshape (n, s) [soft] p = Softmax (f) [best] y = ArgMax <axis = 1> (p) })"));
    }

    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void editsAfterAnUndoPastASaveSurviveACrash()
    {
        crashWithUnsavedEdits({"VICTIM_UNDOES=1"});
        m_ui->answer("2 unsaved edits", "Restore");
        m_ui->window.enableRecovery(m_ui->folder / "recovery");
        m_ui->settle();
        QCOMPARE(m_ui->parameter("soft", "axis"), "0");
        QCOMPARE(graph().nodes[0]->proto().name(), "act");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(parameterText(must(openModel(m_ui->folder / "m.onnx")).model, "soft", "axis"),
                 "0");
    }

    void twoJournalsOfOneFileAreBothRestored()
    {
        crashWithUnsavedEdits();
        std::filesystem::rename(m_ui->folder / "recovery", m_ui->folder / "earlier");
        m_ui->window.open(m_ui->folder / "m.onnx");
        m_ui->settle();
        crashWithUnsavedEdits();
        std::filesystem::copy(m_ui->folder / "earlier", m_ui->folder / "recovery",
                              std::filesystem::copy_options::recursive);
        m_ui->answer("2 unsaved edits", "Restore");
        m_ui->answer("2 unsaved edits", "Restore");
        m_ui->window.enableRecovery(m_ui->folder / "recovery");
        m_ui->settle();
        const auto pages = m_ui->window.findChildren<DocumentPage *>();
        QCOMPARE(std::ranges::count_if(pages,
                                       [](DocumentPage *page) {
                                           return parameterText(page->document().model(), "soft",
                                                                "axis") == "0";
                                       }),
                 2);
    }

    void anEditDuringAnotherWaitsForItsTurn()
    {
        Document &document = m_ui->document();
        std::vector<ModelChange> changes;
        connect(&document, &Document::modelChanged, this,
                [&](const ModelChange &change) { changes.push_back(change); });
        const RecordId soft = graph().nodes[3]->id;
        must(document.submit({editFrom("rename_node { target { query: 'soft' } to: 'later' }"),
                              Submission::Origin::Command}));
        must(document.submit(setEdit("later", {"axis=0"})));
        QVERIFY(changes.empty());
        m_ui->settle();
        QCOMPARE(m_ui->parameter("later", "axis"), "0");

        m_ui->press(Qt::CTRL | Qt::Key_Z);
        m_ui->press(Qt::CTRL | Qt::Key_S);
        m_ui->settle();
        QCOMPARE(changes.size(), 3U);
        QCOMPARE(changes[1].changes.modified, std::vector{soft});
        QCOMPARE(changes[2].cause, ModelChange::Cause::Undone);
        document.disconnect(this);
    }

    void aQueuedCommandActsOnWhatEarlierOnesLeft()
    {
        // The first bypass gives the Softmax the output's name, by which a stale edit would miss
        // it.
        const std::array ids{graph().nodes[4]->id, graph().nodes[3]->id};
        for (const RecordId id : ids) {
            m_ui->document().select(Selection::ofNodes({id}));
            m_ui->window.findChild<QAction *>("bypassNodes")->trigger();
        }
        m_ui->window.findChild<QAction *>("save")->trigger();
        m_ui->settle();
        QCOMPARE(load(m_ui->folder.read("m.onnx"))->graph->nodes.size(), 3U);
    }

    void undoingAnEditThatIsThenRefusedUndoesNothing()
    {
        must(m_ui->document().submit(metadataEdit("key", "value")));
        m_ui->answer("not changed", "OK");
        must(m_ui->document().submit(setEdit("missing", {"axis=0"})));
        m_ui->window.findChild<QAction *>("undo")->trigger();
        m_ui->settle();
        QCOMPARE(m_ui->document().history().position(), 1U);
    }

    void aSaveWaitsForTheEditsBeforeIt()
    {
        must(m_ui->document().submit(
            {editFrom("rename_node { target { query: 'soft' } to: 'later' }"),
             Submission::Origin::Command}));
        m_ui->window.findChild<QAction *>("save")->trigger();
        m_ui->settle();
        QCOMPARE(load(m_ui->folder.read("m.onnx"))->graph->nodes[3]->name(), "later");
    }

    void anExceptionInAJobIsAMessage()
    {
        Job job;
        std::optional<Result<>> outcome;
        m_ui->answer("not enough memory", "OK");
        job.start([](const Progress &) -> Result<> { throw std::bad_alloc(); },
                  [&](const Result<> &result) { outcome = result; });
        QTRY_VERIFY(outcome && m_ui->hasMetAllDialogs());
        QVERIFY(!must(outcome));
    }

    void everyItemOfTheCatalogIsInTheMenuAndDoesSomething()
    {
        const Ref<Model> model = m_ui->document().model();
        const Selected node{model, {nodeNamed(model, "neg")}};
        const Selected input{model, {}, {0, model->graph->id, "x"}};
        for (const MenuItem &item : menuSections() | std::views::join) {
            const std::string &id = item.declared->id();
            QVERIFY2(m_ui->window.findChild<QAction *>(QString::fromStdString(id)) != nullptr,
                     id.c_str());
            const bool takesInput = item.declared->needs() == proto::MenuItem::INPUT_OR_OUTPUT ||
                                    item.declared->needs() == proto::MenuItem::INPUT;
            const auto request = requestFor(item, takesInput ? input : node, m_ui->document());
            QVERIFY2(request && !request->blank.isEmpty(), id.c_str());
        }
    }

    void postProcessingIsCutOffInTwoClicks()
    {
        QTimer::singleShot(0, this, [] {
            auto *menu = qobject_cast<QMenu *>(QApplication::activePopupWidget());
            QTest::mouseClick(
                menu, Qt::LeftButton, {},
                menu->actionGeometry(menu->parent()->findChild<QAction *>("endHere")).center());
        });
        const QPoint point = inView(cardOf("Reshape").center());
        QContextMenuEvent click(QContextMenuEvent::Mouse, point,
                                panel().canvas().mapToGlobal(point));
        QApplication::sendEvent(&panel().canvas(), &click);
        m_ui->settle();
        QCOMPARE(graph().nodes.size(), 3U);
        QCOMPARE(formatType(graph().outputs[0]->proto().type()), "float32[1,4]");
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(graph().nodes.size(), 5U);
    }

    void theBatchBecomesDynamicAndIsSaved()
    {
        fillDialog(Qt::CTRL | Qt::Key_B, "N");
        QCOMPARE(m_ui->parameter("flat", "shape"), "-1, 4");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(formatType(protoOf(load(m_ui->folder.read("m.onnx"))).graph().output(0).type()),
                 "int64[N,1]");
    }

    void aPromiseIsVerifiedInThePreview()
    {
        m_ui->onDialog([](QDialog &dialog) {
            QTRY_VERIFY_WITH_TIMEOUT(WindowDriver::textOf(dialog).contains("Verified: each sample"),
                                     30'000);
        });
        m_ui->press(Qt::CTRL | Qt::Key_B);
        QCOMPARE(m_ui->document().history().position(), 0U);
    }

    void aValueIsRenamedUnlessTheNameIsTaken()
    {
        m_ui->clickRow("tree", "x");
        fillDialog(Qt::CTRL | Qt::SHIFT | Qt::Key_R, "f", "is taken");
        fillDialog(Qt::CTRL | Qt::SHIFT | Qt::Key_R, "image");
        QCOMPARE(graph().nodes[0]->input(0), "image");
        QCOMPARE(m_ui->document().selection().value, "image");
    }

    void aNodeIsInsertedWithItsConstant()
    {
        m_ui->clickRow("tree", "x");
        fillDialog(Qt::CTRL | Qt::Key_N, "div", "adds 1 error");
        fillDialog(Qt::CTRL | Qt::Key_N, "div\t255");
        QCOMPARE(m_ui->parameter("Div", "B"), "255");
        QCOMPARE(m_ui->document().selection().nodes, std::vector{graph().nodes[0]->id});
        QCOMPARE(m_ui->document().history().position(), 1U);
    }

    void anArrowheadIsDraggedToAnotherSourceButNotIntoACycle()
    {
        const auto headOf = [&](const std::string &title) {
            return inView({cardOf(title).center().x(), cardOf(title).top() - 4});
        };
        m_ui->answer("cycle", "OK");
        drag(headOf("Neg"), inView(cardOf("Softmax").center()));
        drag(headOf("Reshape"), inView(cardOf("Relu").center()));
        QCOMPARE(graph().nodes[2]->input(0), "a");
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_M);
        m_ui->clickRow("problems", "Prune 1 node that no output needs");
        QCOMPARE(graph().nodes.size(), 4U);
    }

    void deletingAsksBeforeItBreaksTheModel()
    {
        m_ui->find("neg");
        m_ui->answer("would add 1 error", "Cancel");
        m_ui->press(Qt::Key_Delete);
        m_ui->press(Qt::SHIFT | Qt::Key_Delete);
        QCOMPARE(graph().nodes[1]->input(0), "a");
        m_ui->press(Qt::CTRL | Qt::Key_H);
        m_ui->chooseFile("edits.textproto");
        WindowDriver::clickButton(m_ui->window, "Export as a Recipe…");
        m_ui->settle();
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        m_ui->chooseFile("edits.textproto");
        m_ui->window.findChild<QAction *>("applyRecipe")->trigger();
        m_ui->settle();
        QCOMPARE(graph().nodes.size(), 4U);
    }

    void noTwoItemsOfAMenuShareAMnemonic()
    {
        QStringList clashes;
        for (const QMenu *menu : m_ui->window.findChildren<QMenu *>()) {
            std::set<QKeySequence> taken;
            for (const QAction *action : menu->actions()) {
                if (const QKeySequence key = QKeySequence::mnemonic(action->text());
                    !key.isEmpty() && !taken.insert(key).second)
                    clashes.append(action->text());
            }
        }
        QCOMPARE(clashes.join(", "), "");
    }

    void editsComeBackAfterAKill()
    {
        crashWithUnsavedEdits();
        const Path root = m_ui->folder / "recovery";
        QCOMPARE(std::filesystem::status(root).permissions(), std::filesystem::perms::owner_all);
        m_ui->answer("Restore 2 unsaved edits to m.onnx", "Restore");
        m_ui->window.enableRecovery(root);
        m_ui->settle();
        QCOMPARE(graph().inputs[0]->name(), "image");
        QCOMPARE(m_ui->parameter("soft", "axis"), "0");
        QCOMPARE(m_ui->document().history().position(), 2U);
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QVERIFY(std::filesystem::is_empty(root));
    }

    void replayedEditsStillCorrectTheDeclarations()
    {
        m_ui->open(parseModel("g (float[1,4] x) => (float[1,4] y) { y = Neg (x) }"));
        must(m_ui->document().submit(editFrom("set_batch { size: '8' }")));
        m_ui->window.currentPage()->reloader().reloadAndReplay();
        m_ui->settle();
        QCOMPARE(m_ui->document().assessment()->corrections.size(), 1U);
        const QAbstractItemModel &tree = *m_ui->widget<QAbstractItemView>("tree").model();
        QCOMPARE(tree.match(tree.index(0, 0), TrailerRole, "float32[8,4]", -1, Qt::MatchRecursive)
                     .size(),
                 2);
    }

    void editsOfAFileThatChangedAreKeptAsARecipe()
    {
        crashWithUnsavedEdits();
        m_ui->folder.write("m.onnx", m_ui->folder.read("m.onnx"));
        m_ui->answer("has changed", "Keep as a Recipe");
        m_ui->answer("kept-", "OK");
        for (int start = 0; start < 2; ++start) {
            m_ui->window.enableRecovery(m_ui->folder / "recovery");
            m_ui->settle();
        }
        QVERIFY(m_ui->window.currentPage() == nullptr);
    }
};

REGISTER_SUITE(SurgeryWindowTest)

} // namespace smith::test

#include "surgery_window_test.moc"
