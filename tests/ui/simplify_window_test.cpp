// Simplifying and freezing, by keys and clicks.
#include "tests/ui/support/window_driver.h"
#include "ui/charts/bar_chart.h"

#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>

namespace smith::test {

class SimplifyWindowTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    std::size_t nodeCount() const { return m_ui->document().model()->graph->nodes.size(); }
    QString figure(QDialog &dialog) const { return m_ui->widget<QLabel>("Nodes", &dialog).text(); }
    void simplify(WindowDriver::DialogHandler handler)
    {
        m_ui->onDialog(std::move(handler));
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_L);
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(R"(g (float[2,3] x, float gain) => (float[6] y) <int64[1] k = {-6}> {
            [first] a = Identity (x) [scale] b = Mul (a, gain) [second] c = Identity (b) [size] s = Neg (k) [flat] y = Reshape (c, s) })"));
    }

    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void thePreviewFollowsTheTicksAndOneStepUndoesIt()
    {
        simplify([&](QDialog &dialog) {
            QTRY_VERIFY_WITH_TIMEOUT(WindowDriver::textOf(dialog).contains("Verified"), 60'000);
            QCOMPARE(figure(dialog), "5 → 2");
            QCOMPARE(m_ui->widget<BarChart>("Operators", &dialog).bars().front().amountText,
                     "2 → 0");
            QTest::keyClick(&m_ui->widget<QCheckBox>("no-ops", &dialog), Qt::Key_Space);
            QTRY_COMPARE_WITH_TIMEOUT(figure(dialog), "5 → 4", 60'000);
            WindowDriver::finishWith(dialog, "Apply");
        });
        QCOMPARE(nodeCount(), 4U);
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(bytesOf(m_ui->document().model()), m_ui->folder.read("m.onnx"));
    }

    void applyAndSaveWaitsForTheVerdict()
    {
        simplify([](QDialog &dialog) { WindowDriver::finishWith(dialog, "Apply and Save"); });
        QCOMPARE(load(m_ui->folder.read("m.onnx"))->graph->nodes.size(), 2U);
    }

    void onlyTheSelectionIsSimplified()
    {
        m_ui->clickRow("tree", "Identity first");
        m_ui->clickRow("tree", "Mul scale", Qt::ControlModifier);
        simplify([](QDialog &dialog) { WindowDriver::finishWith(dialog, "Apply"); });
        QCOMPARE(nodeCount(), 4U);
        QCOMPARE(m_ui->document().model()->graph->nodes[1]->name(), "second");
    }

    void anInputIsFrozenAndAParameterMadeConstant()
    {
        m_ui->clickRow("tree", "gain");
        m_ui->onDialog([&](QDialog &) {
            m_ui->type("2.5");
            m_ui->press(Qt::Key_Return);
        });
        m_ui->clickRow("Actions", "Freeze it to a value");
        QCOMPARE(m_ui->parameter("scale", "B"), "2.5");
        m_ui->clickRow("tree", "Reshape flat");
        m_ui->widget<QLineEdit>("shape").setFocus();
        m_ui->press(Qt::ALT | Qt::Key_K);
        QCOMPARE(nodeCount(), 4U);
        QCOMPARE(m_ui->parameter("flat", "shape"), "6");
    }
};

REGISTER_SUITE(SimplifyWindowTest)

} // namespace smith::test

#include "simplify_window_test.moc"
