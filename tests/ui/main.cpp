#include "tests/support/suite.h"
#include "ui/pictures/picture_decoder.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QTemporaryDir>

int main(int argc, char **argv)
{
    // Qt's file dialog keeps settings of its own.
    const QTemporaryDir settings;
    qputenv("XDG_CONFIG_HOME", settings.path().toUtf8());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_LOGGING_RULES", "qt.qpa.*=false");
    qunsetenv("QT_QPA_PLATFORMTHEME");
    smith::pictureDecoder = smith::decodePicture;
    QApplication application(argc, argv);
    smith::installLook(application);
    return smith::test::runSuite();
}
