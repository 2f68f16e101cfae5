// Editing values, versions and long texts in the inspector, and the dialogs that add or rewire a
// node.
#include "core/base/text.h"
#include "core/model/tensor/type_text.h"
#include "tests/support/suite.h"
#include "tests/ui/support/window_driver.h"
#include "ui/canvas/graph_panel.h"
#include "ui/charts/bar_chart.h"
#include "ui/properties/text_pages.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

#include <QListView>
#include <QPlainTextEdit>
#include <QTextBrowser>
#include <QToolButton>

namespace smith::test {

class DeclarationsTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    const Graph &graph() const { return *m_ui->document().model()->graph; }
    static std::string typeOf(const Ref<ValueInfo> &info)
    {
        return formatType(info->proto().type());
    }

    void enter(const QString &row, const QString &text)
    {
        m_ui->typeInto(row, text);
        m_ui->press(Qt::Key_Return);
    }

    void reopen(const onnx::ModelProto &model)
    {
        m_ui->window.closeCurrentTab();
        m_ui->open(model);
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(
            R"(g (float[1,4] a, float[1,4] b) => (float[Top_dim_0,2] y) <int64[1] k = {2}> {
            [sum] s = Add (a, b)
            [act] r = Relu (s)
            [top] y, places = TopK (r, k) })"));
    }
    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void f2RenamesAValueInPlace()
    {
        m_ui->clickRow("tree", "a");
        m_ui->press(Qt::Key_F2);
        m_ui->type("b");
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window), "is taken");
        m_ui->type("ias");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(graph().nodes[0]->input(0), "bias");
        QCOMPARE(m_ui->document().selection().value, "bias");
    }

    void theSizesOfSeveralInputsAreEditedTogether()
    {
        m_ui->clickRow("tree", "a");
        m_ui->clickRow("tree", "b", Qt::ControlModifier);
        enter("size 1", "6");
        QCOMPARE(m_ui->document().history().position(), 1U);
        enter("size 0", "batch");
        QCOMPARE(typeOf(graph().inputs[0]) + typeOf(graph().inputs[1]),
                 "float32[batch,6]float32[batch,6]");
    }

    void oneClickDeclaresTheInferredType()
    {
        m_ui->clickRow("tree", "y");
        m_ui->clickRow("Actions", "Declare the inferred type");
        QCOMPARE(typeOf(graph().outputs[0]), "float32[1,2]");
        m_ui->answer("is float32[1,2]", "OK");
        enter("type", "[1,3]");
    }

    void anyOutputOfANodeIsSelectedProbedAndMadeAnOutput()
    {
        m_ui->find("top");
        m_ui->clickRow("Outputs", "Indices places");
        m_ui->clickRow("Actions", "Probe its values");
        QCOMPARE(m_ui->document().results().values.front().name, "places");
        m_ui->clickRow("Actions", "Make it an output");
        QCOMPARE(typeOf(graph().outputs[1]), "int64[1,2]");
    }

    void theModelsPageEditsTheOpsetAndShowsTheTotals()
    {
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window), "Parameters\n1 in 8 bytes\nMACs\n0");
        enter("Opset", "19");
        QCOMPARE(opsetVersion(*m_ui->document().model(), {}, ""), 19);
        QVERIFY(m_ui->window.findChild<QWidget *>("custom") ==
                nullptr); // no node is of that domain
        must(m_ui->document().submit(
            editFrom("replace_operator { target { query: 'at:0' } op: 'custom.Mine' }")));
        m_ui->settle();
        enter("custom", "3");
        QCOMPARE(opsetVersion(*m_ui->document().model(), {}, "custom"), 3);
    }

    void aNodeIsInsertedAfterEachOfSeveralAndReadsAValue()
    {
        m_ui->document().select(Selection::ofNodes({graph().nodes[0]->id, graph().nodes[1]->id}));
        m_ui->onDialog([this](QDialog &dialog) {
            const QSize size = dialog.size();
            QTest::keyClicks(QApplication::focusWidget(), "resize");
            QVERIFY(m_ui->widget<QComboBox>("mode", &dialog).findText("linear") >= 0);
            VERIFY_CONTAINS(WindowDriver::textOf(dialog), "Resize the input tensor");
            QCOMPARE(dialog.size(), size);
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_A, Qt::ControlModifier);
            QTest::keyClicks(QApplication::focusWidget(), "mul");
            auto &other = m_ui->widget<QComboBox>("B", &dialog);
            other.setCurrentIndex(other.findText("a"));
            QTest::keyClick(&other, Qt::Key_Return);
            QTRY_VERIFY2(!dialog.isVisible(), qPrintable(WindowDriver::textOf(dialog)));
        });
        m_ui->press(Qt::CTRL | Qt::Key_N);
        QCOMPARE(graph().nodes.size(), 5U);
        QCOMPARE(graph().nodes[3]->input(1), "a");
    }

    void rewireOffersTheNearestValuesAndNoCycle()
    {
        m_ui->find("act");
        m_ui->onDialog([this](QDialog &dialog) {
            const QAbstractItemModel &choices =
                *m_ui->widget<QListView>("choices", &dialog).model();
            QStringList rows;
            for (int row = 0; row < choices.rowCount(); ++row)
                rows.append(choices.index(row, 0).data().toString() + " " +
                            choices.index(row, 0).data(TrailerRole).toString());
            QCOMPARE(rows, (QStringList{"s float32[1,4]", "a float32[1,4]", "b float32[1,4]",
                                        "k int64[1]"}));
        });
        m_ui->clickRow("Inputs", "Rewire an input…");
    }

    void theProblemsPanelOpensWithItsFixes()
    {
        reopen(parseModel("g (float[2,3] x, float[1] w = {2}) => (float[2,1] y) { m = Mul (x, w) y "
                          "= ReduceMean <axes = [1]> (m) }",
                          18));
        m_ui->clickRow("problems", "Move the attributes that have become inputs");
        m_ui->clickRow("problems",
                       "Take 1 weight off the inputs, so that runtimes treat them as constants");
        QCOMPARE(m_ui->rowsOf("problems"), QStringList{"No problems."});
    }

    void aValueThatDoesNotFitBesideItsNameGetsTheWholeRow()
    {
        reopen(parseModel(
            R"(g (float[2] x) => (float[2] y) { [it] y = custom.Op <coordinate_transformation_mode = "pytorch_half_pixel_and_more", end = 9223372036854775807> (x) })"));
        m_ui->find("it");
        for (const char *name : {"coordinate_transformation_mode", "end"}) {
            const auto &cell = m_ui->widget<QLineEdit>(name);
            QCOMPARE_GT(cell.width(), cell.fontMetrics().horizontalAdvance(cell.text()) + 12);
        }
    }

    void documentationHasNoTagsOrTables()
    {
        reopen(parseModel(
            "g (float[2] x, int64 i) => (int64 y) { [pick] p = Gather (x, i) [label] "
            "y = ai.onnx.ml.LabelEncoder <keys_floats = [1.0], values_int64s = [2]> (p) }"));
        m_ui->clickRow("problems", "Import ai.onnx.ml at opset 4");
        m_ui->find("pick");
        QTest::mouseClick(&m_ui->widget("fold"), Qt::LeftButton);
        for (const auto &[node, part] :
             {std::pair{"pick", "data shape: (P, Q)"}, {"label", "Maps each element"}}) {
            m_ui->find(node);
            const QString text = m_ui->widget<QTextBrowser>("Documentation").toPlainText();
            VERIFY_CONTAINS(text, part);
            QVERIFY2(!text.contains("<br") && !text.contains("---"), qPrintable(text));
        }
    }

    void aLongValueIsEditedByPagesAndNothingElseChanges()
    {
        onnx::ModelProto model = protoOf(m_ui->document().model());
        const std::string text = joined(std::views::iota(0, 40'000), " ",
                                        [](int index) { return formatted("é{}", index); });
        for (int index = 0; index < 60; ++index) {
            onnx::StringStringEntryProto &entry = *model.add_metadata_props();
            entry.set_key(formatted("key{}", index));
            entry.set_value(index == 30 ? text : "short");
        }
        reopen(model);
        QTest::mouseClick(&m_ui->widget<QToolButton>("Next Page"), Qt::LeftButton);
        m_ui->settle();
        m_ui->widget<QLineEdit>("key30").setFocus();
        m_ui->onDialog([this](QDialog &dialog) {
            auto &find = m_ui->widget<QLineEdit>("find", &dialog);
            find.setFocus();
            QTest::keyClicks(&find, "31234");
            QTest::keyClick(&find, Qt::Key_Return);
            QTest::keyClicks(dialog.findChild<QPlainTextEdit *>(), "found");
            WindowDriver::clickButton(dialog, "Apply");
            QTRY_VERIFY(!dialog.isVisible());
        });
        m_ui->press(Qt::Key_F4);
        QVERIFY(m_ui->document().model()->proto().metadata_props(30).value() ==
                std::string(text).replace(text.find("31234"), 5, "found"));
    }

    void pagesKnowTheirLines()
    {
        const std::string lines = joined(std::views::iota(0, 30'000), "\n",
                                         [](int index) { return std::to_string(index); });
        TextPages pages(lines);
        QVERIFY(pages.whole() == lines);
        for (std::size_t page = 0; page < pages.count(); ++page) {
            QCOMPARE(pages.firstLineOf(page), std::stoul(pages[page]));
            QCOMPARE(pages.pageOfLine(pages.firstLineOf(page)), page);
            QCOMPARE(pages.placeOf(pages.offsetOf(page)).page, page);
        }
    }

    void theOthersOfAChartOpen()
    {
        std::string nodes;
        for (int index = 0;
             const char *op : {"Abs", "Neg", "Relu", "Exp", "Sin", "Cos", "Tan", "Tanh", "Erf",
                               "Floor", "Ceil", "Round", "Sign", "Elu"}) {
            nodes += formatted("v{} = {} (v{}) ", index + 1, op, index);
            ++index;
        }
        reopen(parseModel("g (float[2] v0) => (float[2] v14) {" + nodes + "}"));
        m_ui->press(Qt::CTRL | Qt::Key_4);
        auto &chart = m_ui->widget<BarChart>("Operators");
        QCOMPARE(chart.bars().back().label, "3 others");
        QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.rowRect(11).center());
        QCOMPARE(chart.bars().size(), 14U);
    }
};

REGISTER_SUITE(DeclarationsTest)

} // namespace smith::test

#include "declarations_test.moc"
