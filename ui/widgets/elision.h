// Shortens names and types so that what is left still tells them apart.
#pragma once

#include <QString>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

class QFontMetrics;

namespace smith {

/// A name's parts end after each `/`, `.`, `_` or `:`. For each name, the bits of the parts at
/// which it branches off from another of the names.
std::vector<std::uint64_t> tellingParts(std::span<const std::string_view> names);

/// Leaves out the parts that tell nothing first, and then shortens the others.
QString elidedName(const QFontMetrics &metrics, const QString &name, std::uint64_t telling,
                   int width);

/// A tensor's type keeps its element type. Other text loses its start.
QString elidedType(const QFontMetrics &metrics, const QString &type, int width);

} // namespace smith
