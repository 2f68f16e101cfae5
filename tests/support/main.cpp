// onnxsmith-tests SUITE [Qt Test's arguments], where SUITE is a file's name, such as reader_test.
#include "core/graph/graph_editor.h"
#include "tests/support/suite.h"
#include "ui/pictures/picture_decoder.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QTemporaryDir>

namespace smith::test {

std::map<std::string, std::function<std::unique_ptr<QObject>()>> &suites()
{
    static std::map<std::string, std::function<std::unique_ptr<QObject>()>> all;
    return all;
}

} // namespace smith::test

int main(int argc, char **argv)
{
    const auto suite = smith::test::suites().find(argc > 1 ? argv[1] : "");
    if (suite == smith::test::suites().end()) {
        qWarning("usage: onnxsmith-tests SUITE");
        return 2;
    }
    // Qt's file dialog keeps settings of its own.
    const QTemporaryDir settings;
    qputenv("XDG_CONFIG_HOME", settings.path().toUtf8());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_LOGGING_RULES", "qt.qpa.*=false");
    qunsetenv("QT_QPA_PLATFORMTHEME");
    smith::pictureDecoder = smith::decodePicture;
    QApplication application(argc, argv);
    smith::installLook(application);
    smith::GraphEditor::verifiesCommits = true;
    return QTest::qExec(suite->second().get(), QApplication::arguments().mid(1));
}
