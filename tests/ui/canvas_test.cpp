#include "tests/ui/support/window_driver.h"
#include "ui/canvas/graph_panel.h"
#include "ui/window/screenshot.h"

#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QMimeData>
#include <QPushButton>
#include <QTreeView>

namespace smith::test {

class CanvasTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    GraphView &view() const { return m_ui->window.currentPage()->graph().view(); }
    Canvas &canvas() const { return m_ui->window.currentPage()->graph().canvas(); }
    QString title() const { return m_ui->widget<QLabel>("title").text(); }
    QString subtitle() const { return m_ui->widget<QLabel>("subtitle").text(); }

    // Of the first card or frame with this title, in the widget; empty if there is none.
    QRectF rectOf(const std::string &title) const
    {
        const Scene &scene = *view().scene();
        const auto face = std::ranges::find(scene.faces, title, &CardFace::title);
        const auto frame = std::ranges::find(scene.frameTitles, title);
        QRectF rect;
        if (face != scene.faces.end())
            rect =
                scene.arrangement.boxes[static_cast<std::size_t>(face - scene.faces.begin())].rect;
        else if (frame != scene.frameTitles.end())
            rect = scene.arrangement
                       .frames[static_cast<std::size_t>(frame - scene.frameTitles.begin())]
                       .rect;
        return {view().camera().toView(rect.topLeft(), canvas().size()),
                rect.size() * view().camera().zoom};
    }

    // `down` is in the scene's units, from the top.
    QPoint pointOn(const std::string &title, double down = 14) const
    {
        return QPointF(rectOf(title).right() - (12 * view().camera().zoom),
                       rectOf(title).top() + (down * view().camera().zoom))
            .toPoint();
    }

    void click(QPoint point, int count = 1, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mouseClick(&canvas(), Qt::LeftButton, modifiers, point);
        if (count == 2) {
            QTest::mouseDClick(&canvas(), Qt::LeftButton, modifiers, point);
            QTest::mouseRelease(&canvas(), Qt::LeftButton, modifiers, point);
        }
        m_ui->settle();
    }

    void drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mousePress(&canvas(), Qt::LeftButton, modifiers, from);
        QMouseEvent move(QEvent::MouseMove, to, canvas().mapToGlobal(to), Qt::NoButton,
                         Qt::LeftButton, modifiers);
        QApplication::sendEvent(&canvas(), &move);
        QTest::mouseRelease(&canvas(), Qt::LeftButton, modifiers, to);
    }

    void search(const QString &text)
    {
        m_ui->press(Qt::CTRL | Qt::Key_F);
        m_ui->type(text);
        m_ui->press(Qt::Key_Return);
    }

    bool isInView(const std::string &title) const
    {
        return !rectOf(title).isEmpty() && QRectF(canvas().rect()).contains(rectOf(title));
    }

private Q_SLOTS:
    void init()
    {
        std::string layers;
        for (int layer = 0; layer < 24; ++layer)
            layers += formatted(
                R"(["/layers.{0}/Neg"] n{0} = Neg (h{0}) ["/layers.{0}/Add"] h{1} = Add (h{0}, n{0}) )",
                layer, layer + 1);
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(
            R"(g (float[2,3] x, bool c) => (float[] y) { ["/Elu"] h0 = Elu <alpha = 2.0> (x) )" +
            layers + R"(
            ["/Transpose"] t = Transpose (h24)
            ["/If"] y = If (c) <then_branch = a () => (float[] u) { [inner] u = Exp (t) }, else_branch = b () => (float[] v) { v = Abs (t) }> })"));
    }

    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void aLargeModelOpensFoldedAndAGroupUnfoldsInPlace()
    {
        QVERIFY(isInView("x") && isInView("y"));
        const QRectF before = rectOf("layers ×24");
        click(pointOn("layers ×24"), 2);
        QVERIFY(!rectOf("layers.23").isEmpty());
        QVERIFY(std::abs(rectOf("layers ×24").top() - before.top()) < 1 &&
                std::abs(rectOf("layers ×24").center().x() - before.center().x()) < 1);
        click(pointOn("layers ×24"), 2);
        QVERIFY(rectOf("layers.23").isEmpty());
        m_ui->press(Qt::CTRL | Qt::Key_BracketRight);
        QCOMPARE(view().scene()->faces.size(), 54U);
    }

    void theCanvasTheTreeAndTheInspectorShareOneSelection()
    {
        click(pointOn("Elu"));
        QCOMPARE(title(), "Elu");
        QCOMPARE(m_ui->widget<QTreeView>("tree").currentIndex().data().toString(), "Elu");
        click(pointOn("Transpose"), 1, Qt::ControlModifier);
        QCOMPARE(title(), "2 nodes");
        drag(rectOf("layers ×24").topLeft().toPoint() - QPoint(90, 4),
             rectOf("Transpose").center().toPoint(), Qt::ShiftModifier);
        QCOMPARE(title(), "49 nodes");
        m_ui->clickRow("tree", "layers.17");
        QVERIFY(isInView("layers.17"));
    }

    void draggingAndTheWheelMoveTheViewAndZoomKeepsThePointUnderTheCursor()
    {
        const QPointF start = rectOf("Elu").center();
        drag({20, 20}, {50, 60});
        QCOMPARE(rectOf("Elu").center(), start + QPointF(30, 40));
        const QPointF point = rectOf("Elu").center();
        const double zoom = view().camera().zoom;
        QWheelEvent wheel(point, point, {}, {0, 120}, {}, Qt::ControlModifier, Qt::NoScrollPhase,
                          false);
        QApplication::sendEvent(&canvas(), &wheel);
        QNativeGestureEvent pinch(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(),
                                  2, point, point, point, 0.5, {});
        QApplication::sendEvent(&canvas(), &pinch);
        QVERIFY(view().camera().zoom > zoom * 1.7);
        QVERIFY((rectOf("Elu").center() - point).manhattanLength() < 0.01);
        QVERIFY(!isInView("y"));
        click(
            Minimap::of(*view().scene(), view().camera(), canvas().size()).rect.center().toPoint());
        QVERIFY(rectOf("Elu").center() != point);
        m_ui->press(Qt::CTRL | Qt::Key_0);
        QVERIFY(isInView("x") && isInView("y"));
    }

    void arrowKeysFollowTheWiresAndATraceFadesTheRest()
    {
        click(pointOn("Elu"));
        m_ui->press(Qt::Key_Down);
        QCOMPARE(title(), "layers ×24");
        m_ui->press(Qt::Key_Down);
        QCOMPARE(title(), "Transpose");
        const auto fadedCount = [&] {
            return std::ranges::count_if(view().marks().boxes, [](std::uint8_t flags) {
                return (flags & Marks::Faded) != 0;
            });
        };
        m_ui->press(Qt::CTRL | Qt::Key_Up);
        QCOMPARE(fadedCount(), 3); // c, If and y
        m_ui->press(Qt::CTRL | Qt::Key_Down);
        QCOMPARE(fadedCount(), 4);
        m_ui->press(Qt::Key_Escape);
        QCOMPARE(fadedCount(), 0);
    }

    void aWireSelectsItsValueAndLeadsToItsOtherEnd()
    {
        const QPoint belowElu =
            QPointF(rectOf("Elu").center().x(), rectOf("Elu").bottom() + 6).toPoint();
        click(belowElu);
        QCOMPARE(title(), "h0");
        click(belowElu, 2);
        QCOMPARE(title(), "layers ×24");
    }

    void aBodyOpensWithWhatItCapturesAndBackAndForwardRetraceTheWay()
    {
        click(pointOn("If", 40));
        QVERIFY(isInView("Exp") && isInView("t"));
        m_ui->press(Qt::Key_Backspace);
        QVERIFY(isInView("If"));
        m_ui->press(Qt::ALT | Qt::Key_Right);
        QVERIFY(isInView("Exp"));
        WindowDriver::clickButton(m_ui->window, "Main graph");
        m_ui->settle();
        QVERIFY(isInView("If"));
        QCOMPARE(title(), "If");
    }

    void aGroupIsSelectedByItsNameAndItsFolder()
    {
        click(pointOn("layers ×24"), 2);
        click(pointOn("layers.1"));
        QCOMPARE(title(), "layers.1");
        VERIFY_CONTAINS(subtitle(), "2 nodes");
        const auto rows = m_ui->widget<QTreeView>("tree").selectionModel()->selectedIndexes();
        QCOMPARE(rows.size(), 1);
        QCOMPARE(rows.front().data().toString(), "layers.1");
    }

    void shapeArithmeticFoldsIntoOneCardAndLeavesTheDataPathStraight()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(
            R"(g (float[n,6] x) => (float[] y) <int64 zero = {0}, int64[1] axes = {0}, int64[2] rest = {2,3}> {
    s = Shape (x)  b = Gather (s, zero)  u = Unsqueeze (b, axes)  c = Concat <axis = 0> (u, rest)
    r = Relu (x)  t = Reshape (r, c)  z = ConstantOfShape (c)  y = Add (t, z) })"));
        QVERIFY(isInView("Reshape") && rectOf("Gather").isEmpty() &&
                rectOf("sizes · 4 ops").isEmpty());
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_D);
        m_ui->press(Qt::CTRL | Qt::Key_BracketLeft);
        QVERIFY(isInView("sizes · 4 ops") && rectOf("Gather").isEmpty());
        QVERIFY(isInView("ConstantOfShape")); // as large as the data, so it is data
        QVERIFY(std::abs(rectOf("Relu").center().x() - rectOf("Reshape").center().x()) < 0.01);
        click(pointOn("sizes · 4 ops"), 2);
        QVERIFY(isInView("Gather"));
    }

    void searchRevealsNodesAndValuesAndRunsCommands()
    {
        search("layers.20/neg");
        QCOMPARE(subtitle(), "/layers.20/Neg");
        QVERIFY(isInView("Neg"));
        search("inner");
        QVERIFY(isInView("Exp"));
        search("3x2");
        QCOMPARE(title(), "t");
        search("left right");
        QCOMPARE(view().options().flow, Flow::LeftRight);
    }

    void anAttributeOnACardIsEditedByADoubleClickAndTheCardStaysPut()
    {
        m_ui->press(Qt::CTRL | Qt::Key_D);
        click(pointOn("Elu", 40), 2);
        const QRectF before = rectOf("Elu");
        m_ui->type("0.123456789");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->parameter("/Elu", "alpha"), "0.12345679");
        QVERIFY(rectOf("Elu").width() > before.width());
        QVERIFY(std::abs(rectOf("Elu").center().x() - before.center().x()) < 0.01 &&
                std::abs(rectOf("Elu").top() - before.top()) < 0.01);
        QCOMPARE(
            std::ranges::count_if(view().marks().boxes,
                                  [](std::uint8_t flags) { return (flags & Marks::Edited) != 0; }),
            1);
    }

    void anEditThatSplitsARunLeavesTheEditedCardInView()
    {
        std::string layers;
        for (int layer = 0; layer < 24; ++layer)
            layers += formatted(
                R"(["/l.{0}/Neg"] n{0} = Neg (h{0}) ["/l.{0}/Elu"] h{1} = Elu <alpha = 2.0> (n{0}) )",
                layer, layer + 1);
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel("g (float[2] h0) => (float[2] y) { " + layers +
                              R"(["/Abs"] y = Abs (h24) })"));
        m_ui->press(Qt::CTRL | Qt::Key_D);
        search("/l.12/Elu");
        click(pointOn("Elu", 40), 2);
        m_ui->type("3");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->parameter("/l.12/Elu", "alpha"), "3");
        QVERIFY(isInView("Elu") && !rectOf("l ×12").isEmpty() && !rectOf("l.11").isEmpty());
    }

    void backReturnsToTheSelectionBeforeASearchAndTheBarNamesTheModuleInView()
    {
        search("/Transpose");
        search("layers.20/neg");
        view().setCamera(
            {view().camera().toScene(rectOf("Neg").center(), canvas().size()) + QPointF(0, 60), 8});
        QVERIFY(m_ui->widget<QLabel>("whereabouts").text().contains("layers.20"));
        m_ui->press(Qt::ALT | Qt::Key_Left);
        QCOMPARE(subtitle(), "/Transpose");
    }
};

REGISTER_SUITE(CanvasTest)

} // namespace smith::test

#include "canvas_test.moc"
