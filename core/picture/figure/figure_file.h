// A figure as a file of protobuf text.
#pragma once

#include "core/io/storage.h"
#include "core/picture/figure/figure.pb.h"

namespace smith {

constexpr std::uint32_t figureVersion = 1;

/// In pixels, 96 to the inch, from a number with `px`, `in`, `cm`, `mm` or `pt`. Nothing for empty
/// text.
Result<std::optional<double>> parseFigureWidth(std::string_view text);

/// Fails at a width, a scale or a colour that makes no sense.
Result<> checkFigure(const proto::Figure &figure);

/// An error names the line.
Result<proto::Figure> readFigure(const Path &path);
/// `model` is the one that it shows, whose files are never written over.
Result<> writeFigure(proto::Figure figure, const Path &path, const Storage &model);

/// The names that a figure may give a colour by, with their `#rrggbb`.
constexpr auto figureColors =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"blue", "#2f6fde"},
                                                                  {"teal", "#12908a"},
                                                                  {"green", "#4d9a2c"},
                                                                  {"yellow", "#d9a400"},
                                                                  {"orange", "#e5701a"},
                                                                  {"red", "#d63c46"},
                                                                  {"purple", "#8e55c4"},
                                                                  {"grey", "#7c8496"}});
/// As 0xrrggbb.
Result<std::uint32_t> parseFigureColor(std::string_view text);

} // namespace smith
