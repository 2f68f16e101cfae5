#include "core/model/tensor/type_text.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/node_selection.h"
#include "tests/support/analyses.h"
#include "tests/ui/support/window_driver.h"
#include "ui/widgets/row_delegate.h"

#include <QLabel>
#include <QToolButton>
#include <QTreeView>

#include <csignal>

namespace smith::test {

class ProblemsPanelTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<WindowDriver> m_ui;

    QString statusText() const { return m_ui->widget<QToolButton>("problemCount").text(); }
    std::string savedOutputType() const
    {
        return formatType(protoOf(load(m_ui->folder.read("m.onnx"))).graph().output(0).type());
    }

    void setParameter(const QString &node, const QString &name, const QString &text)
    {
        m_ui->clickRow("tree", node);
        m_ui->typeInto(name, text);
        m_ui->press(Qt::Key_Return);
    }

private Q_SLOTS:
    void init()
    {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->open(parseModel(R"(g (float[1,1,8,8] x, float[4,2] w) => (float[1,1,4,2] y) {
            [pool] t = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (x) [product] y = MatMul (t, w) })"));
    }

    void cleanup()
    {
        QVERIFY(m_ui->hasMetAllDialogs());
        m_ui.reset();
    }

    void anEditShowsShapesBeforeAndAfter()
    {
        QCOMPARE(statusText(), "No problems");
        setParameter("MaxPool pool", "strides", "1, 2");
        QVERIFY(m_ui->rowsOf("Outputs").contains("float32[1,1,4,4] → [1,1,7,4]"));
        m_ui->press(Qt::CTRL | Qt::SHIFT | Qt::Key_M);
        VERIFY_CONTAINS(m_ui->rowsOf("problems").back(), "float32[1,1,4,2] → float32[1,1,7,2]");
    }

    void savingRightAfterAnEditWaitsForTheCorrections()
    {
        const Ref<Model> model = m_ui->document().model();
        Edit edit = setEdit("pool", {"strides=1,2"});
        *edit.as<proto::SetParameters>().mutable_target() =
            selectionOf(*model, std::array{nodeNamed(model, "pool")});
        must(m_ui->document().submit(edit));
        QVERIFY(!m_ui->document().isAssessed());
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(savedOutputType(), "float32[1,1,7,2]");
        m_ui->press(Qt::CTRL | Qt::Key_Z);
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(savedOutputType(), "float32[1,1,4,2]");
    }

    void anErrorIsAllowedShownAndAskedAboutOnce()
    {
        setParameter("MaxPool pool", "strides", "1, 1");
        QCOMPARE(statusText(), "1 error");
        m_ui->clickRow("problems", m_ui->rowsOf("problems").front());
        QCOMPARE(m_ui->widget<QLabel>("title").text(), "MatMul");
        VERIFY_CONTAINS(m_ui->widget<QLabel>("problem").text(), "inner sizes 7 and 4");
        QVERIFY(m_ui->widget<QTreeView>("tree").currentIndex().data(BadgeRole).isValid());

        m_ui->answer("product: cannot multiply", "Cancel");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QVERIFY(m_ui->window.isWindowModified());
        m_ui->answer("add 1 error", "Save Anyway");
        m_ui->press(Qt::CTRL | Qt::Key_S);
        must(m_ui->document().submit(metadataEdit("a", "b")));
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QVERIFY(!m_ui->window.isWindowModified());
    }

    void theDocumentStillSavesWhileEveryWorkerIsKilled()
    {
        const std::jthread killer([](const std::stop_token &stop) {
            while (!stop.stop_requested()) {
                for (const int child : childProcesses())
                    ::kill(child, SIGKILL);
            }
        });
        // A worker may now and then finish before it is found.
        for (int attempt = 0; attempt < 20 && statusText() != "1 error"; ++attempt)
            setParameter("MaxPool pool", "storage_order", QString::number(attempt + 1));
        VERIFY_CONTAINS(m_ui->rowsOf("problems").front(), "Shape inference");
        m_ui->onDialog([](QDialog &dialog) { WindowDriver::clickButton(dialog, "Save Anyway"); });
        m_ui->press(Qt::CTRL | Qt::Key_S);
        QCOMPARE(m_ui->folder.read("m.onnx"), bytesOf(m_ui->document().model()));
        m_ui->forgetDialogs();
    }
};

REGISTER_SUITE(ProblemsPanelTest)

} // namespace smith::test

#include "problems_panel_test.moc"
