#include "core/model/tensor/comparison.h"

#include "core/base/text.h"
#include "core/model/tensor/type_text.h"

#include <cmath>

namespace smith {
namespace {

constexpr std::uint64_t comparedPerStep = 1U << 16U;

// The parts of complex numbers count one by one.
TensorData asRealNumbers(TensorData data)
{
    data.dims = {static_cast<std::int64_t>(data.count() * data.type->partCount())};
    data.type = &data.type->part();
    return data;
}

Result<> compareBlock(const TensorData &before, const TensorData &after, std::uint64_t first,
                      std::size_t count, Tolerance tolerance, Comparison &into)
{
    std::vector<double> olds(count);
    std::vector<double> news(count);
    TRY(before.readNumbers(first, olds));
    TRY(after.readNumbers(first, news));
    // Doubles hold neither every integer nor a NaN's payload.
    TRY_ASSIGN(const auto oldBits, before.readBits(first, count));
    TRY_ASSIGN(const auto newBits, after.readBits(first, count));
    const bool isSameType = before.type == after.type;
    const bool isExact = isSameType && before.type->kind != ElementType::Kind::Float;
    for (std::size_t index = 0; index < count; ++index) {
        const double old = olds[index];
        const double now = news[index];
        const bool isUnequal = isSameType ? oldBits[index] != newBits[index] : old != now;
        into.unequal += isUnequal ? 1 : 0;
        if (!std::isfinite(old) || !std::isfinite(now)) {
            ++(std::isfinite(old) || std::isfinite(now) ? into.notFiniteInOne
                                                        : into.notFiniteInBoth);
            into.notFiniteInNew += std::isfinite(old) ? 1U : 0U;
            continue;
        }
        const double error = std::max(std::abs(now - old), isExact && isUnequal ? 1.0 : 0.0);
        if (isExact ? isUnequal : error > tolerance.absolute + (tolerance.relative * std::abs(old)))
            ++into.beyondTolerance;
        ++into.measured;
        into.largestError = std::max(into.largestError, error);
        into.largestMagnitude = std::max(into.largestMagnitude, std::abs(old));
        if (error > 0)
            into.largestRelativeError =
                std::max(into.largestRelativeError, error / std::max(std::abs(old), std::abs(now)));
        into.dotProduct += old * now;
        into.squaresBefore += old * old;
        into.squaresAfter += now * now;
    }
    return {};
}

Result<> compareElements(const TensorData &before, const TensorData &after, Tolerance tolerance,
                         bool skipsEqualBlocks, Comparison &into, const Progress &progress)
{
    if (into.mismatch.empty() && (before.type != after.type || before.dims != after.dims))
        into.mismatch = formatted("{} → {}", formatType(before.type->code, before.dims),
                                  formatType(after.type->code, after.dims));
    into.hasOtherShape = into.hasOtherShape || before.dims != after.dims;
    if (before.dims != after.dims || !before.strings != !after.strings ||
        before.type->partCount() != after.type->partCount())
        return {};
    if (before.strings) {
        into.elements += before.count();
        for (const auto &[old, now] : std::views::zip(*before.strings, *after.strings)) {
            into.unequal += old != now ? 1 : 0;
            into.beyondTolerance += old != now ? 1 : 0;
        }
        return {};
    }
    const TensorData olds = asRealNumbers(before);
    const TensorData news = asRealNumbers(after);
    into.elements += olds.count();
    std::string oldBytes;
    std::string newBytes;
    for (std::uint64_t first = 0; first < olds.count(); first += comparedPerStep) {
        TRY(progress.advance(first, olds.count()));
        const std::uint64_t count = std::min(comparedPerStep, olds.count() - first);
        if (skipsEqualBlocks && olds.type == news.type) {
            oldBytes.resize(olds.type->byteCount(count));
            newBytes.resize(oldBytes.size());
            TRY(olds.bytes->read(olds.type->byteCount(first), oldBytes));
            TRY(news.bytes->read(olds.type->byteCount(first), newBytes));
            if (oldBytes == newBytes)
                continue;
        }
        TRY(compareBlock(olds, news, first, count, tolerance, into));
    }
    return {};
}

std::string shareOfValues(std::uint64_t some, std::uint64_t all)
{
    return formatted("{} of {}", grouped(some), counted(all, "value"));
}

} // namespace

Agreement Comparison::agreement() const
{
    if (!mismatch.empty() || beyondTolerance + notFiniteInOne > 0)
        return Agreement::Different;
    if (notFiniteInBoth > 0 || elements == 0)
        return Agreement::Inconclusive;
    return unequal > 0 ? Agreement::Close : Agreement::Identical;
}

std::optional<double> Comparison::cosine() const
{
    const double value = dotProduct / (std::sqrt(squaresBefore) * std::sqrt(squaresAfter));
    return std::isfinite(value) ? std::optional(std::clamp(value, -1.0, 1.0)) : std::nullopt;
}

Result<> compareTensors(const TensorData &before, const TensorData &after, Tolerance tolerance,
                        Comparison &into, const Progress &progress)
{
    return compareElements(before, after, tolerance, false, into, progress);
}

std::string describeComparison(const Comparison &comparison)
{
    if (comparison.agreement() == Agreement::Identical)
        return "identical";
    if (comparison.elements == 0 && comparison.mismatch.empty())
        return "empty on both sides";
    std::vector<std::string> parts;
    if (!comparison.mismatch.empty())
        parts.push_back(comparison.mismatch);
    for (const auto &[count, side] : {std::pair{comparison.notFiniteInOne, "one side"},
                                      {comparison.notFiniteInBoth, "both sides"}}) {
        if (count > 0)
            parts.push_back(
                formatted("{} not finite on {}", shareOfValues(count, comparison.elements), side));
    }
    if (comparison.measured > 0 &&
        (comparison.largestError > 0 || comparison.agreement() == Agreement::Close)) {
        parts.push_back(formatted("largest error {:.3g}, relative {:.3g}", comparison.largestError,
                                  comparison.largestRelativeError));
        if (const auto cosine = comparison.cosine())
            parts.back() += formatted(", cosine {:.6f}", *cosine);
    } else if (comparison.beyondTolerance > 0) {
        parts.push_back(shareOfValues(comparison.unequal, comparison.elements) + " unequal");
    }
    return joined(parts, "; ");
}

Result<std::optional<std::string>>
describeChangedValues(const TensorData &before, const TensorData &after, const Progress &progress)
{
    Comparison found;
    TRY(compareElements(before, after, {}, true, found, progress));
    std::string text = found.mismatch;
    if (found.unequal > 0)
        text += formatted("{}{} {}", text.empty() ? "" : "; ",
                          shareOfValues(found.unequal, found.elements),
                          found.unequal == 1 ? "differs" : "differ");
    if (found.largestError > 0)
        text += formatted(", by up to {:.3g}", found.largestError);
    if (found.notFiniteInOne > 0)
        text += formatted("; {} not finite on one side", grouped(found.notFiniteInOne));
    return text.empty() ? std::nullopt : std::optional(text);
}

} // namespace smith
