#include "tests/support/suite.h"

#include "core/model/graph/graph_editor.h"

#include <QCoreApplication>

namespace smith::test {

std::map<std::string, std::function<std::unique_ptr<QObject>()>> &suites()
{
    static std::map<std::string, std::function<std::unique_ptr<QObject>()>> all;
    return all;
}

int runSuite()
{
    const QStringList arguments = QCoreApplication::arguments().mid(1);
    const auto suite = suites().find(arguments.value(0).toStdString());
    if (suite == suites().end()) {
        qWarning("The first argument names a suite, such as reader_test.");
        return 2;
    }
    GraphEditor::verifiesCommits = true;
    return QTest::qExec(suite->second().get(), arguments);
}

} // namespace smith::test
