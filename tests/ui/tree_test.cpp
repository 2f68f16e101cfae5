// The rows of the tree, and the panels around the canvas.
#include "core/base/text.h"
#include "core/model/tensor/type_text.h"
#include "tests/support/suite.h"
#include "tests/ui/support/window_driver.h"
#include "ui/canvas/graph_panel.h"
#include "ui/widgets/elision.h"
#include "ui/widgets/plain_text.h"
#include "ui/widgets/row_delegate.h"

#include <QTreeView>

namespace smith::test {

class TreeTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    QStringList rowsFrom(const QString &first, qsizetype count)
    {
        const QStringList rows = m_ui->rowsOf("tree");
        return rows.mid(rows.indexOf(first), count);
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        // The exporter wrote the aliases of weights first, the last layer's before the others.
        m_ui->open(parseModel(
            R"(g (float[n,2] x) => (float[Mul_dim_0,2] y) <float[2] w10 = {1, 2}, float[1,2] w9 = {3, 4}> {
            alias = Identity (w10)
            k = Constant <value = int64[3] {1, 0, 2}> ()
            ["/late/Cast"] c = Cast <to = 1> (k)
            ["/early/Add"] a = Add (x, w9)
            ["/early/Relu"] b = Relu (a)
            ["/late/Sum"] s = ReduceSum (c)
            ["/late/Add"] d = Sum (b, alias, s)
            ["/late/Mul"] y = Mul (d, d) })"));
    }
    void cleanup() { m_ui.reset(); }

    void nodesAreInTheOrderOfTheDataAndConstantsAreUnderWeights()
    {
        QCOMPARE(rowsFrom("Nodes", 5), (QStringList{"Nodes", "early", "Add", "Relu", "late"}));
        QCOMPARE(rowsFrom("Weights", 6),
                 (QStringList{"Weights", "Name", "w10", "w9", "alias", "k"}));
        m_ui->clickRow("tree", "k");
        QCOMPARE(m_ui->document().selection().nodes,
                 std::vector{m_ui->document().model()->graph->nodes[1]->id});
    }

    void theWeightsSortByAClickOnATitle()
    {
        auto &tree = m_ui->widget<QTreeView>("tree");
        const auto clickTitle = [&](int fromRight) {
            tree.expandAll();
            const QRect row = tree.visualRect(tree.model()->index(0, 0, tree.model()->index(3, 0)));
            QTest::mouseClick(tree.viewport(), Qt::LeftButton, {},
                              {row.right() - fromRight, row.center().y()});
            m_ui->settle();
            return rowsFrom("Weights", 6).mid(2);
        };
        QCOMPARE(clickTitle(20), (QStringList{"k", "w10", "w9", "alias"}));
        QCOMPARE(clickTitle(20).front(), "alias");
        QCOMPARE(clickTitle(190), (QStringList{"alias", "k", "w9", "w10"}));
    }

    void anOutputShowsItsInferredType()
    {
        const QAbstractItemModel &tree = *m_ui->widget<QAbstractItemView>("tree").model();
        QCOMPARE(tree.index(0, 0, tree.index(4, 0)).data(TrailerRole), "float32[n,2]");
    }

    void withoutModulesItHasTheSectionsOfTheCanvas()
    {
        m_ui->window.closeCurrentTab();
        m_ui->open(parseModel(
            "g (float[2] v0) => (float[2] v200) {" +
            joined(std::views::iota(0, 200), " ",
                   [](int index) { return formatted("v{} = Neg (v{})", index + 1, index); }) +
            "}"));
        m_ui->clickRow("tree", "Neg (25)");
        QCOMPARE(m_ui->document().selection().nodes.size(), 25U);
    }

    void aPastedErrorFindsItsNode()
    {
        m_ui->find("Non-zero status code returned while running Relu node. Name:'/early/Relu' "
                   "Status Message: no");
        QCOMPARE(m_ui->document().selection().nodes,
                 std::vector{m_ui->document().model()->graph->nodes[4]->id});
        m_ui->press(Qt::CTRL | Qt::Key_F);
        m_ui->type("Got invalid dimensions for input: x for the following indices");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->document().selection().value, "x");
    }

    void elidedNamesStillDifferAndATypeKeepsItsSpelling()
    {
        std::vector<std::string> names;
        for (const char *head : {"cls_logits", "bbox_pred"}) {
            for (int level = 0; level < 5; ++level)
                names.push_back(formatted("/rpn/head/{}_{}/Conv_output_0", head, level));
        }
        const QFontMetrics metrics(QApplication::font());
        QSet<QString> shown;
        for (const auto &[name, parts] : std::views::zip(
                 names, tellingParts(std::vector<std::string_view>(std::from_range, names))))
            shown.insert(elidedName(metrics, toQt(name), parts, 80));
        QCOMPARE(shown.size(), 10);

        const QString type = "float32[batch_size,3,224,224]";
        QCOMPARE(elidedType(metrics, type, metrics.horizontalAdvance("float32[bat…,3,224,224]")),
                 "float32[bat…,3,224,224]");
        QCOMPARE(elidedType(metrics, type, 50), "float32[…]");
    }

    void eachPanelHidesAndShowsAndThePictureStaysWhereItIs()
    {
        const auto isShown = [&](const char *name) {
            return m_ui->window.findChild<QWidget *>(name)->isVisible();
        };
        const GraphView &view = m_ui->window.currentPage()->graph().view();
        const QPointF place = view.camera().toView({}, view.viewSize());
        QVERIFY(!isShown("problems"));
        m_ui->press(Qt::CTRL | Qt::Key_J);
        QVERIFY(isShown("problems"));
        QCOMPARE(view.camera().toView({}, view.viewSize()), place);
        m_ui->press(Qt::ALT | Qt::Key_1);
        m_ui->press(Qt::ALT | Qt::Key_3);
        QVERIFY(!isShown("tree") && !isShown("title"));
        m_ui->press(Qt::CTRL | Qt::Key_1);
        QVERIFY(isShown("tree"));
    }
};

REGISTER_SUITE(TreeTest)

} // namespace smith::test

#include "tree_test.moc"
