#include "core/analysis/query/find_tensor.h"
#include "core/model/literals/tensor_text.h"
#include "core/model/tensor/tensor_place.h"
#include "tests/ui/support/window_driver.h"
#include "ui/charts/bar_chart.h"
#include "ui/charts/chart_picture.h"
#include "ui/charts/heat_map_chart.h"
#include "ui/charts/histogram_chart.h"
#include "ui/tensor/tensor_grid.h"
#include "ui/text/text_viewer.h"

#include <QAction>
#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QTabWidget>

namespace smith::test {

class TabsTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    std::string values() const
    {
        return formatTensor(must(readTensorValues(
            must(dataOf(must(findTensor(*m_ui->document().model(), "w")).tensor)))));
    }
    QString label(const QString &name) const { return m_ui->widget<QLabel>(name).text(); }

    void showTensorOf(const QString &node)
    {
        m_ui->find(node);
        m_ui->press(Qt::CTRL | Qt::Key_6);
    }

    void choose(const QString &box, const QString &item)
    {
        auto &combo = m_ui->widget<QComboBox>(box);
        combo.setCurrentText(item);
        Q_EMIT combo.activated(combo.currentIndex());
        m_ui->settle();
    }

    void trigger(const QString &id)
    {
        m_ui->window.findChild<QAction *>(id)->trigger();
        m_ui->settle();
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        onnx::ModelProto model = parseModel(
            R"(g (float[N,2] x) => (float[N,3] y) <int8[2,3] w = {1, 2, 3, 4, 5, 6}, float s = {0.5}> {
            [dq] f = DequantizeLinear (w, s) ["<b>product"] t = MatMul (x, f) [one] u = Elu (t) [two] y = Elu (u) })");
        m_ui->open(model);
    }

    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void aCellIsTypedCheckedAndUndone()
    {
        showTensorOf("product");
        QCOMPARE(label("Max"), "6");
        m_ui->press(Qt::Key_Right);
        m_ui->type("300");
        m_ui->press(Qt::Key_Return);
        VERIFY_CONTAINS(label("cellReport"), "outside the range of int8");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QVERIFY(m_ui->widget<QLineEdit>("Cell").hasFocus());
        m_ui->press(Qt::Key_Backspace);
        m_ui->press(Qt::Key_Return);
        QCOMPARE(values(), "1, 30, 3, 4, 5, 6");
        QCOMPARE(label("Max"), "30");
        QCOMPARE(label("cellReport"), "[1, 1] = 5");
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(label("Max"), "6");
    }

    void aBlockIsCopiedPastedAndFilledOnTheChosenAxes()
    {
        showTensorOf("dq");
        choose("Rows", "axis 1 (3)");
        auto &grid = m_ui->widget<TensorGrid>("Values");
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, {}, grid.cellRect({0, 0}).center());
        QTest::mouseClick(grid.viewport(), Qt::LeftButton, Qt::ShiftModifier,
                          grid.cellRect({1, 1}).center());
        m_ui->press(Qt::CTRL | Qt::Key_C);
        QCOMPARE(QApplication::clipboard()->text(), "1\t4\n2\t5\n");
        m_ui->type("0");
        m_ui->press(Qt::CTRL | Qt::Key_Return);
        QCOMPARE(values(), "0, 0, 3, 0, 0, 6");
        m_ui->press(Qt::Key_Left);
        m_ui->press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(values(), "0, 1, 2, 0, 4, 5");
        QCOMPARE(m_ui->document().history().position(), 2U);
    }

    void theDequantisedViewIsReadOnly()
    {
        showTensorOf("dq");
        for (QCheckBox *box : m_ui->window.findChildren<QCheckBox *>()) {
            if (box->text() == "Dequantised")
                box->click();
        }
        m_ui->settle();
        QCOMPARE(label("Max"), "3");
        m_ui->widget<TensorGrid>("Values").setFocus();
        m_ui->type("9");
        VERIFY_CONTAINS(label("cellReport"), "cannot be edited");
    }

    void packedWeightsOpenAsTheNumbersThatTheyHold()
    {
        onnx::ModelProto model = parseModel(
            R"(g (float[1,16] x) => (float[1,1] y) <uint8[1,1,8] w = {136, 136, 136, 136, 136, 136, 136, 248}, float[1] s = {0.5}> {
            [packed] y = com.microsoft.MatMulNBits <K = 16, N = 1, bits = 4, block_size = 16> (x, w, s) })");
        model.mutable_opset_import(1)->set_domain("com.microsoft");
        m_ui = nullptr;
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(model);
        showTensorOf("packed");
        QCOMPARE(label("Max"), "3.5");
    }

    void theHistogramZoomsAndTheHeatMapLeadsToACell()
    {
        showTensorOf("dq");
        auto &histogram = m_ui->widget<HistogramChart>("Histogram");
        QCOMPARE(histogram.histogram().counts.size(), 6U);
        histogram.setFocus();
        m_ui->press(Qt::Key_Plus);
        QCOMPARE(histogram.histogram().counts, (std::vector<std::uint64_t>{0, 1, 1, 1}));
        m_ui->press(Qt::Key_Escape);
        QCOMPARE(histogram.histogram().counts.size(), 6U);
        static_cast<QTabWidget *>(histogram.parent()->parent())->setCurrentIndex(1);
        m_ui->settle();
        auto &map = m_ui->widget<HeatMapChart>("Heat map");
        QTest::mouseClick(&map, Qt::LeftButton, {},
                          map.mapRect().bottomLeft().toPoint() + QPoint(3, -3));
        QCOMPARE(label("cellReport"), "[1, 0] = 4");
    }

    void theGridReachesTheEndOfMoreRowsThan32BitsCount()
    {
        const TensorData tensor = must(parseTensorData("int8[5000000000] fill 7", {}, UINT64_MAX));
        TensorGrid grid;
        std::string report;
        connect(&grid, &TensorGrid::reported, this,
                [&](const Result<std::string> &text) { report = must(text); });
        grid.showPlane(tensor, defaultPlane(tensor.dims), {});
        grid.show();
        QTest::keyClick(&grid, Qt::Key_End, Qt::ControlModifier);
        QCOMPARE(report, "[4999999999] = 7");
        QVERIFY(grid.viewport()->rect().contains(grid.cellRect({4'999'999'999, 0})));
    }

    void aTensorIsExportedAndImported()
    {
        showTensorOf("dq");
        m_ui->chooseFile("w.npy");
        trigger("exportTensor");
        m_ui->widget<TensorGrid>("Values").setFocus();
        m_ui->type("9");
        m_ui->press(Qt::Key_Return);
        m_ui->chooseFile("w.npy");
        trigger("importTensor");
        QCOMPARE(values(), "1, 2, 3, 4, 5, 6");
        QCOMPARE(m_ui->document().history().position(), 2U);
    }

    void aBarSelectsItsNodesAndItsLabelStaysText()
    {
        m_ui->press(Qt::CTRL | Qt::Key_4);
        QCOMPARE(label("Parameters"), "7");
        m_ui->document().setSizes({{"N", 10}});
        m_ui->settle();
        QCOMPARE(label("MACs"), "60");
        auto &operators = m_ui->widget<BarChart>("Operators");
        QCOMPARE(operators.bars().front().label, "Elu");
        QTest::mouseClick(&operators, Qt::LeftButton, {}, operators.rowRect(0).center());
        QCOMPARE(m_ui->document().selection().nodes.size(), 2U);
        VERIFY_CONTAINS(chartPicture(m_ui->widget("Multiply-accumulates by module"), "Cost",
                                     PictureFormat::Svg),
                        "&lt;b&gt;product</text>");
        VERIFY_CONTAINS(label("scanVerdict"), "No weight");
    }

    void theTextFollowsTheSelectionAndIsSearched()
    {
        m_ui->press(Qt::CTRL | Qt::Key_5);
        auto &viewer = m_ui->widget<TextViewer>("Text");
        m_ui->press(Qt::CTRL | Qt::Key_F);
        m_ui->type("ELU");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(label("matchCount"), "2 of 2");
        QCOMPARE(viewer.selectedText(), "Elu");
        m_ui->find("one");
        choose("Format", "onnxtxt");
        QCOMPARE(viewer.text()->text, "selection () => () {\n  [one] u = Elu (t)\n}\n");
    }

    void aNodeIsEditedAsTextInOneStep()
    {
        m_ui->find("one");
        m_ui->onDialog([](QDialog &dialog) {
            auto &edit = *dialog.findChild<QPlainTextEdit *>();
            QTest::keyClicks(&edit, "doc_strin: 'note' ");
            QTest::keyClick(&edit, Qt::Key_Return, Qt::ControlModifier);
            VERIFY_CONTAINS(WindowDriver::textOf(dialog), "ine 1, column 10");
            QTest::keyClicks(&edit, "g");
            QTest::keyClick(&edit, Qt::Key_Return, Qt::ControlModifier);
        });
        m_ui->press(Qt::CTRL | Qt::Key_T);
        QCOMPARE(protoOf(m_ui->document().model()).graph().node(2).doc_string(), "note");
        QCOMPARE(m_ui->document().history().position(), 1U);
    }

    void savingAsTextAsksBeforeLosingAnything()
    {
        Edit edit;
        edit.as<proto::SetNodeText>().mutable_target()->set_query("one");
        edit.as<proto::SetNodeText>().set_text(
            "input: 't' output: 'u' op_type: 'Elu' doc_string: 'note'");
        must(m_ui->document().submit(edit));
        m_ui->chooseFile("m.onnxtxt");
        m_ui->answer("doc_string of 1 node", "Save Anyway");
        trigger("saveAs");
        VERIFY_CONTAINS(m_ui->folder.read("m.onnxtxt"), "u = Elu (t)");
    }
};

REGISTER_SUITE(TabsTest)

} // namespace smith::test

#include "tabs_test.moc"
