#include "core/picture/figure/figure_file.h"

#include "core/base/text.h"
#include "core/io/destination.h"
#include "core/io/text/versioned_message.h"

#include <QRegularExpression>

#include <google/protobuf/text_format.h>

namespace smith {
namespace {

// The error's `name` is the text at fault, or the field that holds it.
Failure faultIn(std::string_view culprit, std::string message)
{
    return Failure(Error{
        .code = ErrorCode::Usage, .message = std::move(message), .name = std::string(culprit)});
}

} // namespace

Result<std::optional<double>> parseFigureWidth(std::string_view text)
{
    constexpr double narrowest = 96;
    constexpr double widest = 200 * 96;
    if (trimmed(text).empty())
        return std::nullopt;
    static const QRegularExpression length(R"(^\s*(\d*[.,]?\d+)\s*(px|in|cm|mm|pt)\s*$)");
    static const std::map<QString, double> pixelsPerUnit{
        {"px", 1}, {"in", 96}, {"cm", 96 / 2.54}, {"mm", 96 / 25.4}, {"pt", 96 / 72.0}};
    const auto match = length.match(QString::fromUtf8(text).toLower());
    if (!match.hasMatch())
        return faultIn(
            "width", formatted("the width {} is no number with px, in, cm, mm or pt, such as 17cm",
                               inQuotes(text)));
    const double pixels =
        match.captured(1).replace(',', '.').toDouble() * pixelsPerUnit.at(match.captured(2));
    if (pixels < narrowest || pixels > widest)
        return faultIn("width", formatted("the width {} is not from 1in to 200in", inQuotes(text)));
    return pixels;
}

Result<std::uint32_t> parseFigureColor(std::string_view text)
{
    std::string color = lowered(trimmed(text));
    for (const auto &[name, code] : figureColors)
        color = color == name || (color == "gray" && name == "grey") ? code : color;
    if (static const QRegularExpression code("^#[0-9a-f]{6}$");
        code.match(QString::fromStdString(color)).hasMatch())
        return QString::fromStdString(color.substr(1)).toUInt(nullptr, 16);
    return faultIn(text, formatted("the colour {} is neither #rrggbb nor one of {}", inQuotes(text),
                                   joined(figureColors | std::views::keys, ", ")));
}

Result<> checkFigure(const proto::Figure &figure)
{
    TRY(parseFigureWidth(figure.width()));
    if (std::isnan(figure.scale()) || figure.scale() < 0.0099 || figure.scale() > 100)
        return faultIn("scale",
                       formatted("the scale {} is not a number from 0.01 to 100", figure.scale()));
    for (const proto::Figure::Remark &color : figure.color())
        TRY(parseFigureColor(color.text()));
    return {};
}

Result<proto::Figure> readFigure(const Path &path)
{
    const auto failure = [&](std::string_view cause) {
        return fail(ErrorCode::Unreadable, "cannot read the figure {}: {}", shownPath(path), cause);
    };
    proto::Figure figure;
    const auto text = readVersionedMessage(path, figureVersion, figure);
    if (!text)
        return failure(text.error().message);
    if (const Result<> checked = checkFigure(figure); !checked) {
        const std::string_view before =
            std::string_view(*text).substr(0, text->rfind(checked.error().name));
        return failure(formatted("line {}: {}", std::ranges::count(before, '\n') + 1,
                                 checked.error().message));
    }
    return figure;
}

Result<> writeFigure(proto::Figure figure, const Path &path, const Storage &model)
{
    figure.set_version(figureVersion);
    google::protobuf::TextFormat::Printer printer;
    printer.SetUseUtf8StringEscaping(true);
    std::string text;
    ENSURE(printer.PrintToString(figure, &text));
    return writeDerivedFile(std::string(figureHeading) + "\n" + text, path, FileKind::Figure,
                            model);
}

} // namespace smith
