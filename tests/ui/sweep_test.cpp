// Shows everything that the window can show, at many sizes and in both themes.
#include "core/model/operators/operator_schema.h"
#include "tests/ui/support/window_driver.h"
#include "ui/inspector/inspector.h"
#include "ui/theme/theme.h"
#include "ui/widgets/plain_text.h"

#include <QLabel>
#include <QTextBrowser>
#include <QTreeView>

namespace smith::test {

class SweepTest : public QObject
{
    Q_OBJECT

    static constexpr std::array<QSize, 6> sizes{
        {{1360, 860}, {800, 500}, {1280, 720}, {1024, 768}, {1920, 1080}, {900, 1300}}};
    std::unique_ptr<WindowDriver> m_ui;
    int m_layoutEvents = 0;

    bool eventFilter(QObject * /*watched*/, QEvent *event) override
    {
        m_layoutEvents += event->type() == QEvent::LayoutRequest || event->type() == QEvent::Resize;
        return false;
    }

    // A layout that feeds on itself either overflows the stack or never comes to rest.
    void showAt(QSize size)
    {
        m_ui->window.resize(size);
        qApp->installEventFilter(this);
        // A change climbs through nested layouts one round of events at a time.
        int rounds = 0;
        do {
            m_layoutEvents = 0;
            m_ui->settle();
        } while (m_layoutEvents > 0 && ++rounds < 10);
        qApp->removeEventFilter(this);
        QCOMPARE(m_layoutEvents, 0);
    }

    static onnx::ModelProto modelOfEveryOperator()
    {
        onnx::ModelProto model = parseModel("g (float[1,3,8,8] x) => (float[1,3,8,8] x) {}",
                                            newestOpset(), onnx::IR_VERSION);
        std::map<std::string, int> versions{{"", newestOpset()}};
        for (const auto table : {operatorTable(), runtimeOperatorTable()}) {
            for (const OperatorFacts &row : table) {
                const onnx::OpSchema *known = knownSchema(row.key, newestOpset());
                const Ref<OperatorSchema> schema =
                    known != nullptr ? convertedSchema(*known) : nullptr;
                onnx::NodeProto &node = *model.mutable_graph()->add_node();
                node.set_op_type(row.key.name);
                node.set_domain(row.key.domain);
                node.add_output(formatted("y{}", model.graph().node_size()));
                for (std::size_t slot = 0; schema && slot < schema->inputs.size(); ++slot)
                    node.add_input("x");
                int &version = versions[node.domain()];
                version = std::max(version, schema ? schema->sinceVersion : 1);
            }
        }
        model.clear_opset_import();
        for (const auto &[domain, version] : versions) {
            onnx::OperatorSetIdProto &imported = *model.add_opset_import();
            imported.set_domain(domain);
            imported.set_version(version);
        }
        return model;
    }

    static void addThemes()
    {
        QTest::addColumn<QString>("themeCommand");
        QTest::newRow("light") << "themeLight";
        QTest::newRow("dark") << "themeDark";
    }

private Q_SLOTS:
    void init()
    {
        QFETCH(const QString, themeCommand);
        m_ui = std::make_unique<WindowDriver>();
        m_ui->trigger(themeCommand);
    }
    void cleanup() { m_ui.reset(); }

    void everyOperatorIsShownWhole_data() { addThemes(); }
    void everyOperatorIsShownWhole()
    {
        m_ui->open(modelOfEveryOperator());
        const Ref<Model> model = m_ui->document().model();
        QVERIFY(model->graph->nodes.size() > 200);
        const Inspector &inspector = m_ui->window.currentPage()->inspector();
        for (std::size_t turn = 0; const Ref<Node> &node : model->graph->nodes) {
            // Under a sanitizer the two themes share the operators between them.
            if (++turn % 2 == (Theme::current().isDark ? 0 : 1) && isSanitized())
                continue;
            m_ui->document().select(Selection::ofNodes({node->id}));
            showAt(sizes[(turn / 2) % sizes.size()]);
            QCOMPARE(m_ui->widget<QLabel>("title").text(), toQt(node->op()));
            // A scroll bar is most likely to come and go where the page just fills its room.
            const QWidget &page = *inspector.widget();
            const int spare = inspector.viewport()->height() - page.heightForWidth(page.width());
            if (spare > -900)
                showAt(m_ui->window.size() - QSize(0, spare + static_cast<int>(turn % 3) - 1));
            if (const auto *text = inspector.findChild<QTextBrowser *>(); text->isVisible())
                QVERIFY2(text->document()->size().height() <= text->height(), node->op().c_str());
        }
    }

    void aPageThatJustFillsTheInspectorComesToRest_data() { addThemes(); }
    void aPageThatJustFillsTheInspectorComesToRest()
    {
        m_ui->trigger("openSample");
        m_ui->find("op:GlobalAveragePool");
        for (int height = 700; height <= 960; height += isSanitized() ? 13 : 3)
            showAt({1360, height});
        QCOMPARE(m_ui->widget<QLabel>("title").text(), "GlobalAveragePool");
    }

    void everyRowOfTheTreeIsShownInEveryView_data() { addThemes(); }
    void everyRowOfTheTreeIsShownInEveryView()
    {
        m_ui->open(variedModel());
        auto &tree = m_ui->widget<QTreeView>("tree");
        tree.expandAll();
        const QStringList views{"Graph", "Overview", "Text", "Tensor"};
        const QStringList panels{"Problems", "History", "Differences", "Results", "Profile"};
        std::set<Selection::Kind> kinds;
        int turn = 0;
        // By its number, since a click on a column's title sorts the rows.
        const auto rowOfTurn = [&] {
            QModelIndex row = tree.model()->index(0, 0);
            for (int number = 0; number < turn; ++number)
                row = tree.indexBelow(row);
            return row;
        };
        for (QModelIndex row = rowOfTurn(); row.isValid(); row = rowOfTurn()) {
            tree.scrollTo(row);
            QTest::mouseClick(tree.viewport(), Qt::LeftButton, {}, tree.visualRect(row).center());
            kinds.insert(m_ui->document().selection().kind);
            m_ui->trigger("show" + panels[turn % panels.size()]);
            for (const QString &view : isSanitized() ? views.mid(turn % 4, 1) : views) {
                m_ui->trigger("show" + view);
                showAt(sizes[static_cast<std::size_t>(turn + views.indexOf(view)) % sizes.size()]);
            }
            ++turn;
        }
        QVERIFY(turn > 25);
        QVERIFY(kinds.size() >= 4);
    }

    void everyDialogOpensAndCancelsWithoutATrace_data() { addThemes(); }
    void everyDialogOpensAndCancelsWithoutATrace()
    {
        m_ui->open(variedModel());
        Document &document = m_ui->document();
        must(document.submit(metadataEdit("edited", "yes")));
        m_ui->trigger("run");
        const Ref<Model> start = document.model();
        const RecordId graph = start->graph->id;
        bool hadDialog = false;
        m_ui->onOtherDialogs([&](QDialog &dialog) {
            hadDialog = true;
            m_ui->settle();
            for (const QSize size : {QSize(1, 1), QSize(1100, 800)}) {
                dialog.resize(size);
                QVERIFY(!dialog.grab().isNull());
            }
            QTest::keyClick(&dialog, Qt::Key_Escape);
        });
        QStringList commands;
        for (const QAction *action : m_ui->window.findChildren<QAction *>()) {
            const QString id = action->objectName();
            if (action->property("isCommand").toBool() && id != "save" && id != "openSample" &&
                !id.startsWith("theme"))
                commands.append(id);
        }
        QSet<QString> withDialog;
        for (const Selection &selection :
             {Selection::ofNodes({start->graph->nodes[1]->id}), Selection::ofValue(graph, "image"),
              Selection::ofValue(graph, "scores"), Selection::ofValue(graph, "stem.weight"),
              Selection()}) {
            for (const QString &id : std::as_const(commands)) {
                if (isSanitized() && withDialog.contains(id))
                    continue;
                document.select(selection);
                hadDialog = false;
                m_ui->trigger(id);
                if (QWidget *popup = QApplication::activePopupWidget())
                    popup->close();
                QVERIFY2(!hadDialog || document.model() == start, qPrintable(id));
                if (hadDialog)
                    withDialog.insert(id);
                document.moveTo(1);
            }
            if (isSanitized() && selection.kind == Selection::Kind::Value)
                break;
        }
        m_ui->settle();
        QCOMPARE(m_ui->folder.read("m.onnx"), variedModel().SerializeAsString());
        QVERIFY2(withDialog.size() >= 30, qPrintable(withDialog.values().join(' ')));
    }
};

REGISTER_SUITE(SweepTest)

} // namespace smith::test

#include "sweep_test.moc"
