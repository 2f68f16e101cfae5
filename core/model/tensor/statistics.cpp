#include "core/model/tensor/statistics.h"

#include "core/base/system/processor.h"
#include "core/base/text.h"
#include "core/model/tensor/element_text.h"

#include <cmath>
#include <future>

namespace smith {
namespace {

// One read stays in a core's second cache, and one block in its first.
constexpr std::uint64_t bytesPerRead = 1U << 18U;
constexpr std::size_t numbersPerBlock = 4096;
constexpr std::uint64_t leastElementsForThread = 1U << 20U;
constexpr std::uint64_t leastElementsForPatterns = 1U << 15U;

// What one thread has seen.
struct Tally
{
    HistogramBuilder histogram;
    Statistics counts;
    // Wider than a double, whose squares may overflow, and exact for every int64.
    WideFloat mean = 0;
    WideFloat squaredDeviations = 0;
    WideFloat lowest = std::numeric_limits<WideFloat>::infinity();
    WideFloat highest = -std::numeric_limits<WideFloat>::infinity();

    // Chan's formula for joining two samples.
    void addMoments(std::uint64_t count, WideFloat theirMean, WideFloat theirSquares)
    {
        if (count == 0)
            return;
        const WideFloat step = theirMean - mean;
        const WideFloat share = static_cast<WideFloat>(count) / (counts.finite + count);
        squaredDeviations += theirSquares + (step * step * share * counts.finite);
        mean += step * share;
        counts.finite += count;
    }

    void addRange(WideFloat low, WideFloat high)
    {
        lowest = std::min(lowest, low);
        highest = std::max(highest, high);
    }

    void add(double value, std::uint64_t times)
    {
        counts.zeros += value == 0 ? times : 0;
        counts.nans += std::isnan(value) ? times : 0;
        counts.infinities += std::isinf(value) ? times : 0;
        if (times == 0 || !std::isfinite(value))
            return;
        addMoments(times, value, 0);
        addRange(value, value);
        histogram.add(value, times);
    }

    template <class T>
    void add(std::span<const T> numbers)
    {
        for (const std::span<const T> block : numbers | std::views::chunk(numbersPerBlock)) {
            if constexpr (std::is_same_v<T, float>) {
                if (const auto summary = summaryOfFinite(block, block.front())) {
                    addBlock(block, summary->first, summary->second, 1, block.front());
                    continue;
                }
            }
            const Extremes found = extremesOf(block);
            const auto first =
                std::ranges::find_if(block, [](T value) { return std::isfinite(value); });
            // Scaled and shifted, the squares neither overflow nor cancel.
            const double scale =
                std::ldexp(1.0, -std::ilogb(std::max({-found.lowest, found.highest, 0x1p-1000})));
            const double shift = first == block.end() ? 0 : *first * scale;
            addBlock(block, found, sumsOf(block, scale, shift), scale, shift);
        }
    }

    template <class T>
    void addBlock(std::span<const T> block, const Extremes &found, const Sums &sums, double scale,
                  double shift)
    {
        counts.zeros += found.zeros;
        counts.nans += found.nans;
        counts.infinities += found.notFinite - found.nans;
        const std::size_t finite = block.size() - found.notFinite;
        if (finite == 0)
            return;
        const WideFloat offset = sums.values / static_cast<WideFloat>(finite);
        const WideFloat unit = WideFloat{1} / scale;
        addMoments(finite, (shift + offset) * unit,
                   std::max<WideFloat>(0, sums.squares - (offset * sums.values)) * unit * unit);
        addRange(found.lowest, found.highest);
        histogram.add(block, {found.lowest, found.highest});
    }

    void add(const Tally &other)
    {
        counts.zeros += other.counts.zeros;
        counts.nans += other.counts.nans;
        counts.infinities += other.counts.infinities;
        addMoments(other.counts.finite, other.mean, other.squaredDeviations);
        addRange(other.lowest, other.highest);
        histogram.add(other.histogram);
    }
};

// One thread's part of the elements.
struct Share
{
    const TensorData &data;
    std::uint64_t first;
    std::uint64_t end;
    Progress progress;

    Result<> inSteps(std::uint64_t step,
                     const std::function<Result<>(std::uint64_t, std::size_t)> &work) const
    {
        for (std::uint64_t at = first; at < end; at += step) {
            TRY(work(at, std::min(step, end - at)));
            TRY(progress.advance(at - first, end - first));
        }
        return {};
    }

    /// For types whose elements are a `Word`, or several to one.
    template <class Word>
    Result<> inWords(const std::function<void(std::span<const Word>)> &work) const
    {
        const ElementType &type = *data.type;
        std::vector<Word> words;
        return inSteps(bytesPerRead * 8 / static_cast<std::uint64_t>(type.bits),
                       [&](std::uint64_t at, std::size_t count) -> Result<> {
                           words.resize(type.byteCount(count) / sizeof(Word));
                           TRY(data.bytes->read(
                               type.byteCount(at),
                               {reinterpret_cast<char *>(words.data()), type.byteCount(count)}));
                           work(words);
                           return {};
                       });
    }
};

// How often each bit pattern occurs says all there is to say of a narrow type, with no arithmetic.
template <class Word>
Result<> tallyPatterns(const Share &share, Tally &tally)
{
    // Narrow counters stay in the cache, and hardly ever overflow.
    std::vector<std::uint16_t> low(std::size_t{1} << (8 * sizeof(Word)));
    std::vector<std::uint64_t> high(low.size());
    Word last = 0;
    const auto count = [&](std::span<const Word> words) {
        std::uint16_t *counters = low.data();
        std::uint64_t *overflows = high.data();
#pragma GCC unroll 8
        for (const Word word : words) {
            if (++counters[word] == 0) [[unlikely]]
                ++overflows[word];
        }
        last = words.back();
    };
    TRY(share.inWords<Word>(count));

    const ElementType &type = *share.data.type;
    const auto values = valuesOfPatterns(type);
    const std::size_t perWord = 8 * sizeof(Word) / static_cast<std::size_t>(type.bits);
    const std::size_t usedOfLast = ((share.end - share.first - 1) % perWord) + 1;
    // Large floats first, or the histogram would widen at nearly every step.
    for (std::size_t word = low.size(); word-- > 0;) {
        if (low[word] == 0 && high[word] == 0)
            continue;
        for (std::size_t place = 0; place < perWord; ++place) {
            const std::uint64_t padding = word == last && place >= usedOfLast ? 1 : 0;
            tally.add(values[(word >> (place * static_cast<std::size_t>(type.bits))) &
                             lowBits(type.bits)],
                      (high[word] << 16U) + low[word] - padding);
        }
    }
    return {};
}

template <class Integer>
Result<> tallyWideIntegers(const Share &share, Tally &tally)
{
    Integer lowest = std::numeric_limits<Integer>::max();
    Integer highest = std::numeric_limits<Integer>::min();
    std::vector<double> numbers;
    TRY(share.inWords<Integer>([&](std::span<const Integer> words) {
        numbers.assign_range(
            words | std::views::transform([](Integer word) { return static_cast<double>(word); }));
        tally.add(std::span<const double>(numbers));
        lowest = std::min(lowest, std::ranges::min(words));
        highest = std::max(highest, std::ranges::max(words));
    }));
    tally.lowest = lowest;
    tally.highest = highest;
    return {};
}

Result<> tallyShare(const Share &share, Tally &tally)
{
    const ElementType &type = *share.data.type;
    if (share.first == share.end)
        return {};
    if (type.bits <= 16 && share.end - share.first >= leastElementsForPatterns)
        return type.bits == 16 ? tallyPatterns<std::uint16_t>(share, tally)
                               : tallyPatterns<std::uint8_t>(share, tally);
    if (&type == &float32Type())
        return share.inWords<float>([&](std::span<const float> words) { tally.add(words); });
    if (type.isInteger() && type.bits == 64)
        return &type == &int64Type() ? tallyWideIntegers<std::int64_t>(share, tally)
                                     : tallyWideIntegers<std::uint64_t>(share, tally);
    std::vector<double> numbers;
    return share.inSteps(bytesPerRead / sizeof(double),
                         [&](std::uint64_t at, std::size_t count) -> Result<> {
                             numbers.resize(count);
                             TRY(share.data.readNumbers(at, numbers));
                             tally.add(std::span<const double>(numbers));
                             return {};
                         });
}

std::string extremeText(const ElementType &type, WideFloat value)
{
    const ElementType &part = type.part();
    if (part.kind != ElementType::Kind::Float)
        return formatted("{:.0f}", value);
    return formatElement(part, elementFromDouble(part, static_cast<double>(value)));
}

HistogramBuilder::Precision precisionOf(const ElementType &type)
{
    using Precision = HistogramBuilder::Precision;
    if (type.part().kind != ElementType::Kind::Float)
        return Precision::Integer;
    return &type == &float32Type() ? Precision::Single : Precision::Double;
}

} // namespace

Result<Statistics> statisticsOf(const TensorData &data, const Progress &progress,
                                std::optional<Interval> window)
{
    if (data.strings)
        return fail(ErrorCode::Refused, "strings have no statistics");
    const TensorData &stored = data.nonZeros ? *data.nonZeros : data;
    const std::uint64_t count = stored.count();
    const std::uint64_t threads = std::clamp<std::uint64_t>(
        count / leastElementsForThread, 1, std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
    // Shares start on whole bytes.
    const auto boundary = [&](std::uint64_t index) {
        return index == threads ? count : count / threads / 8 * 8 * index;
    };

    std::vector<Tally> tallies(threads, Tally{{precisionOf(*data.type), window}});
    std::vector<std::future<Result<>>> others;
    for (std::uint64_t index = 1; index < threads; ++index) {
        others.push_back(
            std::async(std::launch::async, tallyShare,
                       Share{stored, boundary(index), boundary(index + 1), {progress.stop}},
                       std::ref(tallies[index])));
    }
    Tally &all = tallies.front();
    TRY(tallyShare({stored, 0, boundary(1), progress}, all));
    for (std::uint64_t index = 1; index < threads; ++index) {
        TRY(others[index - 1].get());
        all.add(tallies[index]);
    }
    all.add(0.0, data.count() - count);

    Statistics result = all.counts;
    if (result.finite == 0)
        return result;
    result.range = {static_cast<double>(all.lowest), static_cast<double>(all.highest)};
    result.lowestText = extremeText(*data.type, all.lowest);
    result.highestText = extremeText(*data.type, all.highest);
    result.mean = static_cast<double>(all.mean);
    result.deviation = static_cast<double>(std::sqrt(all.squaredDeviations / result.finite));
    result.histogram = all.histogram.result();
    return result;
}

StatisticsText describeStatistics(const ElementType &type, const Statistics &statistics)
{
    const std::string of = type.kind == ElementType::Kind::Complex ? " |z|" : "";
    const auto ifAny = [&](const std::string &text) {
        return statistics.finite > 0 ? text : "none";
    };
    std::string zeros = grouped(statistics.zeros);
    if (const auto count =
            static_cast<double>(statistics.finite + statistics.nans + statistics.infinities);
        statistics.zeros > 0)
        zeros += formatted(" ({:.1f}%)", 100 * static_cast<double>(statistics.zeros) / count);
    return {{"Min" + of, ifAny(statistics.lowestText)},
            {"Max" + of, ifAny(statistics.highestText)},
            {"Mean" + of, ifAny(formatted("{:.6g}", statistics.mean))},
            {"Deviation" + of, ifAny(formatted("{:.6g}", statistics.deviation))},
            {"Zeros", zeros},
            {"NaN", grouped(statistics.nans)},
            {"Inf", grouped(statistics.infinities)}};
}

} // namespace smith
