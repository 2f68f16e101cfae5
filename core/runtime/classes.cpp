#include "core/runtime/classes.h"

#include "core/base/text.h"

#include <cmath>
#include <numeric>

namespace smith {

std::optional<std::size_t> classCountOf(const TensorData &scores)
{
    if (scores.type == nullptr || scores.type->kind != ElementType::Kind::Float ||
        scores.dims.empty() || scores.count() == 0)
        return std::nullopt;
    // Beside a batch, the classes are on one axis, and all others have a size of 1.
    Dims sizes(scores.dims.begin() + (scores.dims.size() > 1 ? 1 : 0), scores.dims.end());
    std::erase(sizes, 1);
    if (sizes.size() != 1 || std::cmp_greater(sizes.front(), mostClasses))
        return std::nullopt;
    return static_cast<std::size_t>(sizes.front());
}

Result<std::vector<std::vector<ScoredClass>>>
bestClasses(const TensorData &scores, std::size_t count, const ClassLabels &labels)
{
    constexpr std::uint64_t mostListedSamples = 16;
    const std::size_t classes = classCountOf(scores).value_or(1);
    std::vector<std::vector<ScoredClass>> samples(
        std::min(scores.count() / classes, mostListedSamples));
    const ClassLabels names = fittedLabels(labels, classes);
    std::vector<double> numbers(classes);
    for (std::uint64_t first = 0; std::vector<ScoredClass> &best : samples) {
        TRY(scores.readNumbers(std::exchange(first, first + classes), numbers));
        const bool areProbabilities =
            std::ranges::min(numbers) >= 0 &&
            std::abs(std::reduce(numbers.begin(), numbers.end()) - 1) < 0.01;
        std::vector<std::size_t> order(std::from_range, std::views::iota(0UZ, classes));
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
            return std::isnan(numbers[index]) ? -HUGE_VAL : numbers[index];
        });
        for (const std::size_t index : order | std::views::take(count))
            best.push_back({index, numbers[index],
                            !names.empty() && !names[index].empty() ? printable(names[index])
                                                                    : formatted("class {}", index),
                            areProbabilities ? formatted("{:.1f}%", 100 * numbers[index])
                                             : formatted("{:.4g}", numbers[index])});
    }
    return samples;
}

} // namespace smith
