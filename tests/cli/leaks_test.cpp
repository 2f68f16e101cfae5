// No command gives away what it should keep, or destroys what it was not asked to replace.
#include "core/base/text.h"
#include "tests/support/program.h"

#include <QJsonObject>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

namespace smith::test {

class LeaksTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<Folder> m_folder;
    const std::string m_public = std::string(8000, 'p');
    const std::string m_secret = std::string(8000, 's');

    Outcome smith(const QStringList &arguments, const std::function<void()> &prepare = {}) const
    {
        return runProgram(*m_folder, arguments, prepare);
    }

    void succeed(const QStringList &arguments, const std::function<void()> &prepare = {}) const
    {
        if (const Outcome outcome = smith(arguments, prepare); outcome.status != 0)
            throw std::runtime_error(arguments.join(' ').toStdString() + ": " + outcome.err);
    }

    std::string contentOf(const std::string &folder) const
    {
        std::string bytes;
        for (const auto &entry : std::filesystem::directory_iterator(*m_folder / folder))
            bytes += readFile(entry.path());
        return bytes;
    }

    // It holds for the programs that this one starts too.
    static void filterCalls(std::vector<sock_filter> steps)
    {
        const sock_fprog program{static_cast<unsigned short>(steps.size()), steps.data()};
        if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
            ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
            std::_Exit(99);
    }

    // As a file system that lacks the call would answer.
    static void makeUnsupported(unsigned call)
    {
        filterCalls({
            {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
            {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, call},
            {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EOPNOTSUPP},
            {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
        });
    }

    static void dieAtNetworkSocket()
    {
        filterCalls({
            {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
            {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, SYS_socket},
            {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args)},
            {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, AF_UNIX},
            {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_KILL_PROCESS},
            {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
        });
    }

private Q_SLOTS:
    void init()
    {
        m_folder = std::make_unique<Folder>();
        onnx::ModelProto model = parseModel(
            "g (float[2000] x) => (float[2000] y) { [first] t = Mul (x, p) y = Mul (t, s) }");
        for (const auto &[name, bytes] : {std::pair{"p", m_public}, {"s", m_secret}}) {
            onnx::TensorProto &weight = *model.mutable_graph()->add_initializer();
            weight = zeros(name, 2000);
            weight.set_raw_data(bytes);
        }
        m_folder->write("whole.onnx", model);
        succeed({"convert", "whole.onnx", "m.onnx", "--external-data"});
        std::filesystem::create_directory(*m_folder / "out");
    }

    void aCutShipsOnlyTheBytesInUse()
    {
        succeed({"extract", "m.onnx", "--output", "t", "-o", "out/part.onnx"});
        QVERIFY(contentOf("out").contains(m_public));
        QVERIFY(!contentOf("out").contains("ssssssss"));
        succeed({"run", "out/part.onnx"});
    }

    void theCopyOfAnUneditedModelHasHolesForUnusedBytes()
    {
        succeed({"extract", "m.onnx", "--output", "t", "-o", "part.onnx"});
        succeed({"convert", "part.onnx", "out/part.onnx"});
        QCOMPARE(m_folder->read("out/part.onnx"), m_folder->read("part.onnx"));
        QVERIFY(contentOf("out").contains(m_public));
        QVERIFY(!contentOf("out").contains("ssssssss"));
    }

    void whatComesFromAPrivateDataFileIsPrivate()
    {
        using std::filesystem::perms;
        std::filesystem::permissions(*m_folder / "m.onnx.data",
                                     perms::owner_read | perms::owner_write);
        succeed({"convert", "m.onnx", "out/a.onnx", "--embed"});
        succeed({"tensor", "m.onnx", "s", "--export", "out/s.npy"});
        succeed({"render", "m.onnx", "-o", "out/g.svg"});
        for (const auto &entry : std::filesystem::directory_iterator(*m_folder / "out"))
            QVERIFY2((entry.status().permissions() & (perms::group_all | perms::others_all)) ==
                         perms::none,
                     entry.path().c_str());
    }

    void noOutputReplacesAnInputOrAFileOfAnotherKind()
    {
        std::filesystem::create_symlink("../whole.onnx", *m_folder / "out/link.svg");
        std::filesystem::create_symlink("../m.onnx.data", *m_folder / "out/link.npy");
        const std::string before = contentOf("out");
        for (const QStringList &command : {
                 QStringList{"render", "m.onnx", "-o", "out/link.svg"},
                 QStringList{"tensor", "m.onnx", "s", "--export", "out/link.npy"},
                 QStringList{"set-meta", "m.onnx", "a=b", "-o", "n.onnx", "--record", "whole.onnx"},
                 QStringList{"convert", "m.onnx", "out/m.tflite"},
             }) {
            QVERIFY2(smith(command).status != 0, qPrintable(command.join(' ')));
            QVERIFY(contentOf("out") == before);
        }
    }

    void savingWorksWhereCallsAreNotSupported()
    {
        for (const unsigned call : {SYS_fchmod, SYS_fsync, SYS_linkat, SYS_renameat2}) {
            const QString name = QString("out/%1.onnx").arg(call);
            const auto prepare = [call] { makeUnsupported(call); };
            succeed({"convert", "whole.onnx", name, "--external-data"}, prepare);
            succeed({"set-meta", name, "key=saved", "--in-place"}, prepare);
            VERIFY_CONTAINS(smith({"info", name}).out, "saved");
            QVERIFY(m_folder->read(name.toStdString() + ".data").contains(m_secret));
        }
        QCOMPARE(std::ranges::distance(std::filesystem::directory_iterator(*m_folder / "out")), 8);
    }

    // With its telemetry on, the runtime would keep an identifier in the user's cache.
    void noProgramOpensANetworkSocketOrLeavesTelemetry()
    {
        const std::string home = pathToText(*m_folder / "out");
        const auto prepare = [&] {
            ::unsetenv("ORT_DISABLE_TELEMETRY");
            ::setenv("HOME", home.c_str(), 1);
            ::setenv("XDG_CACHE_HOME", home.c_str(), 1);
            dieAtNetworkSocket();
        };
        m_folder->write("plain.onnx", parseModel("g (float[2] x) => (float[2] y) { y = Neg (x) }"));
        succeed({"run", "m.onnx"}, prepare);
        succeed({"screenshot", "m.onnx", "-o", "window.png"}, prepare);
        VERIFY_CONTAINS(
            smith({"set-version", "plain.onnx", "--opset", "21", "-o", "n.onnx"}, prepare).out,
            "\nverified");
        for (const auto &entry : std::filesystem::recursive_directory_iterator(*m_folder / "out"))
            QVERIFY2(!lowered(pathToText(entry.path())).contains("onnxruntime"),
                     entry.path().c_str());
    }

    void controlsInNamesDoNotReachTheTerminal()
    {
        const std::string turn{'\xe2', '\x80', '\xae'}; // U+202E
        onnx::ModelProto model = parseModel("g (float[2] x) => (float[2] y) { y = Neg (absent) }");
        model.mutable_graph()->mutable_node(0)->set_name("left" + turn + "\xc2\x9bright");
        m_folder->write("named.onnx", model);
        for (const QStringList &command :
             {QStringList{"check", "named.onnx"}, QStringList{"check", "named.onnx", "--json"},
              QStringList{"text", "named.onnx"}}) {
            const std::string text = smith(command).out;
            VERIFY_CONTAINS(text, "left");
            QVERIFY2(!text.contains(turn) && !text.contains("\xc2\x9b"), text.c_str());
        }
    }

    void aRenamedCutIsComparedAtTheCut()
    {
        succeed({"extract", "whole.onnx", "--output", "t", "-o", "cut.onnx"});
        succeed({"rename", "cut.onnx", "t", "features", "--in-place"});
        const Outcome outcome = smith({"diff", "whole.onnx", "cut.onnx", "--run", "--json"});
        QCOMPARE(outcome.json()["run"]["verdict"].toString(), "identical");
    }
};

REGISTER_SUITE(LeaksTest)

} // namespace smith::test

#include "leaks_test.moc"
