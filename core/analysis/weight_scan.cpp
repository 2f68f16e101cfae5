#include "core/analysis/weight_scan.h"

#include "core/analysis/overview.h"
#include "core/base/text.h"
#include "core/model/tensor/statistics.h"

namespace smith {
namespace {

std::optional<OddWeight> findingOf(const TensorPlace &place, const Statistics &statistics)
{
    constexpr double float16Limit = 65520; // from here on it rounds to infinity
    std::vector<std::string> parts;
    if (statistics.nans > 0)
        parts.push_back(grouped(statistics.nans) + " NaN");
    if (statistics.infinities > 0)
        parts.push_back(grouped(statistics.infinities) + " infinite");
    const bool isSevere = !parts.empty();
    if (std::max(-statistics.range.lowest, statistics.range.highest) >= float16Limit)
        parts.push_back(
            formatted("{} is outside float16", -statistics.range.lowest > statistics.range.highest
                                                   ? statistics.lowestText
                                                   : statistics.highestText));
    return parts.empty() ? std::nullopt
                         : std::optional(OddWeight{place, joined(parts, ", "), isSevere});
}

} // namespace

Result<std::vector<OddWeight>> scanWeights(const Model &model, const Progress &progress)
{
    const std::uint64_t total = totalWeights(model).bytes;
    std::uint64_t done = 0;
    std::vector<OddWeight> findings;
    forEachTensorPlace(model, [&](const TensorPlace &place) {
        const ElementType *type = findElementType(elementTypeOf(place.tensor));
        const std::uint64_t size = sizeOf(place.tensor).bytes;
        if (type != nullptr && type->part().kind == ElementType::Kind::Float &&
            progress.advance(done, total)) {
            const Progress part{
                progress.stop, [&](double fraction) {
                    std::ignore = progress.advance(
                        done + static_cast<std::uint64_t>(fraction * static_cast<double>(size)),
                        total);
                }};
            const auto statistics = dataOf(place.tensor).and_then([&](const TensorData &data) {
                return statisticsOf(data, part);
            });
            if (const auto finding =
                    statistics ? findingOf(place, *statistics)
                               : OddWeight{place, "not read: " + statistics.error().message, true})
                findings.push_back(*finding);
        }
        done += size;
    });
    TRY(progress.advance(done, total));
    std::ranges::stable_partition(findings, &OddWeight::isSevere);
    return findings;
}

} // namespace smith
