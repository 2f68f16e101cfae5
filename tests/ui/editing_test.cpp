#include "tests/ui/support/window_driver.h"
#include "ui/properties/property_row.h"
#include "ui/tree/outline_model.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLabel>
#include <QPlainTextEdit>
#include <QTextBrowser>
#include <QToolButton>
#include <QTreeView>

namespace smith::test {

class EditingTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    QString rowText(const QString &name) const
    {
        return WindowDriver::textOf(m_ui->widget<PropertyRow>(name));
    }
    QString cellText(const QString &name) const { return m_ui->widget<QLineEdit>(name).text(); }
    QString title() const { return m_ui->widget<QLabel>("title").text(); }
    std::size_t editCount() const { return m_ui->document().history().position(); }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(
            R"(g (float[8,2] x, bool c) => (float[?,?] y) <int64[1] s = {1}, int64[1] e = {3}, int64[4] p = {0, 0, 0, 0}> {
            ["/a/Slice"] t = Slice (x, s, e) ["/a/Pad"] u = Pad (t, p)
            ["/b/Elu"] v = Elu <alpha = 2.0> (u) ["/b/Elu_1"] w = Elu (v) ["<b>mine</b>"] z = custom.Op <list = [1]> (w)
            [choose] y = If (c) <then_branch = t () => (float[?,?] i) { [inner] i = custom.F (z) }, else_branch = e () => (float[?,?] j) { j = Neg (z) }> }
            <domain: "custom", opset_import: ["" : 17]> F (k) => (l) { [body] l = Relu (k) })"));
    }

    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void theTreeShowsModulesSubgraphsAndFunctionsAndFilters()
    {
        const QAbstractItemModelTester tester(m_ui->widget<QTreeView>("tree").model());
        QCOMPARE(
            m_ui->rowsOf("tree").join('|'),
            "Model|Inputs|x|c|Nodes|a|Slice|Pad|b|Elu|Elu Elu_1|Op <b>mine</b>|If "
            "choose|then_branch|F inner|Outputs|i|"
            "else_branch|Neg → j|Outputs|j|Weights|Name|s|e|p|Outputs|y|Functions|F|Relu body");
        m_ui->find("op:Elu attr:alpha=2");
        QCOMPARE(m_ui->rowsOf("tree").join('|'), "Nodes|Elu /b/Elu");
        m_ui->find("at:x");
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window), "needs a position");
        m_ui->press(Qt::Key_Escape);
        QCOMPARE(m_ui->widget<QTreeView>("tree").currentIndex().data().toString(), "Elu");
    }

    void aValueIsFoundTypedUndoneAndSavedByKeyboardAlone()
    {
        m_ui->find("op:Slice");
        m_ui->press(Qt::Key_Return);
        m_ui->press(Qt::Key_Down);
        m_ui->type("5");
        VERIFY_CONTAINS(rowText("ends"), "int64[1]: 5");
        QCOMPARE(editCount(), 0U);
        m_ui->press(Qt::Key_Tab);
        m_ui->press(Qt::Key_Tab);
        m_ui->type("2");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->widget<QLabel>("plainTerms").text(), "x[1:5:2, :]");
        QVERIFY(m_ui->window.isWindowModified());

        m_ui->press(Qt::CTRL | Qt::Key_S);
        QVERIFY(!m_ui->window.isWindowModified());
        QCOMPARE(parameterText(load(m_ui->folder.read("m.onnx")), "op:Slice", "steps"), "2");
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(cellText("steps"), "1");
        QVERIFY(m_ui->window.isWindowModified());
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
        QCOMPARE(cellText("steps"), "2");
    }

    void badTextNeverReachesTheModelAndIsNeverThrownAway()
    {
        m_ui->clickRow("tree", "Slice");
        m_ui->typeInto("ends", "1, 2.5");
        m_ui->press(Qt::Key_Return);
        VERIFY_CONTAINS(rowText("ends"), "not a whole number");
        QCOMPARE(m_ui->widget<QLineEdit>("ends").selectedText(), "2.5");
        m_ui->clickRow("tree", "Pad");
        m_ui->answer("ends: 1, 2.5", "Show It");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(cellText("ends"), "1, 2.5");
        m_ui->press(Qt::Key_Escape);
        QCOMPARE(cellText("ends"), "3");
        QCOMPARE(editCount(), 0U);
    }

    void goodTextIsAppliedToItsOwnNodeWhenAnotherIsClicked()
    {
        m_ui->clickRow("tree", "Elu");
        m_ui->typeInto("alpha", "0,5");
        m_ui->clickRow("tree", "Elu Elu_1");
        QCOMPARE(m_ui->parameter("/b/Elu", "alpha"), "0.5");
        QCOMPARE(cellText("alpha"), "1");
        m_ui->typeInto("alpha", "1");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(editCount(), 1U);
    }

    void aDropDownEditsOnlyWhenAChoiceIsMade()
    {
        m_ui->clickRow("tree", "Pad");
        auto &mode = m_ui->widget<QComboBox>("mode");
        mode.setFocus();
        QWheelEvent wheel({5, 5}, {5, 5}, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&mode, &wheel);
        m_ui->press(Qt::Key_Down);
        QCOMPARE(editCount(), 0U);
        m_ui->press(Qt::Key_Space);
        QTest::keyClick(mode.view(), Qt::Key_Down);
        QTest::keyClick(mode.view(), Qt::Key_Return);
        QCOMPARE(m_ui->parameter("op:Pad", "mode"), "reflect");
    }

    void severalNodesAreEditedAndResetTogether()
    {
        m_ui->clickRow("tree", "Elu");
        m_ui->clickRow("tree", "Elu Elu_1", Qt::ControlModifier);
        QCOMPARE(title(), "2 Elu nodes");
        QCOMPARE(m_ui->widget<QLineEdit>("alpha").placeholderText(), "various");
        m_ui->typeInto("alpha", "3");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->parameter("/b/Elu", "alpha") + m_ui->parameter("/b/Elu_1", "alpha"), "33");
        m_ui->press(Qt::CTRL | Qt::Key_R);
        m_ui->press(Qt::CTRL | Qt::Key_H);
        QCOMPARE(bytesOf(m_ui->document().model()), m_ui->folder.read("m.onnx"));
        m_ui->clickRow("history", "2 nodes: alpha → 3");
        QCOMPARE(cellText("alpha"), "3");
    }

    void anAttributeIsAddedAndRemoved()
    {
        m_ui->find("mine");
        m_ui->onDialog([&](QDialog &dialog) {
            m_ui->type("gain");
            m_ui->press(Qt::Key_Tab);
            m_ui->type("floats");
            m_ui->press(Qt::Key_Tab);
            m_ui->type("1,5");
            m_ui->press(Qt::Key_Return);
            VERIFY_CONTAINS(WindowDriver::textOf(dialog), "1.5 or 1, 5");
            m_ui->type("; 2");
            m_ui->press(Qt::Key_Return);
        });
        WindowDriver::clickButton(m_ui->window, "Add attribute");
        m_ui->settle();
        QCOMPARE(cellText("gain"), "1.5, 2");
        QTest::mouseClick(&m_ui->widget<QLineEdit>("gain"), Qt::LeftButton);
        m_ui->press(Qt::ALT | Qt::Key_Delete);
        QCOMPARE(bytesOf(m_ui->document().model()), m_ui->folder.read("m.onnx"));
    }

    void aLongListOpensWithOneItemOnEachLine()
    {
        std::string list;
        for (int item = 0; item < 10000; ++item)
            list += std::to_string(item) + ", ";
        must(m_ui->document().submit(setEdit("op:Op", {"list=" + list})));
        m_ui->find("mine");
        m_ui->press(Qt::Key_Return);
        m_ui->onDialog([&](QDialog &dialog) {
            QVERIFY(m_ui->widget<QPlainTextEdit>("list", &dialog)
                        .toPlainText()
                        .startsWith("0\n1\n2\n"));
            m_ui->press(Qt::CTRL | Qt::Key_F);
            m_ui->type("#5001");
            m_ui->press(Qt::Key_Return);
            m_ui->type("-");
            m_ui->press(Qt::CTRL | Qt::Key_Return);
            VERIFY_CONTAINS(WindowDriver::textOf(dialog), "Item 5001");
            m_ui->press(Qt::Key_End);
            m_ui->type("7");
            m_ui->press(Qt::CTRL | Qt::Key_Return);
        });
        m_ui->press(Qt::Key_Return);
        VERIFY_CONTAINS(m_ui->parameter("op:Op", "list"), " 4999, -7, 5001,");
    }

    void linksLeadToProducersAndReaders()
    {
        m_ui->clickRow("tree", "Pad");
        QVERIFY(!m_ui->window.findChild<QTextBrowser *>()->isVisible());
        QTest::mouseClick(&m_ui->widget("fold"), Qt::LeftButton);
        VERIFY_CONTAINS(m_ui->widget<QTextBrowser>("Documentation").toPlainText(), "padded tensor");
        m_ui->clickRow("Inputs", "Slice /a/Slice");
        QCOMPARE(title(), "Slice");
        m_ui->clickRow("Inputs", "data x");
        QCOMPARE(title(), "x");
        m_ui->find("mine");
        m_ui->clickRow("Outputs", "F inner");
        m_ui->clickRow("Bodies", "F");
        QCOMPARE(m_ui->rowsOf("Called by"), QStringList{"F inner"});
    }

    void theModelsDocStringAndMetadataAreEdited()
    {
        QCOMPARE(cellText("Opset"), "17");
        m_ui->typeInto("Doc string", "Mine");
        m_ui->onDialog([&](QDialog &) {
            m_ui->type("author");
            m_ui->press(Qt::Key_Tab);
            m_ui->type("us");
            m_ui->press(Qt::Key_Return);
        });
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_A);
        m_ui->typeInto("author", "them");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        const onnx::ModelProto saved = protoOf(load(m_ui->folder.read("m.onnx")));
        QCOMPARE(saved.doc_string(), "Mine");
        QCOMPARE(saved.metadata_props(0).value(), "them");
    }

    void markupInANameStaysText()
    {
        m_ui->find("mine");
        for (const QLabel *label : m_ui->window.findChildren<QLabel *>())
            QVERIFY(label->text().isEmpty() || label->textFormat() == Qt::PlainText);
        VERIFY_CONTAINS(
            m_ui->widget<QTreeView>("tree").currentIndex().data(Qt::ToolTipRole).toString(),
            "&lt;b&gt;mine");
    }
};

REGISTER_SUITE(EditingTest)

} // namespace smith::test

#include "editing_test.moc"
