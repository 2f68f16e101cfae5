#include "core/model/literals/cell_text.h"
#include "tests/support/program.h"

#include <QImage>
#include <QJsonArray>
#include <QJsonObject>

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

namespace smith::test {

class CommandsTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<Folder> m_folder;
    const onnx::ModelProto m_model = parseModel(
        R"(g (float[N,8] x, int64[1] s = {1}) => (float[N,?] y) <int64[1] e = {3}, int64[1] a = {1}> {
        ["/head/Slice"] t = Slice (x, s, e, a) y = Elu (t) })");

    Outcome smith(const QStringList &arguments, const std::function<void()> &prepare = {}) const
    {
        return runProgram(*m_folder, arguments, prepare);
    }

    std::string writeHeavyModel() const
    {
        onnx::ModelProto heavy = m_model;
        *heavy.mutable_graph()->add_initializer() = zeros("w", 1 << 23);
        return readFile(m_folder->write("m.onnx", heavy));
    }

private Q_SLOTS:
    void init()
    {
        m_folder = std::make_unique<Folder>();
        m_folder->write("m.onnx", m_model);
    }

    void manyLargeImportsNeedFewDescriptors()
    {
        constexpr int elements = 300'000;
        onnx::ModelProto model = m_model;
        std::string recipe = "version: 1\n";
        onnx::TensorProto ones = zeros("", elements);
        ones.set_data_type(onnx::TensorProto::UINT8); // so that each import is converted
        ones.set_raw_data(std::string(elements, '\1'));
        m_folder->write("ones.pb", ones.SerializeAsString());
        for (int index = 0; index < 60; ++index) {
            *model.mutable_graph()->add_initializer() = zeros(formatted("w{}", index), elements);
            recipe += formatted(
                "edit {{ set_tensor {{ target {{ name: 'w{}' }} file: 'ones.pb' }} }}\n", index);
        }
        m_folder->write("m.onnx", model);
        m_folder->write("r.textproto", recipe);
        const Outcome outcome = smith({"apply", "m.onnx", "r.textproto", "--in-place"}, [] {
            const rlimit few{40, 40};
            ::setrlimit(RLIMIT_NOFILE, &few);
        });
        QVERIFY2(outcome.status == 0, outcome.err.c_str());
        const Ref<Model> saved = load(m_folder->read("m.onnx"));
        QCOMPARE(
            must(readCells(must(dataOf(*saved->graph->initializers[50])), elements - 1, 1)).at(0),
            "1");
    }

    void aProblemNamesItsRuleAndItsFixMendsIt()
    {
        m_folder->write("m.onnx",
                        parseModel("g (float x) => (float y) { y = Neg (a) a = Abs (x) }"));
        VERIFY_CONTAINS(smith({"check", "m.onnx", "--json"}).out, "node-order");
        QCOMPARE(smith({"sort-nodes", "m.onnx", "--in-place"}).status, 0);
        QCOMPARE(smith({"check", "m.onnx"}).out, "No problems.\n");
    }

    void infoAndFindGiveTheContractsJson()
    {
        const QJsonValue info = smith({"info", "m.onnx", "--json"}).json();
        QCOMPARE(info["ir_version"].toInt(), 8);
        QCOMPARE(info["opsets"][""].toInt(), 17);
        QCOMPARE(info["nodes"].toInt(), 2);
        QCOMPARE(info["inputs"].toArray(),
                 QJsonArray({QJsonObject{{"name", "x"}, {"type", "float32[N,8]"}}}));
        QCOMPARE(info["outputs"][0]["type"].toString(), "float32[N,?]");
        QCOMPARE(smith({"find", "m.onnx", "slice", "--json"}).json()[0]["name"].toString(),
                 "/head/Slice");
        QCOMPARE(smith({"find", "m.onnx", "op:Elu"}).out, "at:1  Elu\n");
    }

    void editsAreWrittenPrintedAndReadBack()
    {
        const Outcome set =
            smith({"set", "m.onnx", "/head/Slice", "ends= −2", "steps=2", "-o", "出力 a.onnx"});
        QCOMPARE(set.out, "/head/Slice: ends 3 → -2\n/head/Slice: steps (not set) → 2\n");
        QCOMPARE(smith({"get", "出力 a.onnx", "op:Slice", "ends"}).out, "-2\n");
        QCOMPARE(smith({"get", "m.onnx", "at:1"}).out,
                 "at:1  (Elu)\n  alpha  float  1  (default)\n");
        QCOMPARE(smith({"unset", "出力 a.onnx", "op:Slice", "steps", "--in-place"}).status, 0);
        QCOMPARE(smith({"set-meta", "出力 a.onnx", "url=a=b", "--in-place"}).status, 0);
        QCOMPARE(smith({"info", "出力 a.onnx", "--json"}).json()["metadata"]["url"].toString(),
                 "a=b");
        QCOMPARE(smith({"set-meta", "出力 a.onnx", "--remove", "url", "--in-place"}).status, 0);
        QCOMPARE(smith({"set", "出力 a.onnx", "op:Slice", "ends=3", "--in-place"}).status, 0);
        QCOMPARE(smith({"convert", "出力 a.onnx", "b.ONNX"}).status, 0);
        QCOMPARE(m_folder->read("b.ONNX"), m_folder->read("m.onnx"));
    }

    void anEditThatAddsAnErrorIsRefusedUnlessForced()
    {
        QCOMPARE(smith({"check", "m.onnx"}).out, "No problems.\n");
        QCOMPARE(smith({"shapes", "m.onnx", "--json"}).json()["values"]["y"].toString(),
                 "float32[N,2]");
        const Outcome refused = smith({"set", "m.onnx", "op:Slice", "steps=0", "--in-place"});
        QCOMPARE(refused.status, 1);
        VERIFY_CONTAINS(refused.err, "/head/Slice: a step cannot be 0");
        QCOMPARE(m_folder->read("m.onnx"), m_model.SerializeAsString());

        QCOMPARE(smith({"set", "m.onnx", "op:Slice", "steps=0", "--in-place", "--force"}).status,
                 0);
        const Outcome check = smith({"check", "m.onnx", "--json"});
        QCOMPARE(check.status, 1);
        QCOMPARE(check.json()["problems"].toArray(),
                 QJsonArray({QJsonObject{{"severity", "error"},
                                         {"rule", "inference"},
                                         {"node", "/head/Slice"},
                                         {"message", "a step cannot be 0"}}}));
        QCOMPARE(smith({"set", "m.onnx", "at:1", "alpha=2", "--in-place"}).status, 0);
    }

    void aFailureNamesItsCauseAndWritesNothing_data()
    {
        QTest::addColumn<QString>("command");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("cause");
        QTest::newRow("bad value") << "set m.onnx op:Slice starts=2 ends=2.5 -o o.onnx" << 1
                                   << "m.onnx: /head/Slice: ends: item 1";
        QTest::newRow("no match") << "set m.onnx Slice ends=2 -o o.onnx" << 1 << "/head/Slice";
        QTest::newRow("unknown type") << "set m.onnx at:1 alpha:real=2 -o o.onnx" << 1 << "no type";
        QTest::newRow("no output") << "set m.onnx at:1 alpha=2" << 2 << "--in-place";
        QTest::newRow("two outputs")
            << "set m.onnx at:1 alpha=2 -o o.onnx --in-place" << 2 << "excludes";
        QTest::newRow("no equals sign") << "set m.onnx at:1 alpha 2 -o o.onnx" << 2 << "NAME=VALUE";
        QTest::newRow("no file") << "info other.onnx" << 2 << "other.onnx: no such file";
        QTest::newRow("no folder") << "convert m.onnx no/o.onnx" << 2 << "does not exist";
        QTest::newRow("runtime extension") << "convert m.onnx o.ORT" << 2 << "own format";
        QTest::newRow("typo") << "inof m.onnx" << 2 << "did you mean info";
        QTest::newRow("no display") << "m.onnx" << 2 << "no display";
        QTest::newRow("no such tab")
            << "screenshot m.onnx -o o.png --tab nowhere" << 2 << "History";
    }

    void aFailureNamesItsCauseAndWritesNothing()
    {
        QFETCH(const QString, command);
        QFETCH(const int, status);
        QFETCH(const QString, cause);
        const Outcome outcome = smith(command.split(' '));
        VERIFY_CONTAINS(outcome.err, cause.toStdString());
        QCOMPARE(outcome.status, status);
        QCOMPARE(outcome.out, "");
        QCOMPARE(m_folder->listing(), "m.onnx");
    }

    void helpHasExamplesForEveryCommand()
    {
        QVERIFY(smith({"--version"}).out.starts_with("onnxsmith 0."));
        for (const char *command : {"info", "find", "get", "set", "unset", "set-meta", "convert",
                                    "check", "shapes", "render", "screenshot"}) {
            VERIFY_CONTAINS(smith({"--help"}).out, formatted("  {} ", command));
            VERIFY_CONTAINS(smith({command, "--help"}).out,
                            formatted("EXAMPLES:\n  onnxsmith {} ", command));
        }
    }

    void namesCannotDriveTheTerminal()
    {
        onnx::ModelProto model = m_model;
        model.mutable_graph()->mutable_node(1)->set_name("\x1b[2J");
        m_folder->write("m.onnx", model);
        QCOMPARE(smith({"find", "m.onnx", "op:Elu"}).out, "\"\\x1b[2J\"  Elu\n");
        QCOMPARE(smith({"get", "m.onnx", "\"\\x1b[2J\"", "alpha"}).out, "1\n");
    }

    void aScreenshotHasTheSizeAndThemeAskedFor()
    {
        for (const bool isDark : {false, true}) {
            QCOMPARE(smith({"screenshot", "m.onnx", "--select", "op:Slice", "--size", "1000x640",
                            "--theme", isDark ? "dark" : "light", "-o", "s.png"})
                         .status,
                     0);
            const QImage picture = QImage::fromData(QByteArrayView(m_folder->read("s.png")));
            QCOMPARE(picture.size(), QSize(1000, 640));
            QCOMPARE(picture.scaled(1, 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                             .pixelColor(0, 0)
                             .lightness() < 128,
                     isDark);
        }
    }

    void runningOutOfRoomLeavesTheOldFileWhole()
    {
        const std::string before = writeHeavyModel();
        const Outcome outcome = smith({"set-meta", "m.onnx", "a=b", "--in-place"}, [] {
            const rlimit limit{1 << 22, 1 << 22};
            setrlimit(RLIMIT_FSIZE, &limit);
        });
        QCOMPARE(outcome.status, 2);
        VERIFY_CONTAINS(outcome.err, "cannot write");
        QVERIFY(m_folder->read("m.onnx") == before);
        QCOMPARE(m_folder->listing(), "m.onnx");
    }

    void aReadOnlyFolderOrFileIsLeftAlone()
    {
        namespace fs = std::filesystem;
        for (const char *name : {"", "m.onnx"}) {
            fs::permissions(*m_folder / name, fs::perms::owner_write, fs::perm_options::remove);
            // Root would write anyway.
            const Outcome outcome = smith({"set-meta", "m.onnx", "a=b", "--in-place"}, [] {
                prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
            });
            fs::permissions(*m_folder / name, fs::perms::owner_write, fs::perm_options::add);
            QCOMPARE(outcome.status, 2);
            VERIFY_CONTAINS(outcome.err, "read-only");
            QCOMPARE(m_folder->read("m.onnx"), m_model.SerializeAsString());
        }
    }

    void aKillAtAnyMomentLeavesTheOldFileOrTheNew()
    {
        const std::string before = writeHeavyModel();
        const std::string after = bytesOf(edited(load(before), metadataEdit("a", "b")));
        for (int delay = 0; delay < 120; delay += 8) {
            const auto process =
                startProgram(*m_folder, {"set-meta", "m.onnx", "a=b", "--in-place"});
            process->waitForFinished(delay);
            process->kill();
            process->waitForFinished();
            const std::string now = m_folder->read("m.onnx");
            QVERIFY(now == before || now == after);
            if (now == after)
                m_folder->write("m.onnx", before);
        }
    }
};

REGISTER_SUITE(CommandsTest)

} // namespace smith::test

#include "commands_test.moc"
