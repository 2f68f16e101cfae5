#include "core/model/tensor/type_text.h"
#include "tests/ui/support/window_driver.h"
#include "ui/canvas/graph_panel.h"
#include "ui/canvas/wire_labels.h"
#include "ui/properties/property_row.h"
#include "ui/tensor/tensor_grid.h"
#include "ui/widgets/row_delegate.h"

#include <QApplication>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QDir>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QTabWidget>
#include <QTextBlock>
#include <QTextBrowser>

namespace smith::test {

class HandEditingTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    static constexpr auto halving =
        R"(g (float[batch_size,3,?,?] x) => (float[?,3,?,?] y) <float[4] twice = {1, 1, 2, 2}> {
    [down] a = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (x) [up] b = Resize (a, , twice) [sum] y = Add (x, b) })";
    static constexpr auto chain = R"(g (float[2] x) => (float[2] y) <float[2] w = {3, 4}> {
    [first] a = Relu (x) [second] b = Neg (a) [third] c = Elu (b) [last] y = Mul (c, w) })";

    GraphPanel &panel() const { return m_ui->window.currentPage()->graph(); }
    const Scene &scene() const { return *panel().view().scene(); }
    const Node &node(const std::string &name) const
    {
        return nodeAt(*m_ui->document().model(), nodeNamed(m_ui->document().model(), name));
    }
    QPoint inView(QPointF point) const
    {
        return panel().view().camera().toView(point, panel().canvas().size()).toPoint();
    }

    QRectF cardOf(const std::string &title) const
    {
        return scene()
            .arrangement.boxes
            .at(static_cast<std::size_t>(std::ranges::find(scene().faces, title, &CardFace::title) -
                                         scene().faces.begin()))
            .rect;
    }

    QPoint outputOf(const std::string &title) const
    {
        return inView({cardOf(title).center().x(), cardOf(title).bottom()});
    }

    void drag(QPoint from, QPoint to)
    {
        QTest::mousePress(&panel().canvas(), Qt::LeftButton, {}, from);
        QTest::mouseMove(&panel().canvas(), to);
        panel().canvas().repaint();
        QTest::mouseRelease(&panel().canvas(), Qt::LeftButton, {}, to);
        m_ui->settle();
    }

    void typeIntoDialog(const QString &text)
    {
        m_ui->onDialog([=](QDialog &dialog) {
            for (const QChar character : text)
                QTest::keyClick(QApplication::focusWidget(), character.toLatin1());
            WindowDriver::finishWith(dialog, "Apply");
        });
    }

    std::string wireLabels() const
    {
        std::string labels;
        for (Index outlet = 0; outlet < scene().arrangement.outlets.size(); ++outlet)
            labels += outletLabel(scene(), panel().view().marks(), outlet) + " ";
        return labels;
    }

    void typeSize(const QString &alias, const QString &text)
    {
        auto &field = m_ui->widget<QLineEdit>("Size " + alias);
        field.setFocus();
        field.selectAll();
        m_ui->type(text);
        m_ui->press(Qt::Key_Return);
    }

private Q_SLOTS:
    void init() { m_ui = std::make_unique<WindowDriver>(); }
    void cleanup() { m_ui.reset(); }

    void oneSetOfSizesFeedsWiresProblemsAndRuns()
    {
        m_ui->open(parseModel(halving));
        VERIFY_CONTAINS(wireLabels(), "batch×3×H/2×W/2");
        VERIFY_CONTAINS(m_ui->widget<QLabel>("sizeSummary").text(), "H and W must be even");
        typeSize("H", "15");
        VERIFY_CONTAINS(m_ui->widget<QLabel>("sizeSummary").text(), "does not run at these sizes");
        QCOMPARE(m_ui->document().assessment()->problems.at(0).nodeLabel, "sum");
        typeSize("H", "tall");
        VERIFY_CONTAINS(m_ui->widget<QLabel>("sizeSummary").text(), "tall");
        typeSize("H", "16");
        typeSize("W", "12");
        VERIFY_CONTAINS(wireLabels(), "batch×3×8×6");
        QVERIFY(!m_ui->document().history().isModified());

        m_ui->press(Qt::Key_F6);
        QCOMPARE(m_ui->document().results().values.at(0).value.tensor.dims, (Dims{1, 3, 16, 12}));
        VERIFY_CONTAINS(wireLabels(), "1×3×8×6");
        QCOMPARE(m_ui->document().cost()->peakBytes, 3U * 4 * 3 * 16 * 12);
        WindowDriver::clickButton(m_ui->window, "Fix in the Model");
        m_ui->settle();
        QCOMPARE(formatType(m_ui->document().model()->graph->inputs[0]->proto().type()),
                 "float32[1,3,16,12]");
    }

    void anOutputIsDraggedToAnInput()
    {
        m_ui->open(parseModel(chain));
        drag(outputOf("Relu"), inView(cardOf("Elu").center()));
        QCOMPARE(node("third").input(0), "a");
    }

    void wiresAreDroppedOnFoldedGroups()
    {
        m_ui->open(parseModel(
            R"(g (float[2] x) => (float[2] y) { ["/Relu"] a = Relu (x) ["/Neg"] b = Neg (a)
        ["/block/Abs"] c = Abs (b) ["/block/Add"] d = Add (c, b) ["/Elu"] e = Elu (d) ["/Tanh"] y = Tanh (e) })"));
        m_ui->trigger("foldAll");
        drag(outputOf("Relu"), inView(cardOf("block").center()));
        QCOMPARE(node("/block/Abs").input(0), "a");
        QCOMPARE(node("/block/Add").input(1), "a");
        m_ui->trigger("foldAll");
        drag(inView({cardOf("Tanh").center().x(), cardOf("Tanh").top() - 4}),
             inView(cardOf("block").center()));
        QCOMPARE(node("/Tanh").input(0), "d");
    }

    void thePlusOnAWireInsertsAnExpressionThatTabCompletes()
    {
        m_ui->open(parseModel(chain));
        const QPoint wire = inView(
            {cardOf("Neg").center().x(), (cardOf("Relu").bottom() + cardOf("Neg").top()) / 2});
        QTest::mouseMove(&panel().canvas(), wire);
        typeIntoDialog("x * sigmo\tx)");
        QTest::mouseClick(&panel().canvas(), Qt::LeftButton, {}, wire - QPoint(16, 0));
        m_ui->settle();
        QCOMPARE(operatorsOf(*m_ui->document().model()), "Relu Sigmoid Mul Neg Elu Mul");
    }

    void aPatternIsReplacedByAnExpressionBesideItsNodes()
    {
        m_ui->open(parseModel(chain));
        m_ui->find("first");
        m_ui->onDialog([this](QDialog &dialog) {
            QTest::keyClicks(&m_ui->widget<QLineEdit>("Or replace by", &dialog), "Max(x, 0)");
            QTRY_VERIFY(WindowDriver::textOf(dialog).contains("Verified"));
            QTRY_VERIFY(panel().canvas().mapToGlobal(inView(cardOf("Relu").center())).x() <
                        dialog.x());
            WindowDriver::finishWith(dialog, "Apply");
        });
        m_ui->trigger("replacePattern");
        QCOMPARE(operatorsOf(*m_ui->document().model()), "Max Neg Elu Mul");
    }

    void f2RenamesOnTheCanvas()
    {
        m_ui->open(parseModel(chain));
        QTest::mouseClick(&panel().canvas(), Qt::LeftButton, {}, inView(cardOf("Neg").center()));
        typeIntoDialog("minus");
        m_ui->press(Qt::Key_F2);
        QCOMPARE(node("minus").op(), "Neg");
    }

    void cellsOfAWeightComputeAndRememberWhatTheyWere()
    {
        m_ui->open(parseModel(chain));
        m_ui->find("last");
        m_ui->press(Qt::CTRL | Qt::Key_6);
        m_ui->press(Qt::CTRL | Qt::Key_A);
        m_ui->type("*2");
        m_ui->press(Qt::CTRL | Qt::Key_Return);
        m_ui->type("-=0.5");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->parameter("last", "B"), "5.5, 8");
        VERIFY_CONTAINS(m_ui->widget<QLabel>("cellReport").text(), "8, was 4");
    }

    void aReloadSaysWhatChangedAndAKeyStepsThroughIt()
    {
        m_ui->open(parseModel(chain));
        m_ui->folder.replace("m.onnx",
                             parseModel(R"(g (float[2] x) => (float[2] y) <float[2] w = {3, 5}> {
        [first] a = Relu (x) [third] c = Elu <alpha = 2.0> (a) [last] y = Mul (c, w) })")
                                 .SerializeAsString());
        m_ui->press(Qt::Key_F5);
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->widget("banner")), "2 changed, 1 removed");
        WindowDriver::clickButton(m_ui->window, "Show the Differences");
        m_ui->settle();
        QTest::mouseClick(&panel().canvas(), Qt::LeftButton, {}, inView(cardOf("Neg").center()));
        QCOMPARE(m_ui->document().selection().kind, Selection::Kind::Model);
        m_ui->press(Qt::Key_F12);
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->widget("alpha")), "was not set");
        m_ui->find("last");
        m_ui->press(Qt::CTRL | Qt::Key_6);
        m_ui->press(Qt::Key_Down);
        VERIFY_CONTAINS(m_ui->widget<QLabel>("cellReport").text(), "5, was 4");
        m_ui->press(Qt::CTRL | Qt::Key_J);
        QVERIFY(!std::ranges::contains(scene().faces, "Neg", &CardFace::title));
    }

    void twoFilesOfOneNameAreToldApart()
    {
        for (const char *name : {"old/m.onnx", "new/m.onnx"}) {
            m_ui->window.open(m_ui->folder.write(name, parseModel(chain)));
            m_ui->settle();
        }
        QCOMPARE(m_ui->widget<QTabWidget>("documents").tabText(0), "old/m.onnx");
    }

    void noParameterOfAnyOperatorIsCutOff()
    {
        onnx::ModelProto model = parseModel("g (float[2] x) => (float[2] x) {}", newestOpset(), 10);
        model.add_opset_import()->set_domain("ai.onnx.ml");
        model.mutable_opset_import()->rbegin()->set_version(4);
        model.add_opset_import()->set_domain("com.microsoft");
        model.mutable_opset_import()->rbegin()->set_version(1);
        for (const auto table : {operatorTable(), runtimeOperatorTable()}) {
            for (const OperatorFacts &facts : table) {
                onnx::NodeProto &added = *model.mutable_graph()->add_node();
                added.set_op_type(facts.key.name);
                added.set_domain(facts.key.domain);
                added.add_input("x");
            }
        }
        m_ui->window.resize(1280, 720);
        m_ui->open(model);
        int rows = 0;
        QStringList cut;
        for (const Ref<Node> &one : m_ui->document().model()->graph->nodes) {
            m_ui->document().select(Selection::ofNodes({one->id}));
            QApplication::processEvents();
            QApplication::processEvents();
            QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            for (const PropertyRow *row : m_ui->window.findChildren<PropertyRow *>()) {
                const auto *name = row->findChild<QLabel *>("rowName");
                const QWidget *field =
                    row->tabStops().value(row->tabStops().front()->isHidden() ? 1 : 0);
                if (name->width() < name->fontMetrics().horizontalAdvance(name->text()) ||
                    field->width() < row->valueWidth())
                    cut.append(QString::fromStdString(one->op()) + "." + row->objectName());
                ++rows;
            }
        }
        QCOMPARE(cut.join(", "), "");
        QVERIFY(rows > 800);
    }

    void aGroupShowsItsInterfaceAndItsCost()
    {
        onnx::ModelProto model = parseModel(R"(g (float[2,8] x) => (float[2] y) {
        ["/block/MatMul"] a = MatMul (x, w) ["/block/Relu"] b = Relu (a) [last] y = Neg (b) })");
        *model.mutable_graph()->add_initializer() = zeros("w", 8);
        m_ui->open(model);
        m_ui->trigger("foldAll");
        QTest::mouseClick(&panel().canvas(), Qt::LeftButton, {}, inView(cardOf("block").center()));
        m_ui->settle();
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->widget("Inspector")), "16, 100% of the model's");
        QCOMPARE(m_ui->widget<QAbstractItemView>("Takes")
                     .model()
                     ->index(0, 0)
                     .data(TrailerRole)
                     .toString(),
                 "float32[2,8]");
        QVERIFY(m_ui->rowsOf("Gives").at(0).startsWith("b"));
    }

    void aLargeWeightsRowLeadsToItsValues()
    {
        onnx::ModelProto model =
            parseModel("g (float[99] x) => (float[99] y) { [sum] y = Add (x, w) }");
        *model.mutable_graph()->add_initializer() = zeros("w", 99);
        m_ui->open(model);
        m_ui->find("sum");
        m_ui->widget("B").findChild<QAction *>("forward")->trigger();
        m_ui->settle();
        QCOMPARE(m_ui->document().selection().value, "w");
        QVERIFY(m_ui->widget<TensorGrid>("Values").isVisible());
    }

    void aContextMenuIsShort()
    {
        m_ui->open(parseModel(chain));
        const QPoint point = inView(cardOf("Neg").center());
        QContextMenuEvent event(QContextMenuEvent::Mouse, point,
                                panel().canvas().mapToGlobal(point));
        QApplication::sendEvent(&panel().canvas(), &event);
        auto *menu = qobject_cast<QMenu *>(QApplication::activePopupWidget());
        QVERIFY(menu != nullptr);
        QCOMPARE(menu->actions().size(), 10); // with a separator and More
        QVERIFY(menu->actions().back()->menu()->actions().contains(
            m_ui->window.findChild<QAction *>("rewire")));
        menu->close();
    }

    void theSearchKnowsTheWordsThatUsersType()
    {
        m_ui->open(parseModel(chain));
        for (const auto &[typed, command] :
             std::initializer_list<std::pair<const char *, const char *>>{
                 {"dynamic batch", "Batch Size"},
                 {"extract", "Keep Only"},
                 {"subgraph", "Keep Only"},
                 {"screenshot", "Picture"},
                 {"svg", "Picture"},
                 {"fp16", "Precision"},
                 {"quantize", "Quantise"},
                 {"horizontal", "Left to Right"},
                 {"input shape", "Input's Type"}}) {
            m_ui->press(Qt::CTRL | Qt::Key_F);
            m_ui->type(typed);
            VERIFY_CONTAINS(m_ui->rowsOf("results").join("\n"), command);
        }
    }

    void theManualOpensOfflineAndItsLinksLead()
    {
        m_ui->trigger("manual");
        auto &page = m_ui->widget<QTextBrowser>("Page");
        QVERIFY(page.toPlainText().startsWith("Edit attributes"));
        QVERIFY(!page.loadResource(QTextDocument::ImageResource, QUrl("images/edit.png")).isNull());
        Q_EMIT page.anchorClicked(QUrl("window.md#keys"));
        QCOMPARE(page.textCursor().block().text(), "Keys");
        QCOMPARE(m_ui->widget<QListWidget>("Contents").count(),
                 QDir(MANUAL_FOLDER).entryList({"*.md"}).size());
    }
};

REGISTER_SUITE(HandEditingTest)

} // namespace smith::test

#include "hand_editing_test.moc"
