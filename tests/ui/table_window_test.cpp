#include "tests/ui/support/window_driver.h"
#include "ui/table/table_view.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>

namespace smith::test {

class TableWindowTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    TableView &view() const { return m_ui->widget<TableView>("table"); }
    const TableModel &cells() const { return *static_cast<TableModel *>(view().model()); }

    int columnOf(const std::string &title) const
    {
        return static_cast<int>(
            std::ranges::find(cells().table().columns, title, &TableColumn::title) -
            cells().table().columns.begin());
    }

    QString column(const std::string &title) const
    {
        QStringList texts;
        for (int row = 0; row < cells().rowCount(); ++row)
            texts.append(cells().index(row, columnOf(title)).data().toString());
        return texts.join('|');
    }

    void click(int row, const std::string &title, Qt::KeyboardModifiers modifiers = {})
    {
        const QModelIndex cell = cells().index(row, columnOf(title));
        view().scrollTo(cell);
        QTest::mouseClick(view().viewport(), Qt::LeftButton, modifiers,
                          view().visualRect(cell).center());
        m_ui->settle();
    }

    QPoint titleOf(const std::string &title) const
    {
        view().scrollTo(cells().index(0, columnOf(title)));
        return {view().horizontalHeader()->sectionViewportPosition(columnOf(title)) + 15, 8};
    }

    void query(const QString &text)
    {
        m_ui->widget<QLineEdit>("Query").setText(text);
        m_ui->settle();
    }

    void chooseRows(const QString &text)
    {
        auto &rows = m_ui->widget<QComboBox>("Rows");
        rows.setCurrentText(text);
        Q_EMIT rows.activated(rows.currentIndex());
        m_ui->settle();
    }

    QString report() const { return m_ui->widget<QLabel>("cellReport").text(); }
    std::size_t steps() const { return m_ui->document().history().position(); }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(
            R"(g (float[N,4] x) => (float[N,4] y, float[N,4] z) <float[4] w = {1, 2, 3, 4}> {
        [l1] a = LeakyRelu <alpha = 0.5> (x) [l2] b = LeakyRelu <alpha = 0.5> (a) [l10] c = LeakyRelu <alpha = 10.0> (b)
        [l3] d = LeakyRelu <alpha = 0.5> (c) [scale] e = Mul (d, w) [soft] y = Softmax <axis = 1> (e)
        [gelu] z = Gelu <approximate = "tanh"> (e) })",
            20, 9));
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_T);
    }

    void cleanup() { m_ui.reset(); }

    void sortsAndFiltersAndMarksTheOddOneOut()
    {
        QCOMPARE(column("alpha"), "0.5|0.5|10|0.5|||");
        QVERIFY(cells().index(2, columnOf("alpha")).data(TableModel::oddRole).toBool());
        QVERIFY(!cells().index(1, columnOf("alpha")).data(TableModel::oddRole).toBool());
        query("op:LeakyRelu");
        for (const char *order : {"l1|l2|l3|l10", "l10|l3|l2|l1", "l1|l2|l10|l3"}) {
            QTest::mouseClick(view().horizontalHeader()->viewport(), Qt::LeftButton, {},
                              titleOf("name"));
            QCOMPARE(column("name"), order);
        }
        Q_EMIT view().horizontalHeader()->customContextMenuRequested(titleOf("alpha"));
        auto &values = m_ui->widget<QListWidget>("Values to show");
        QCOMPARE(values.item(0)->text(), "0.5   ×3");
        values.item(0)->setCheckState(Qt::Unchecked);
        values.window()->close();
        QCOMPARE(column("name"), "l10");
        QCOMPARE(m_ui->widget<QLabel>("rowCount").text(), "1 of 4 rows");
        WindowDriver::clickButton(m_ui->window, "Show All");
        QCOMPARE(cells().rowCount(), 4);
    }

    void aCellIsTypedOverAndBadTextStays()
    {
        click(0, "alpha");
        m_ui->type("wide");
        m_ui->press(Qt::Key_Return);
        VERIFY_CONTAINS(report(), "wide");
        QVERIFY(view().hasDraft());
        QCOMPARE(steps(), 0U);
        m_ui->press(Qt::Key_Escape);
        m_ui->type("2");
        m_ui->press(Qt::Key_Return);
        m_ui->type("3");
        m_ui->press(Qt::Key_Return);
        m_ui->press(Qt::Key_Delete);
        QCOMPARE(column("alpha"), "2|3|0.01|0.5|||");
        QCOMPARE(m_ui->parameter("l2", "alpha"), "3");
        click(4, "op");
        m_ui->press(Qt::Key_F2);
        VERIFY_CONTAINS(report(), "cannot be edited");
    }

    void aChoiceIsPickedFromAList()
    {
        click(6, "approximate");
        m_ui->press(Qt::Key_F2);
        auto *choices = qobject_cast<QListView *>(QApplication::activePopupWidget());
        QVERIFY(choices != nullptr);
        QCOMPARE(choices->model()->index(0, 0).data().toString(), "none");
        QTest::mouseClick(choices->viewport(), Qt::LeftButton, {},
                          choices->visualRect(choices->model()->index(0, 0)).center());
        m_ui->settle();
        QCOMPARE(m_ui->parameter("gelu", "approximate"), "none");
    }

    void fillingDownAndPastingAreOneStepEach()
    {
        click(2, "alpha");
        click(4, "alpha", Qt::ShiftModifier);
        m_ui->press(Qt::CTRL | Qt::Key_D);
        QCOMPARE(column("alpha"), "0.5|0.5|10|10|||");
        QApplication::clipboard()->setText("1\r\n2\r\n2\r\n");
        click(0, "alpha");
        m_ui->press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(column("alpha"), "1|2|2|10|||");
        QCOMPARE(steps(), 2U);
        QApplication::clipboard()->setText("7\nwide\n");
        click(0, "alpha");
        m_ui->press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(steps(), 2U);
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        QCOMPARE(column("alpha"), "0.5|0.5|10|10|||");
    }

    void whatIsCopiedPastesBackWithChanges()
    {
        query("op:LeakyRelu");
        click(0, "name");
        m_ui->press(Qt::CTRL | Qt::Key_A);
        m_ui->press(Qt::CTRL | Qt::Key_C);
        QApplication::clipboard()->setText(
            QApplication::clipboard()->text().replace("l10", "odd").replace("\t10\t", "\t4\t"));
        m_ui->press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(m_ui->parameter("odd", "alpha"), "4");
        QCOMPARE(steps(), 1U);
        click(0, "name");
        view().copy(TableFormat::Markdown);
        QVERIFY(QApplication::clipboard()->text().startsWith("| name | op |"));
        QCOMPARE(QApplication::clipboard()->text().count('\n'), 6);
    }

    void outputsAreRenamedTogetherAndWeightsEdited()
    {
        chooseRows("Inputs and outputs");
        QApplication::clipboard()->setText("scores\nfeatures");
        click(1, "name");
        m_ui->press(Qt::CTRL | Qt::Key_V);
        QCOMPARE(column("name"), "x|scores|features");
        QCOMPARE(steps(), 1U);
        chooseRows("Weights");
        click(0, "values");
        m_ui->type("4, 3, 2, 1");
        m_ui->press(Qt::Key_Return);
        QCOMPARE(m_ui->parameter("scale", "B"), "4, 3, 2, 1");
    }

    void theSelectionIsShared()
    {
        click(1, "name");
        click(2, "name", Qt::ShiftModifier);
        QCOMPARE(m_ui->widget<QLabel>("title").text(), "2 LeakyRelu nodes");
        VERIFY_CONTAINS(WindowDriver::textOf(m_ui->widget("alpha")), "0.5 ×1; 10 ×1");
        m_ui->widget("alpha").findChild<QAction *>("forward")->trigger();
        m_ui->settle();
        QCOMPARE(column("name"), "l2|l10");
        chooseRows("Nodes");
        m_ui->find("soft");
        QCOMPARE(view().currentIndex().row(), 5);
    }

    void aProfileAddsTheTime()
    {
        m_ui->press(Qt::Key_F8);
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_T);
        QVERIFY2(column("time").contains("s|"), qPrintable(WindowDriver::textOf(m_ui->window)));
    }
};

REGISTER_SUITE(TableWindowTest)

} // namespace smith::test

#include "table_window_test.moc"
