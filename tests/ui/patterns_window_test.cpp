// Blocks, rules, fusing and expanding, by keys and clicks.
#include "core/base/text.h"
#include "tests/ui/support/window_driver.h"
#include "ui/canvas/graph_panel.h"
#include "ui/canvas/graph_view.h"

#include <QLineEdit>
#include <QPlainTextEdit>

namespace smith::test {

class PatternsWindowTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    std::string operators() const { return operatorsOf(*m_ui->document().model()); }
    std::string cards() const
    {
        return joined(m_ui->window.currentPage()->graph().view().scene()->faces, " ",
                      std::mem_fn(&CardFace::title));
    }
    void choose(const char *command)
    {
        m_ui->window.findChild<QAction *>(command)->trigger();
        m_ui->settle();
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(
            R"(g (float[N,4] x) => (float[N,4] y) <float two = {2}, float eps = {0.1}, int64[1] last = {-1}> {
            [first] a = HardSwish (x) q = Pow (a, two) v = ReduceMean (q, last) [guard] e = Add (v, eps) s = Sqrt (e) n = Div (a, s)
            [second] b = HardSwish (n) [sizes] z = Shape (x) y = Expand (b, z) })",
            23, 10));
    }

    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void aRuleIsMadeFromTheSelectionAndApplied()
    {
        m_ui->clickRow("tree", "HardSwish first");
        m_ui->onDialog([&](QDialog &dialog) {
            VERIFY_CONTAINS(m_ui->widget<QPlainTextEdit>("Rule", &dialog).toPlainText(),
                            "find (x) => (y) {\n  y = HardSwish (x)");
            m_ui->press(Qt::SHIFT | Qt::Key_End);
            m_ui->type("g = HardSigmoid <alpha = 0.16666667> (x) y = Mul (x, ");
            QTRY_VERIFY(WindowDriver::textOf(dialog).contains("line 7"));
            m_ui->type("g)");
            QTRY_VERIFY_WITH_TIMEOUT(
                WindowDriver::textOf(dialog).contains("Replaced 2 matches\nVerified"), 60'000);
            QCOMPARE(m_ui->document().overlay()->entries.size(), 2U);
            m_ui->press(Qt::CTRL | Qt::Key_Return);
        });
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_H);
        QCOMPARE(operators(),
                 "HardSigmoid Mul Pow ReduceMean Add Sqrt Div HardSigmoid Mul Shape Expand");
        QVERIFY(!m_ui->document().overlay());
    }

    void aBlockIsOneCardWhoseConstantsAreEdited()
    {
        QCOMPARE(cards(), "x HardSwish RMSNorm HardSwish Expand y");
        m_ui->clickRow("tree", "RMSNorm");
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window), "mean of x²");
        m_ui->typeInto("epsilon", "0.5");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->parameter("guard", "B"), "0.5");
    }

    void aHiddenNodeShowsWhenItIsSelectedOrAllAre()
    {
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_D);
        VERIFY_CONTAINS(cards(), "Shape");
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_D);
        QVERIFY(!cards().contains("Shape"));
        m_ui->clickRow("tree", "Shape sizes");
        VERIFY_CONTAINS(cards(), "Shape");
    }

    void blocksFuseAndOperatorsExpand()
    {
        const auto apply = [](QDialog &dialog) { WindowDriver::finishWith(dialog, "Apply"); };
        m_ui->onDialog(apply);
        choose("fuse");
        QCOMPARE(operators(), "HardSwish RMSNormalization HardSwish Shape Expand");
        m_ui->clickRow("tree", "HardSwish second");
        m_ui->onDialog(apply);
        choose("expandNodes");
        QCOMPARE(operators(), "HardSwish RMSNormalization HardSigmoid Mul Shape Expand");
    }
};

REGISTER_SUITE(PatternsWindowTest)

} // namespace smith::test

#include "patterns_window_test.moc"
