// The one place where paths become text and text becomes paths.
#pragma once

#include <filesystem>
#include <string>

namespace smith {

using Path = std::filesystem::path;

/// In UTF-8, as models and recipes store paths. Bytes that are not UTF-8 come back as they went in.
std::string pathToText(const Path &path);
Path pathFromText(std::string_view text);

/// The path for a message, made harmless like any name.
std::string shownPath(const Path &path);

/// ONNX Runtime takes only relative locations of data files. So it is given this folder as their
/// base, and each file's `relative_path()`.
constexpr const char *fileSystemRoot = "/";

} // namespace smith
