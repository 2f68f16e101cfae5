// What the measurements inside one process share.
#pragma once

#include "core/io/reader.h"

#include <chrono>

namespace smith {

using Figures = std::map<std::string, double>;

double secondsOf(const auto &work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double residentMebibytes();
void startApplication();

/// "statistics" or "grid", of the weight w; or "text" or "table".
Result<> measureTabs(std::string_view work, const OpenedModel &opened, Figures &figures);

void measureCommands(const OpenedModel &opened, Figures &figures);
void measureFreezes(const OpenedModel &opened, Figures &figures);
Result<> measureSurgery(const Ref<Model> &opened, Figures &figures);

/// Opens the real window as the program does, and ends the process at its first frame with the
/// graph.
[[noreturn]] void showFirstFrame(const Path &path);

/// "layout", "frames", or "crossings", which also writes the cards' graph for dot to standard
/// error.
void measureCanvas(std::string_view work, const OpenedModel &opened, Figures &figures);

} // namespace smith
