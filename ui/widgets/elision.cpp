#include "ui/widgets/elision.h"

#include <QFontMetrics>
#include <QRegularExpression>
#include <QStringList>

#include <absl/container/flat_hash_map.h>

namespace smith {
namespace {

constexpr std::string_view partEnds = "/._:";
constexpr std::size_t mostParts = 64;

void forEachPart(std::string_view name, const auto &visit)
{
    for (std::size_t start = 0, number = 0; start < name.size() && number < mostParts; ++number) {
        const std::size_t end = std::min(name.find_first_of(partEnds, start), name.size() - 1) + 1;
        visit(number, name.substr(0, start), name.substr(start, end - start));
        start = end;
    }
}

QStringList partsOfName(const QString &name)
{
    static const QRegularExpression afterEnd("(?<=[/._:])");
    return name.split(afterEnd, Qt::SkipEmptyParts);
}

QString joinedParts(const QStringList &parts)
{
    static const QRegularExpression gap("([/._:]?…)+");
    return parts.join("").replace(gap, "…");
}

// A dot after the ellipsis would look like a part of it.
QString withoutStart(const QFontMetrics &metrics, const QString &name, int width)
{
    return metrics.elidedText(name, Qt::ElideLeft, width).replace("….", "…").replace("……", "…");
}

} // namespace

std::vector<std::uint64_t> tellingParts(std::span<const std::string_view> names)
{
    // For each start of a name: the part that follows it, or nothing if several do.
    absl::flat_hash_map<std::string_view, std::string_view> followers;
    for (const std::string_view name : names) {
        forEachPart(name, [&](std::size_t, std::string_view start, std::string_view part) {
            if (std::string_view &next = followers.try_emplace(start, part).first->second;
                next != part)
                next = {};
        });
    }
    std::vector<std::uint64_t> masks;
    for (const std::string_view name : names) {
        std::uint64_t &mask = masks.emplace_back();
        forEachPart(name, [&](std::size_t number, std::string_view start, std::string_view) {
            mask |= followers[start].empty() ? std::uint64_t{1} << number : 0;
        });
    }
    return masks;
}

QString elidedName(const QFontMetrics &metrics, const QString &name, std::uint64_t telling,
                   int width)
{
    QStringList parts = partsOfName(name);
    const auto fits = [&] { return metrics.horizontalAdvance(joinedParts(parts)) <= width; };
    const auto tells = [&](qsizetype number) {
        return std::cmp_less(number, mostParts) && ((telling >> number) & 1U) != 0;
    };
    if (metrics.horizontalAdvance(name) <= width)
        return name;
    // With nothing to compare it to, its end says most, short of what exporters put after all.
    static const QRegularExpression usualEnd("[/_]output_0$");
    if (telling == 0)
        return withoutStart(metrics, QString(name).replace(usualEnd, "…"), width);

    // What is furthest from a telling part goes first.
    std::vector<std::pair<qsizetype, qsizetype>> idle;
    for (qsizetype number = 0; number < parts.size(); ++number) {
        qsizetype distance = 0;
        while (distance < 8 && !tells(number + distance) &&
               (distance > number || !tells(number - distance)))
            ++distance;
        if (distance > 0)
            idle.emplace_back(-distance, number);
    }
    std::ranges::sort(idle);
    for (const qsizetype number : idle | std::views::values) {
        if (!fits())
            parts[number] = "…";
    }
    // Digits are what most often tells parts apart, so those stay.
    static const QRegularExpression tail(R"(\d*[/._:]?$)");
    for (qsizetype letters = 8; letters > 3 && !fits(); --letters) {
        for (QString &part : parts) {
            if (const qsizetype end = part.indexOf(tail); end > letters + 1 && !fits())
                part.replace(letters, end - letters, "…");
        }
    }
    return withoutStart(metrics, joinedParts(parts), width);
}

QString elidedType(const QFontMetrics &metrics, const QString &type, int width)
{
    static const QRegularExpression tensor(R"(^(\w+)\[([^\]]*)\](.*)$)");
    static const QRegularExpression comma(R"(,(?![^(]*\)))");
    const QRegularExpressionMatch match = tensor.match(type);
    if (!match.hasMatch() || metrics.horizontalAdvance(type) <= width)
        return metrics.elidedText(type, Qt::ElideLeft, width);

    const QString element = match.captured(1);
    QStringList sizes = match.captured(2).split(comma, Qt::SkipEmptyParts);
    const auto text = [&] { return QString(element + "[" + sizes.join(',') + "]"); };
    const auto fits = [&] { return metrics.horizontalAdvance(text()) <= width; };
    if (fits())
        return metrics.elidedText(type, Qt::ElideRight, width).startsWith(text())
                   ? metrics.elidedText(type, Qt::ElideRight, width)
                   : text();
    // A number is never cut, since it would read as another.
    static const QRegularExpression number(R"(^-?\d+$)");
    for (qsizetype letters = 8; letters > 0 && !fits(); --letters) {
        for (QString &size : sizes)
            size = size.size() > letters + 1 && !size.contains(number) ? size.left(letters) + "…"
                                                                       : size;
    }
    return fits() || sizes.isEmpty() ? text() : element + "[…]";
}

} // namespace smith
