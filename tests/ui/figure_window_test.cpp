#include "tests/support/program.h"
#include "tests/ui/support/window_driver.h"
#include "ui/canvas/graph_panel.h"
#include "ui/pictures/figure_editor.h"

#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QMenu>
#include <QMimeData>
#include <QToolButton>

namespace smith::test {

class FigureWindowTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    static constexpr auto layers =
        R"(g (float[2,3] x) => (float[2,3] y) <float[3,3] w = {1, 2, 3, 4, 5, 6, 7, 8, 9}> {
    ["/body/MatMul"] a = MatMul (x, w) ["/body/Elu"] b = Elu (a) ["/Abs"] c = Abs (b) ["/Neg"] d = Neg (c) ["/Tanh"] y = Tanh (d) })";

    GraphPanel &panel() const { return m_ui->window.currentPage()->graph(); }
    const Scene &scene() const { return *panel().view().scene(); }
    std::string titles() const
    {
        return joined(scene().faces, " ", [](const CardFace &face) { return face.title; });
    }
    QString state() const { return m_ui->widget<QLabel>("figureState").text(); }
    void toggleFigure() { m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_E); }

    QPoint pointOn(const std::string &title) const
    {
        const auto face = std::ranges::find(scene().faces, title, &CardFace::title);
        const QRectF rect =
            face != scene().faces.end()
                ? scene()
                      .arrangement.boxes[static_cast<std::size_t>(face - scene().faces.begin())]
                      .rect
                : scene()
                      .arrangement.frames
                      .at(static_cast<std::size_t>(std::ranges::find(scene().frameTitles, title) -
                                                   scene().frameTitles.begin()))
                      .rect;
        return panel()
            .view()
            .camera()
            .toView(rect.topLeft() + QPointF(32, 12), panel().canvas().size())
            .toPoint();
    }

    void click(const std::string &title, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mouseClick(&panel().canvas(), Qt::LeftButton, modifiers, pointOn(title));
        m_ui->settle();
    }

    void doubleClick(const std::string &title)
    {
        click(title);
        QTest::mouseDClick(&panel().canvas(), Qt::LeftButton, {}, pointOn(title));
        m_ui->settle();
    }

    void push(const QString &text)
    {
        for (QAbstractButton *button : m_ui->widget("Figure").findChildren<QAbstractButton *>()) {
            if (button->text() == text || button->accessibleName() == text)
                QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
        }
        m_ui->settle();
    }

    void enter(QWidget &field, const QString &text)
    {
        field.setFocus();
        m_ui->press(Qt::CTRL | Qt::Key_A);
        m_ui->type(text);
        m_ui->press(Qt::Key_Return);
    }

    std::string exported(const std::string &name)
    {
        m_ui->chooseFile(name);
        push("Export…");
        return m_ui->folder.read(name);
    }

    void open(const QString &entry)
    {
        push("Open…");
        auto *menu = qobject_cast<QMenu *>(QApplication::activePopupWidget());
        const QList<QAction *> actions = menu->actions();
        (*std::ranges::find(actions, entry, &QAction::text))->trigger();
        menu->close();
        m_ui->settle();
    }

    void reopen()
    {
        m_ui->trigger("close");
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        m_ui->window.open(m_ui->folder / "m.onnx");
        m_ui->settle();
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(layers));
    }
    void cleanup() { m_ui.reset(); }

    void marksAreMadeOnTheCanvasAndUndoneWithoutTouchingTheModel()
    {
        toggleFigure();
        QCOMPARE(titles(), "x MatMul Elu Abs Neg Tanh y");
        click("Abs");
        m_ui->press(Qt::Key_Delete);
        click("y");
        m_ui->press(Qt::Key_F2);
        m_ui->type("Scores");
        m_ui->press(Qt::Key_Return);
        click("Neg");
        click("Tanh", Qt::ControlModifier);
        push("Group");
        QCOMPARE(titles(), "x MatMul Elu Group Scores");
        push("Highlight");
        push("teal");
        enter(m_ui->widget("Note"), "New");
        QCOMPARE(panel().view().marks().boxColors.at(3).name(), "#12908a");
        QVERIFY((panel().view().marks().boxes[1] & Marks::Faded) != 0);
        QCOMPARE(scene().sheet->notes.at(0).box, 3U);
        QCOMPARE(m_ui->rowsOf("Marks").size(), 6);
        panel().canvas().setFocus();
        for (int step = 0; step < 6; ++step)
            m_ui->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(titles(), "x MatMul Elu Abs Neg Tanh y");
        m_ui->press(Qt::CTRL | Qt::Key_Y);
        QCOMPARE(titles(), "x MatMul Elu Neg Tanh y");
        QVERIFY(!m_ui->document().history().isModified());
        toggleFigure();
        QCOMPARE(titles(), "x MatMul Elu Abs Neg Tanh y");
        QVERIFY(m_ui->widget("Inspector").isVisible());
    }

    void whatIsOnScreenIsWhatRenderDrawsFromTheSavedFigure()
    {
        toggleFigure();
        doubleClick("body");
        enter(m_ui->widget("Caption"), "Ours <b>");
        enter(m_ui->widget("Width"), "wide");
        VERIFY_CONTAINS(state(), "17cm");
        enter(m_ui->widget("Width"), "8,5 cm");
        VERIFY_CONTAINS(state(), "8.5 × ");
        QCOMPARE(titles(), "x body Abs Neg Tanh y");
        m_ui->widget<QLineEdit>("Figure's name").setText("paper");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(runProgram(m_ui->folder,
                            {"render", "m.onnx", "--figure", "m.paper.figure", "-o", "b.svg"})
                     .err,
                 "");
        QCOMPARE(exported("a.svg"), m_ui->folder.read("b.svg"));
        VERIFY_CONTAINS(exported("a.html"), "Ours &lt;b&gt;");
        push("Copy");
        QCOMPARE(QImage::fromData(QApplication::clipboard()->mimeData()->data("image/png")).width(),
                 643);

        open("&New Figure");
        QCOMPARE(titles(), "x MatMul Elu Abs Neg Tanh y");
        open("paper");
        QCOMPARE(titles(), "x body Abs Neg Tanh y");
    }

    void aSaveTakesWhatIsBeingTypedAndAsksBeforeItReplacesAnotherFigure()
    {
        toggleFigure();
        enter(m_ui->widget("Figure's name"), "paper");
        m_ui->widget("Caption").setFocus();
        m_ui->type("First");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        open("&New Figure");
        open("paper");
        m_ui->trigger("undo");
        m_ui->answer("Replace the figure paper?", "Keep It");
        enter(m_ui->widget("Figure's name"), "paper");
        QVERIFY(m_ui->hasMetAllDialogs());
        VERIFY_CONTAINS(m_ui->folder.read("m.paper.figure"), "First");
    }

    void noKeyEditsTheModelAndLeavingDoesNotCrop()
    {
        toggleFigure();
        click("Abs");
        click("Neg", Qt::ControlModifier);
        push("Highlight");
        m_ui->press(Qt::CTRL | Qt::Key_1);
        m_ui->press(Qt::Key_Delete);
        m_ui->press(Qt::CTRL | Qt::Key_X);
        QVERIFY(!m_ui->document().history().isModified());
        toggleFigure();
        toggleFigure();
        QCOMPARE(titles(), "x MatMul Elu Abs Neg Tanh y");
    }

    void aSelectionIsTheSubjectOfTheFigure()
    {
        click("Abs");
        click("Neg", Qt::ControlModifier);
        toggleFigure();
        QCOMPARE(titles(), "b Abs Neg d");
        m_ui->clickRow("Marks", "Only: 2 nodes");
        m_ui->press(Qt::Key_Delete);
        QCOMPARE(titles(), "x MatMul Elu Abs Neg Tanh y");
    }

    void aReloadDrawsItAgainAndSaysWhatNoLongerMatches()
    {
        toggleFigure();
        click("Neg");
        push("Highlight");
        m_ui->folder.replace(
            "m.onnx",
            parseModel(QString(layers).replace("Neg", "Exp").toStdString()).SerializeAsString());
        m_ui->press(Qt::Key_F5);
        QVERIFY(scene().sheet);
        QCOMPARE(titles(), "x MatMul Elu Abs Exp Tanh y");
        VERIFY_CONTAINS(state(), "/Neg");
    }

    void theFoldingTheViewAndAnUnsavedFigureComeBack()
    {
        doubleClick("body");
        m_ui->trigger("zoomIn");
        const double zoom = panel().view().camera().zoom;
        toggleFigure();
        enter(m_ui->widget("Caption"), "Kept");
        reopen();
        QCOMPARE(titles(), "x body Abs Neg Tanh y");
        QCOMPARE(panel().view().camera().zoom, zoom);
        toggleFigure();
        QCOMPARE(scene().sheet->caption.at(0), "Kept");
    }

    void theCanvasIsColouredByAShareWithALegend()
    {
        m_ui->trigger("foldAll");
        QCOMPARE(scene().faces.at(1).detail, "100% weights");
        QCOMPARE(panel().view().marks().operationShares.at(1), 1.0F);
        for (const auto &[id, title] : {std::pair{"colorMacs", "Share of MACs"},
                                        {"colorParameters", "Share of parameters"}}) {
            m_ui->trigger(id);
            QCOMPARE(panel().view().marks().legend.value().title, title);
            QCOMPARE(panel().view().marks().tints.value().at(1).tag, "100%");
        }
    }

    void bodiesOpenInPlaceAndTheirNodesAreEdited()
    {
        m_ui->window.open(m_ui->folder.write(
            "if.onnx", parseModel(R"(g (float[2] x, bool c) => (float[2] y) { y = If (c) <
        then_branch = t () => (float[2] r) { h = Relu (x) [inner] r = Elu (h) },
        else_branch = e () => (float[2] r) { h = Neg (x) r = Abs (h) }> })")));
        m_ui->settle();
        doubleClick("If");
        QCOMPARE(std::ranges::count_if(
                     scene().frameTitles,
                     [](const std::string &title) { return title.ends_with("_branch"); }),
                 2);
        click("Elu");
        m_ui->typeInto("alpha", "3");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->parameter("inner", "alpha"), "3");
        VERIFY_CONTAINS(titles(), "Relu Elu");
        doubleClick("If");
        QCOMPARE(titles(), "x c If y");
    }
};

REGISTER_SUITE(FigureWindowTest)

} // namespace smith::test

#include "figure_window_test.moc"
