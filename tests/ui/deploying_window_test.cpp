// Building a model and getting it ready to deploy, by keys, clicks and drops.
#include "core/base/text.h"
#include "core/model/tensor/type_text.h"
#include "tests/ui/support/window_driver.h"
#include "ui/canvas/graph_panel.h"
#include "ui/charts/layer_chart.h"
#include "ui/charts/picture_chart.h"
#include "ui/editing/clipboard.h"
#include "ui/theme/theme.h"

#include <QClipboard>
#include <QComboBox>
#include <QGraphicsScene>
#include <QMimeData>
#include <QTreeView>

namespace smith::test {

class DeployingWindowTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    std::string operators() const { return operatorsOf(*m_ui->document().model()); }
    void choose(const char *command)
    {
        m_ui->window.findChild<QAction *>(command)->trigger();
        m_ui->settle();
    }
    void applyNextDialog()
    {
        m_ui->onDialog([](QDialog &dialog) { WindowDriver::finishWith(dialog, "Apply"); });
    }
    void dropOnCanvas(const Path &path)
    {
        const Canvas &canvas = m_ui->window.currentPage()->graph().canvas();
        const QPoint point = canvas.mapTo(&m_ui->window, QPoint(20, 20));
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
        QDragEnterEvent enter(point, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop(point, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&m_ui->window, &enter);
        QApplication::sendEvent(&m_ui->window, &drop);
        m_ui->settle();
    }
    void openSecond(const std::string &text)
    {
        m_ui->window.open(m_ui->folder.write("second.onnx", parseModel(text)));
        m_ui->settle();
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        onnx::ModelProto model =
            parseModel(R"(g (float[1,3,8,8] x) => (float[1,3] y) <float gain = {1.1}> {
[gate] s = Sigmoid (x) a = Mul (x, s) [act] b = HardSwish (a) [pool] p = GlobalAveragePool (b) [scale] m = Mul (p, gain) [flat] y = Flatten (m) })");
        onnx::StringStringEntryProto &labels = *model.add_metadata_props();
        labels.set_key("names");
        labels.set_value("{0: 'red', 1: 'green', 2: 'blue'}");
        m_ui->open(model);
    }

    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void aBlockIsCopiedFromOneTabIntoAnother()
    {
        m_ui->clickRow("tree", "SiLU");
        m_ui->press(Qt::CTRL | Qt::Key_C);
        QVERIFY(QApplication::clipboard()->mimeData()->hasFormat(onnxMimeType));
        VERIFY_CONTAINS(QApplication::clipboard()->text(), "Sigmoid (x)");
        openSecond(
            "g (float[1,3,8,8] x) => (float[1,3,8,8] y) { [first] n = Neg (x) y = Abs (n) }");
        m_ui->clickRow("tree", "Neg first");
        m_ui->press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(operators(), "Neg Sigmoid Mul Abs");
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(operators(), "Neg Abs");
    }

    void nodesAreCutDuplicatedAndAskWhatTheyRead()
    {
        m_ui->clickRow("tree", "HardSwish act");
        m_ui->press(Qt::CTRL | Qt::Key_X);
        QCOMPARE(operators(), "Sigmoid Mul GlobalAveragePool Mul Flatten");
        m_ui->clickRow("tree", "Flatten flat");
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_V);
        QCOMPARE(operators(), "Sigmoid Mul GlobalAveragePool Mul Flatten Flatten");
        QApplication::clipboard()->setText("z = Add (u, p)");
        m_ui->clickRow("tree", "Mul scale");
        m_ui->onDialog([](QDialog &dialog) {
            QCOMPARE(dialog.findChildren<QComboBox *>().front()->currentText(), "m");
            WindowDriver::finishWith(dialog, "Apply");
        });
        m_ui->press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(operators(), "Sigmoid Mul GlobalAveragePool Mul Add Flatten Flatten");
    }

    void aModelThatIsDroppedOnTheCanvasIsJoinedOrOpened()
    {
        const Path head = m_ui->folder.write(
            "head.onnx", parseModel("g (float[1,3] f) => (float[1,3] z) { z = Softmax (f) }"));
        applyNextDialog();
        dropOnCanvas(head);
        QVERIFY(operators().ends_with("Flatten Softmax"));
        m_ui->onDialog(
            [](QDialog &dialog) { WindowDriver::clickButton(dialog, "Open It in a Tab"); });
        dropOnCanvas(head);
        QCOMPARE(m_ui->document().title(), "head.onnx");
    }

    void stepsAreAddedFromAPresetAndVerified()
    {
        m_ui->onDialog([](QDialog &dialog) {
            WindowDriver::clickButton(dialog, "ImageNet");
            WindowDriver::finishWith(dialog, "Apply");
        });
        choose("preprocess");
        applyNextDialog();
        choose("postprocess");
        QCOMPARE(formatType(m_ui->document().model()->graph->inputs[0]->proto().type()),
                 "uint8[1,8,8,3]");
        QVERIFY(operators().starts_with("Transpose Cast Div Sub Div Sigmoid") &&
                operators().ends_with("Softmax"));
        m_ui->press(Qt::Key_F9);
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window), "are identical");
    }

    void aTargetsProblemsFollowEditsAndBlockNone()
    {
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_M);
        m_ui->folder.write("npu.txt", "Sigmoid Mul HardSigmoid GlobalAveragePool Flatten");
        m_ui->chooseFile("npu.txt");
        m_ui->widget<QComboBox>("target").setFocus();
        m_ui->press(Qt::Key_Down);
        VERIFY_CONTAINS(m_ui->rowsOf("problems").join('\n'), "npu.txt does not run HardSwish");
        m_ui->clickRow("problems", "Fit the model to npu.txt");
        QCOMPARE(operators(), "Sigmoid Mul HardSigmoid Mul GlobalAveragePool Mul Flatten");
        VERIFY_CONTAINS(m_ui->rowsOf("problems").join('\n'), "No problems");
        must(m_ui->document().submit(
            {editFrom("insert_node { op: 'Abs' after: 'm' }"), Submission::Origin::Command}));
        m_ui->chooseFile("deployed.onnx");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        VERIFY_CONTAINS(m_ui->rowsOf("problems").join('\n'), "does not run Abs");
        QVERIFY(!m_ui->document().history().isModified());
    }

    void aLayerIsKeptInFloat32FromItsPointOnTheCurve()
    {
        applyNextDialog();
        choose("precision");
        QCOMPARE(m_ui->document().model()->graph->initializers[0]->proto().data_type(),
                 onnx::TensorProto::FLOAT16);
        m_ui->chooseFile("deployed.onnx");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        m_ui->press(Qt::SHIFT | Qt::Key_F9);
        auto &chart = m_ui->widget<LayerChart>("Error along the model");
        const auto scale = static_cast<std::size_t>(
            std::ranges::find(chart.points(), "scale", &LayerChart::Point::label) -
            chart.points().begin());
        QVERIFY(m_ui->document().overlay() && scale < chart.points().size());
        QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.positionOf(scale).toPoint());
        QCOMPARE(m_ui->widget<QTreeView>("Layers", chart.parentWidget())
                     .currentIndex()
                     .data()
                     .toString(),
                 "scale");
        m_ui->settle();
        WindowDriver::clickButton(m_ui->window, "Keep in float32");
        m_ui->settle();
        QCOMPARE(m_ui->document().model()->graph->initializers[0]->proto().data_type(),
                 onnx::TensorProto::FLOAT);
        QVERIFY(std::ranges::any_of(chart.points(), [](const LayerChart::Point &point) {
            return point.formerError.has_value();
        }));
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->window),
                        "Against the model before the conversion");

        // A recipe and the journal have the one conversion, and Undo has both.
        const History &history = m_ui->document().history();
        QVERIFY(!history.stepsSinceSave());
        const std::vector<History::Step> steps = history.stepsSinceOpening();
        QCOMPARE(steps.size(), 1U);
        QCOMPARE(bytesOf(edited(history.steps().front().model, steps.front().edit)),
                 bytesOf(history.current()));
        choose("undo");
        QCOMPARE(history.current(), history.saved());
    }

    void fusingRaisesTheOpsetIfAsked()
    {
        m_ui->onDialog([](QDialog &dialog) {
            dialog.findChildren<QComboBox *>().back()->setCurrentText("24, which adds SiLU");
            WindowDriver::finishWith(dialog, "Apply");
        });
        choose("fuse");
        QVERIFY(operators().starts_with("Swish HardSwish"));
        QCOMPARE(m_ui->document().history().position(), 1U);
    }

    void droppedPicturesGiveClassesAndPictures()
    {
        std::filesystem::create_directory(m_ui->folder / "photos");
        for (const auto &[name, color] :
             {std::pair{"photos/a.jpg", Qt::green}, {"photos/b.png", Qt::blue}}) {
            QImage image(40, 30, QImage::Format_RGB32);
            image.fill(color);
            QVERIFY(image.save(QString::fromStdString(m_ui->folder / name)));
        }
        dropOnCanvas(m_ui->folder / "photos");
        VERIFY_CONTAINS(m_ui->rowsOf("Results list").at(1), "green");
        WindowDriver::clickButton(m_ui->window, "Next Sample");
        m_ui->settle();
        VERIFY_CONTAINS(m_ui->rowsOf("Results list").at(1), "blue");
        QCOMPARE(
            static_cast<PictureChart &>(m_ui->widget("The given picture")).picture().pixel(4, 4),
            qRgb(0, 0, 255));
        m_ui->onDialog([](QDialog &dialog) {
            QTRY_VERIFY(WindowDriver::textOf(dialog).contains("2 samples"));
            QCOMPARE_GT(
                qGreen(static_cast<PictureChart &>(*dialog.findChild<QGraphicsScene *>()->parent())
                           .picture()
                           .pixel(4, 4)),
                250);
            dialog.reject();
        });
        m_ui->press(Qt::SHIFT | Qt::Key_F6);
        openSecond("g (float[1,3,8,8] x) => (float[1,3,8,8] y) { y = Identity (x) }");
        dropOnCanvas(m_ui->folder / "photos/b.png");
        QCOMPARE(static_cast<PictureChart &>(m_ui->widget("Picture")).picture().pixel(4, 4),
                 qRgb(0, 0, 255));
    }

    void aChangeOfThemeReachesHiddenTabs()
    {
        const QWidget &filter = m_ui->widget("filter");
        openSecond("g (float[1] x) => (float[1] y) { y = Neg (x) }");
        applyTheme(ThemeChoice::Dark);
        QCOMPARE(m_ui->widget("filter").palette().color(QPalette::Base), Theme::dark().base);
        QTRY_COMPARE(filter.palette().color(QPalette::Base), Theme::dark().base);
        applyTheme(ThemeChoice::Light);
    }
};

REGISTER_SUITE(DeployingWindowTest)

} // namespace smith::test

#include "deploying_window_test.moc"
