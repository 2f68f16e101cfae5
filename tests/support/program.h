// Runs the built program, with no display.
#pragma once

#include "tests/support/models.h"

#include <QJsonValue>
#include <QProcess>

namespace smith::test {

struct Outcome
{
    int status = 0;
    std::string out;
    std::string err;

    QJsonValue json() const { return QJsonValue::fromJson(out); }
};

/// `prepare` runs in the child, before the program does.
std::unique_ptr<QProcess> startProgram(const Folder &folder, const QStringList &arguments,
                                       const std::function<void()> &prepare = {});
Outcome runProgram(const Folder &folder, const QStringList &arguments,
                   const std::function<void()> &prepare = {});

} // namespace smith::test
