#include "core/runtime/class_labels.h"

#include "core/base/text.h"
#include "core/io/text/table_rows.h"
#include "core/io/text/text_file.h"
#include "core/model/literals/string_text.h"

#include <QRegularExpression>

#include <set>

namespace smith {
namespace {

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

// The list under a key such as "labels" in JSON, or `names` in YAML.
std::optional<ClassLabels> labelsOfKeyedList(const QString &text)
{
    static const QRegularExpression list(
        R"re((?:^|[{,])\s*["']?(?:\w*(?:labels|names|classes)|categories)["']?\s*[:=]\s*)re"
        R"re((\[(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^][{}])*+\]))re",
        QRegularExpression::MultilineOption | QRegularExpression::CaseInsensitiveOption);
    const auto labels = parseStringList(list.match(text).captured(1).simplified().toStdString());
    return labels && !labels->empty() ? std::optional(*labels) : std::nullopt;
}

QString unquotedLabel(const QString &text)
{
    static const QRegularExpression quoted(R"(^(["'])(.*)\1,?$)");
    return QString(text).replace(quoted, R"(\2)");
}

bool isCommentLine(std::string_view line)
{
    return line.starts_with('#') || line.starts_with("//");
}

bool isLabelHeader(const QString &text)
{
    static const QRegularExpression header(
        R"(^((class|label|category|display)[ _]?)?(names?|labels?|class(es)?|category):?$|^\w+(_name|(?-i:Name))$)",
        QRegularExpression::CaseInsensitiveOption);
    return text.contains(header);
}

// The items below `names:`, as data sets for detectors have them.
QStringList linesOfYamlBlock(const QStringList &lines)
{
    static const QRegularExpression key(R"(^(names|labels|classes):\s*(#.*)?$)");
    static const QRegularExpression item(R"(^\s*(?:-\s+|(?=\d+:))(.*?)(\s+#.*)?$)");
    const qsizetype start = lines.indexOf(key);
    QStringList items;
    for (const QString &line : start < 0 ? QStringList() : lines.sliced(start + 1)) {
        const auto match = item.match(line);
        if (!match.hasMatch())
            break;
        items.append(unquotedLabel(match.captured(1)));
    }
    return items;
}

// Lines of "NUMBER,NAME", or of names alone if the table has no numbers.
QStringList linesOfLabelTable(const QStringList &lines)
{
    static const QRegularExpression numberHeader(R"(^((class|label)[ _]?)?(index|idx|id)?$)",
                                                 QRegularExpression::CaseInsensitiveOption);
    const std::vector<QStringList> rows = tableRowsOf(lines);
    // A title may stand above the header.
    const std::size_t titles = rows.size() > 1 && rows.front().size() == 1 ? 1 : 0;
    const QStringList header = rows.empty() ? QStringList() : rows[titles];
    // In "class,name" and "label,name" the first is the number.
    const auto names = std::ranges::find_last_if(header, isLabelHeader);
    if (header.size() < 2 || names.empty())
        return {};
    const qsizetype name = header.size() - std::ssize(names);
    const qsizetype number = header.indexOf(numberHeader);
    QStringList result;
    for (const QStringList &row : rows | std::views::drop(titles + 1))
        result.append(number < 0 || number == name ? row.value(name)
                                                   : row.value(number) + "," + row.value(name));
    return result;
}

// Makes numbered lines from records with an id and a name, as in COCO's JSON and TensorFlow's label
// maps.
QStringList linesOfLabelRecords(const QString &text)
{
    static const QRegularExpression record(R"(\{[^{}]*\})");
    static const QRegularExpression number(R"(\bid"?\s*:\s*(\d+))");
    static const QRegularExpression name(
        R"(\b(?:display_)?name"?\s*:\s*("[^"]*"|'[^']*')(?!.*display_name))");
    QStringList result;
    for (const auto &match : record.globalMatch(text)) {
        const QString fields = match.captured().simplified();
        if (fields.contains(number) && fields.contains(name))
            result.append(number.match(fields).captured(1) + "," + name.match(fields).captured(1));
    }
    return result;
}

// Makes numbered lines from lines such as "dog 1".
QStringList linesWithNumbersLast(const QStringList &lines)
{
    static const QRegularExpression numbered(R"(^(.*\D)[\s,;:](\d{1,6})$)");
    QStringList result;
    for (const QString &line : lines) {
        const auto match = numbered.match(line);
        if (!match.hasMatch())
            return {};
        result.append(match.captured(2) + "," + match.captured(1).trimmed());
    }
    return result;
}

// Numbers count as those of the classes if they start at 0 or 1, have few gaps, and leave names
// that differ. In "1 euro", "2 euro" and "5 euro" they are part of the names.
std::optional<ClassLabels> labelsOfNumberedLines(const QStringList &lines)
{
    static const QRegularExpression numbered(R"(^(\d{1,6})(?:\s*[,;:]\s*|\s+)(.+)$)");
    ClassLabels labels;
    std::set<QString> names;
    const qsizetype headers = lines.front().contains(numbered) ? 0 : 1;
    for (const QString &line : lines | std::views::drop(headers)) {
        const auto match = numbered.match(line);
        const qsizetype index = match.captured(1).toInt();
        if (!match.hasMatch() || index > lines.size() * 3 / 2)
            return std::nullopt;
        labels.resize(std::max(labels.size(), static_cast<std::size_t>(index) + 1));
        std::string &label = labels[static_cast<std::size_t>(index)];
        if (!label.empty())
            return std::nullopt;
        label = names.insert(unquotedLabel(match.captured(2))).first->toStdString();
    }
    if (std::ssize(names) * 10 < (lines.size() - headers) * 9 ||
        (labels[0].empty() && labels[1].empty()))
        return std::nullopt;
    return labels;
}

ClassLabels labelsOfLines(QStringList lines)
{
    for (QString &line : lines)
        line = line.trimmed();
    QStringList contents = lines;
    contents.removeIf(
        [](const QString &line) { return line.isEmpty() || isCommentLine(line.toStdString()); });
    for (const auto structure : {linesOfYamlBlock, linesOfLabelTable}) {
        if (const QStringList found = structure(contents); !found.isEmpty()) {
            lines = contents = found;
            break;
        }
    }
    for (const QStringList &numbered : {contents, linesWithNumbersLast(contents)}) {
        if (const auto labels =
                numbered.size() > 1 ? labelsOfNumberedLines(numbered) : std::nullopt)
            return *labels;
    }
    // An empty line within the file is a class without a name.
    while (!lines.isEmpty() && lines.back().isEmpty())
        lines.removeLast();
    return {std::from_range,
            lines | std::views::transform([](const QString &line) { return line.toStdString(); })};
}

bool isBackground(const std::string &label)
{
    static const QRegularExpression background(
        R"(^(_*background_*|__ignore__|\?\?\?|dummy|unlabell?ed|)$)",
        QRegularExpression::CaseInsensitiveOption);
    return QString::fromStdString(label).contains(background);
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
    if (const auto keyed = labelsOfKeyedList(whole); keyed && !whole.contains("id2label"))
        labels = *keyed;
    else if (const QStringList records = linesOfLabelRecords(whole); records.size() > 1)
        labels = labelsOfLines(records);
    else if (cleaned.starts_with('{'))
        labels = labelsOfDictionary(cleaned);
    else if (whole.contains(list) || !whole.trimmed().contains(lineEnd))
        labels = parseStringList(cleaned);
    else
        labels = labelsOfLines(whole.split(lineEnd));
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

ClassLabels fittedLabels(ClassLabels labels, std::size_t count)
{
    const auto hasTooMany = [&] { return labels.size() > count; };
    // A lone "#" is a class of a model that reads text.
    if (hasTooMany())
        std::erase_if(
            labels, [](const std::string &line) { return line.size() > 1 && isCommentLine(line); });
    if (hasTooMany() && isLabelHeader(QString::fromStdString(labels.front())))
        labels.erase(labels.begin());
    while (hasTooMany() && isBackground(labels.front()))
        labels.erase(labels.begin());
    if (hasTooMany() && isBackground(labels.back()))
        labels.pop_back();
    if (hasTooMany())
        std::erase(labels, "");
    return labels.size() == count ? labels : ClassLabels();
}

} // namespace smith
