#include "core/run/classes.h"

#include "core/base/text.h"
#include "core/literals/string_text.h"
#include "core/text/text_file.h"

#include <QRegularExpression>

#include <cmath>
#include <numeric>

namespace smith {
namespace {

constexpr std::size_t mostClasses = 1U << 20U;

// Entries such as 0: 'person' or "0": "tench", also within a larger configuration; Keras's
// "0": ["n01440764", "tench"]; or else "tench": 0.
Result<ClassLabels> labelsOfDictionary(const std::string &text)
{
    static const QString string = R"re((?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'))re";
    static const QRegularExpression byIndex(
        QString(R"re([{,]\s*["']?(?<index>\d{1,9})["']?\s*:\s*(?:\[\s*%1\s*,\s*)?(?<name>%1))re")
            .arg(string));
    static const QRegularExpression byName(
        QString(R"re([{,]\s*(?<name>%1)\s*:\s*(?<index>\d{1,9})(?=\s*[,}]))re").arg(string));
    const QString whole = QString::fromStdString(text);
    const bool isByIndex = whole.contains(byIndex);
    ClassLabels labels;
    for (const auto &match : (isByIndex ? byIndex : byName).globalMatch(whole)) {
        const std::size_t index = match.captured("index").toULongLong();
        if (index >= mostClasses)
            return fail(ErrorCode::BadValue, "it has a class past {}, the limit",
                        grouped(mostClasses));
        labels.resize(std::max(labels.size(), index + 1));
        const std::string quoted = match.captured("name").toStdString();
        labels[index] = parseString(quoted).value_or(quoted);
    }
    // Numbers with gaps are the settings of a configuration, and no classes.
    return isByIndex || !std::ranges::contains(labels, "") ? labels : ClassLabels();
}

} // namespace

Result<ClassLabels> parseClassLabels(const std::string &text)
{
    static const QRegularExpression list(R"(^\s*\[\s*["'])");
    static const QRegularExpression lineEnd("\r\n|\r|\n");
    static const QRegularExpression beforeBracket(R"(^(\s++|(#|//)[^\n]*+)++(?=[[{]))");
    const bool isFenced = trimmed(text).starts_with("```");
    const QString whole = (isFenced ? QString::fromStdString(withoutCodeFences(text)).trimmed()
                                    : QString::fromStdString(text))
                              .remove(beforeBracket);
    const std::string cleaned = whole.toStdString();
    Result<ClassLabels> labels;
    if (cleaned.starts_with('{')) {
        labels = labelsOfDictionary(cleaned);
    } else if (whole.contains(list) || !whole.trimmed().contains(lineEnd)) {
        labels = parseStringList(cleaned);
    } else {
        // An empty line within the file is a class without a name.
        for (const QString &line : whole.split(lineEnd))
            labels->push_back(line.trimmed().toStdString());
        while (!labels->empty() && labels->back().empty())
            labels->pop_back();
    }
    if (labels && labels->empty())
        return fail(ErrorCode::BadValue, "it holds no labels");
    return labels;
}

Result<ClassLabels> readClassLabels(const Path &path)
{
    constexpr std::uint64_t largestFile = 64U << 20U;
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(path));
    if (file->size() > largestFile)
        return fail(ErrorCode::Unreadable, "{} has more than {}, the limit for labels",
                    shownPath(path), byteSize(largestFile));
    const auto labels = readText(*file).and_then(parseClassLabels);
    if (!labels)
        return fail(ErrorCode::Unreadable, "cannot read the labels {}: {}", shownPath(path),
                    labels.error().message);
    return labels;
}

ClassLabels classLabelsOf(const Model &model)
{
    constexpr auto keys = std::to_array<std::string_view>(
        {"labels", "names", "classes", "class_names", "class_labels", "id2label"});
    // One of these keys may hold no more than the number of classes.
    ClassLabels longest;
    for (const onnx::StringStringEntryProto &entry : model.proto().metadata_props()) {
        if (const auto labels = std::ranges::contains(keys, lowered(entry.key()))
                                    ? parseClassLabels(entry.value())
                                    : Failure(Error{});
            labels && labels->size() > longest.size())
            longest = *labels;
    }
    return longest;
}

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
            best.push_back({index,
                            labels.size() == classes && !labels[index].empty()
                                ? printable(labels[index])
                                : std::format("class {}", index),
                            areProbabilities ? std::format("{:.1f}%", 100 * numbers[index])
                                             : std::format("{:.4g}", numbers[index])});
    }
    return samples;
}

} // namespace smith
