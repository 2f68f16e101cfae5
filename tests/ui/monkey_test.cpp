// MONKEY_SEED, MONKEY_ACTIONS and MONKEY_MODEL choose other runs than the usual ones.
#include "core/io/save.h"
#include "core/io/tensor_file.h"
#include "tests/ui/support/monkey.h"
#include "ui/document/sample_model.h"
#include "ui/widgets/plain_text.h"
#include "ui/window/document_page.h"

#include <QSettings>

namespace smith::test {

class MonkeyTest : public QObject
{
    Q_OBJECT

    static OpenedModel modelNamed(const QString &name)
    {
        if (name == "varied")
            return must(openModelBytes(variedModel().SerializeAsString(), "varied.onnx"));
        return must(name == "sample" ? openSampleModel() : openModel(toPath(name)));
    }

private Q_SLOTS:
    void randomUseEndsWithoutAFault_data()
    {
        QTest::addColumn<QString>("name");
        const QString chosen = qEnvironmentVariable("MONKEY_MODEL");
        for (const QString &name :
             chosen.isEmpty() ? QStringList{"sample", "varied"} : QStringList{chosen})
            QTest::newRow(qPrintable(name)) << name;
    }
    void randomUseEndsWithoutAFault()
    {
        QFETCH(const QString, name);
        const Folder folder;
        const OpenedModel original = modelNamed(name);
        must(saveModel(original.model, original.storage, folder / "m.onnx"));
        folder.write("second.onnx",
                     parseModel("g (float[N,K] a) => (float[N,K] b) { b = Neg (a) }"));
        folder.write("recipe.textproto", "version: 1 edit { name_nodes {} }");
        must(writeTensorFile({must(dataOf(*load(variedModel())->graph->initializers[1]))},
                             folder / "values.npy", {}));
        QImage photo(40, 30, QImage::Format_RGB32);
        photo.fill(Qt::darkCyan);
        QVERIFY(photo.save(pathText(folder / "photo.png")));

        QSettings settings(pathText(folder / "settings/s.ini"), QSettings::IniFormat);
        MainWindow window(settings);
        window.enableRecovery(folder / "recovery");
        const int asked = qEnvironmentVariableIntValue("MONKEY_ACTIONS");
        const int actions = asked > 0 ? asked : (isSanitized() ? 400 : 1000);
        Monkey monkey(
            window, folder, folder / "m.onnx",
            static_cast<std::uint32_t>(qEnvironmentVariableIntValue("MONKEY_SEED") + name.size()));
        monkey.run(actions);
        qInfo("%d actions, %d dialogs, %d changes of the model", actions, monkey.dialogs,
              monkey.edits);
        QCOMPARE(monkey.faults.join('\n'), "");
        QVERIFY(monkey.dialogs > 0);

        // Whatever it has done, the work can be saved and read again.
        for (DocumentPage *page : window.findChildren<DocumentPage *>()) {
            const Document &document = page->document();
            const Folder elsewhere;
            const auto saved =
                saveModel(document.model(), document.storage(), elsewhere / "m.onnx");
            QVERIFY2(saved, saved ? "" : saved.error().message.c_str());
            QCOMPARE(operatorsOf(*must(openModel(elsewhere / "m.onnx")).model),
                     operatorsOf(*document.model()));
        }
    }
};

REGISTER_SUITE(MonkeyTest)

} // namespace smith::test

#include "monkey_test.moc"
