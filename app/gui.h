// Starts Qt's widgets, which most commands do without.
#pragma once

#include "app/commands/command.h"

#include <QApplication>

namespace smith {

enum class Display : std::uint8_t { Desktop, None };

std::unique_ptr<QApplication> makeApplication(Display display);

/// Opens the window and returns when it closes.
Result<ExitStatus> runWindow(const std::vector<std::string> &models);

} // namespace smith
