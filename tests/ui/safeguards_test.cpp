// What keeps a slip of the hand, or another program, from costing work or telling secrets.
#include "tests/ui/support/window_driver.h"
#include "ui/properties/property_row.h"
#include "ui/run/differences_panel.h"
#include "ui/widgets/plain_text.h"
#include "ui/window/diagnostics.h"

#include <QClipboard>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QFileDialog>
#include <QMenu>

namespace smith::test {

class SafeguardsTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    static onnx::ModelProto paddedModel(const std::string &last = "Softmax")
    {
        return parseModel(formatted(R"(g (float[2,4] secretInput) => (float[2,6] y)
            <int64[4] pads = {{0, 1, 0, 1}}> {{
                [secretPad] p = Pad <mode = "reflect"> (secretInput, pads) [soft] y = {} (p) }})",
                                    last));
    }
    void submit(const std::string &edit)
    {
        must(m_ui->document().submit({editFrom(edit), Submission::Origin::Command}));
        m_ui->settle();
    }
    qsizetype tabCount() const { return m_ui->window.findChildren<DocumentPage *>().size(); }
    void openAnother(const std::string &name)
    {
        m_ui->window.open(m_ui->folder.write(name, paddedModel()));
        m_ui->settle();
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(paddedModel());
    }
    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void typingOverAGreyDefaultReplacesIt()
    {
        m_ui->find("soft");
        QTest::mouseClick(&m_ui->widget<QLineEdit>("axis"), Qt::LeftButton);
        m_ui->type("1");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->parameter("soft", "axis"), "1");
    }

    void typingInADropDownChooses()
    {
        m_ui->find("secretPad");
        for (const auto &[typed, chosen] :
             {std::pair{"edge", "edge"}, {"nonsense", "edge"}, {"STANT", "constant"}}) {
            m_ui->widget<QComboBox>("mode").setFocus();
            for (const QChar letter : QString(typed))
                m_ui->type(letter);
            m_ui->press(QString(typed).isUpper() ? Qt::Key_Tab : Qt::Key_Return);
            QCOMPARE(m_ui->parameter("secretPad", "mode"), chosen);
        }
    }

    void aRowMayGoWhileItsMenuIsOpen()
    {
        m_ui->find("secretPad");
        const QPointer row = m_ui->widget<QComboBox>("mode").parentWidget();
        QVERIFY(qobject_cast<PropertyRow *>(row) != nullptr);
        bool wasOpen = false;
        QTimer::singleShot(0, this, [&] {
            wasOpen = qobject_cast<QMenu *>(QApplication::activePopupWidget()) != nullptr;
            submit("remove_nodes { target { query: 'secretPad' } bypass: true }");
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        });
        QContextMenuEvent event(QContextMenuEvent::Mouse, {5, 5}, row->mapToGlobal(QPoint(5, 5)));
        QApplication::sendEvent(row, &event);
        QTRY_VERIFY(row.isNull());
        QVERIFY(wasOpen);
        QVERIFY(QApplication::activePopupWidget() == nullptr);
    }

    void aClickThatAppliesAnEditLeavesWhatWasClickedAlive()
    {
        m_ui->find("soft");
        m_ui->typeInto("axis", "7");
        m_ui->press(Qt::Key_Return);
        const QPointer problem = &m_ui->widget<QLabel>("problem");
        auto &field = m_ui->widget<QLineEdit>("axis");
        field.setFocus();
        field.selectAll();
        QTest::keyClicks(&field, "0");
        problem->setFocus(Qt::MouseFocusReason);
        QVERIFY(!problem.isNull());
        m_ui->settle();
        QCOMPARE(m_ui->parameter("soft", "axis"), "0");
    }

    void savingAPartProposesANewNameOnce()
    {
        m_ui->folder.write("m-part.onnx", "taken");
        submit("extract { output: 'p' }");
        m_ui->onDialog([&](QDialog &dialog) {
            auto &line = m_ui->widget<QLineEdit>("fileNameEdit", &dialog);
            QCOMPARE(line.text(), "m-part-2.onnx");
            QTest::keyClick(&line, Qt::Key_Return);
        });
        m_ui->press(Qt::CTRL | Qt::Key_S);
        submit("set_doc_string { text: 'later' }");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(operatorsOf(*load(m_ui->folder.read("m-part-2.onnx"))), "Pad");
        QCOMPARE(m_ui->folder.read("m.onnx"), paddedModel().SerializeAsString());
    }

    void cancellingAQuitClosesNothing()
    {
        submit("set_doc_string { text: 'first' }");
        openAnother("second.onnx");
        submit("set_doc_string { text: 'second' }");
        openAnother("clean.onnx");
        m_ui->answer("m.onnx", "Don't Save");
        m_ui->answer("second.onnx", "Cancel");
        m_ui->press(Qt::CTRL | Qt::Key_Q);
        QCOMPARE(tabCount(), 3);

        m_ui->answer("m.onnx", "Don't Save");
        m_ui->answer("second.onnx", "Save");
        m_ui->press(Qt::CTRL | Qt::Key_Q);
        QVERIFY(!m_ui->window.isVisible());
        QCOMPARE(load(m_ui->folder.read("second.onnx"))->proto().doc_string(), "second");
        QCOMPARE(load(m_ui->folder.read("m.onnx"))->proto().doc_string(), "");
    }

    void theFileIsWhatIsOnDiskNow()
    {
        submit("set_doc_string { text: 'mine' }");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        m_ui->folder.replace("m.onnx", paddedModel("Relu").SerializeAsString());
        m_ui->trigger("differences");
        VERIFY_CONTAINS(m_ui->rowsOf("Differences list").join('\n'), "Relu");
        m_ui->trigger("verify");
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window), "The results differ");
        std::filesystem::remove(m_ui->folder / "m.onnx");
        m_ui->trigger("differences");
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window), "were not compared");
    }

    void aPasteFromAPrivateTabIsSavedAsPrivate()
    {
        using std::filesystem::perms;
        permissions(m_ui->folder / "m.onnx", perms::owner_read | perms::owner_write);
        m_ui->find("soft");
        m_ui->trigger("copy");
        openAnother("public.onnx");
        m_ui->find("soft");
        m_ui->trigger("paste");
        QCOMPARE(operatorsOf(*m_ui->document().model()), "Pad Softmax Softmax");
        m_ui->chooseFile("out.onnx");
        m_ui->trigger("saveAs");
        QCOMPARE(status(m_ui->folder / "out.onnx").permissions(),
                 perms::owner_read | perms::owner_write);
    }

    void diagnosticsTellWhatWasDoneAndNothingOfTheModel()
    {
        keepLogIn(m_ui->folder / "data/log.txt");
        openAnother("secretName.onnx");
        submit("rename_node { target { query: 'secretPad' } to: 'secretToo' }");
        m_ui->answer("secretGone", "OK");
        submit("rename_value { from: 'secretGone' to: 'x' }");
        m_ui->trigger("save");
        m_ui->answer("on the clipboard", "OK");
        m_ui->trigger("diagnostics");
        keepLogIn({});
        const QString text = QApplication::clipboard()->text();
        for (const char *part :
             {"Qt 6.", "rename_node ends: ok", "rename_value ends: no match", "command save"})
            VERIFY_CONTAINS(text, part);
        QVERIFY2(!text.contains("secret") && !text.contains(pathText(m_ui->folder / "")),
                 qPrintable(text));
    }
};

REGISTER_SUITE(SafeguardsTest)

} // namespace smith::test

#include "safeguards_test.moc"
