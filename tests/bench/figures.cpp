#include "tests/bench/figures.h"

#include "ui/theme/theme.h"

#include <QApplication>

#include <fstream>
#include <unistd.h>

namespace smith {

double residentMebibytes()
{
    double total = 0;
    double resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return resident * static_cast<double>(::sysconf(_SC_PAGESIZE)) / (1 << 20);
}

void startApplication()
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_LOGGING_RULES", "default.warning=false"); // about what offscreen lacks
    static int argumentCount = 1;
    static std::string name = "onnxsmith-bench";
    static std::array<char *, 2> arguments{name.data(), nullptr};
    installLook(*new QApplication(argumentCount, arguments.data()));
}

} // namespace smith
