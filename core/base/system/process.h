// Every system call that concerns processes.
#pragma once

#include "core/base/system/files.h"

#include <atomic>

namespace smith {

constexpr int outOfMemoryStatus = 3;
constexpr int noRoomStatus = 4; // for its output
constexpr std::string_view crashMark = "\ncrashed at record ";

/// The folder of the running program.
Path programFolder();

/// A write past the limit then fails, with a message, instead of ending the process.
void surviveFileSizeLimit();

/// For a child: it dies with the thread that started it, its memory is capped, it is the first to
/// go when the machine runs out, and a crash leaves no core file but writes `crashMark` and
/// `culprit` to standard error.
void confineThisProcess(std::uint64_t mebibytes, const std::atomic<std::uint32_t> &culprit);

/// Until the process ends; empty on failure. Only for a child: truncating the file kills it.
std::span<char> mapForReading(const Path &path);

} // namespace smith
