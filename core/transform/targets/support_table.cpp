#include "core/transform/targets/support_table.h"

#include "core/base/text.h"
#include "core/io/text/table_rows.h"

#include <QRegularExpression>

#include <map>
#include <set>

namespace smith {
namespace {

// A remark may follow the answer, as in "Yes (2D only)".
std::optional<bool> answerIn(const QString &cell)
{
    constexpr auto options =
        QRegularExpression::CaseInsensitiveOption | QRegularExpression::UseUnicodePropertiesOption;
    static const QRegularExpression yes(
        R"(^[*`\s]*((yes|true|partial(ly)?|limited)\b|(y|ok|supported)[*`]*($|\s*[,(])|[✓✔✅☑√🟢🟡]|:\w*check\w*:))",
        options);
    static const QRegularExpression no(
        R"(^[*`\s]*((no|n|none)[*`]*($|\s*[,.(])|(false|unsupported|not (yet )?(supported|implemented)|not yet)\b|[✗✘❌✖×🔴⛔🚫]|:(x|no_entry\w*):))",
        options);
    if (cell.contains(no))
        return false;
    return cell.contains(yes) ? std::optional(true) : std::nullopt;
}

// Empty cells and dashes are a no only in a column that has answers.
std::optional<bool> answerInColumn(const QString &cell)
{
    static const QRegularExpression blank(R"(^(|[-–—]+|n/a)$)",
                                          QRegularExpression::CaseInsensitiveOption);
    return cell.contains(blank) ? false : answerIn(cell);
}

// What 1, 0 and x mean shows only from the rest of their column.
void spellOutMarks(std::vector<QStringList> &rows, const OperatorTest &namesOperator)
{
    std::map<qsizetype, std::vector<QString *>> columns;
    for (QStringList &row : rows) {
        const auto name = std::ranges::find_if(row, namesOperator);
        for (auto cell = name; name != row.end() && ++cell != row.end();)
            columns[cell - row.begin()].push_back(&*cell);
    }
    for (const std::vector<QString *> &cells : columns | std::views::values) {
        std::set<QString> marks;
        for (const QString *cell : cells)
            marks.insert(cell->toLower());
        const bool isBinary = marks == std::set<QString>{"0", "1"};
        const bool hasYes =
            std::ranges::any_of(marks, [](const QString &mark) { return answerIn(mark) == true; });
        for (QString *cell : cells) {
            if (isBinary)
                *cell = *cell == "1" ? "yes" : "no";
            else if (cell->toLower() == "x")
                *cell = hasYes ? "no" : "yes";
        }
    }
}

std::vector<QStringList> supportRowsOf(const QString &text)
{
    static const QRegularExpression lineEnd("[\r\n]+");
    static const QRegularExpression gap(R"(^(\S+?)(\s*[:=]\s+|\s+))");
    static const QRegularExpression rule(R"(^[-|:=+\s]*$)");
    QStringList lines = text.split(lineEnd);
    lines.removeIf([](const QString &line) { return line.contains(rule); });
    std::vector<QStringList> rows = tableRowsOf(lines);
    for (QStringList &row : rows) {
        if (const auto match = gap.match(row.front()); row.size() == 1 && match.hasMatch())
            row = {match.captured(1), row.front().sliced(match.capturedEnd())};
    }
    return rows;
}

} // namespace

QString withoutUnsupportedSections(QString text)
{
    static const QRegularExpression section(
        R"(^[#*\s]*(not (yet )?supported|unsupported)( op\w*| layers)?[:*\t ]*\r?$(\n(?!#|\**supported).*)*)",
        QRegularExpression::MultilineOption | QRegularExpression::CaseInsensitiveOption);
    return text.remove(section);
}

Result<std::optional<QString>> supportedInTable(const QString &text,
                                                const OperatorTest &namesOperator)
{
    std::vector<QStringList> rows = supportRowsOf(text);
    spellOutMarks(rows, namesOperator);
    std::set<qsizetype> columns;
    std::optional<qsizetype> nameColumn;
    std::size_t firstRow = 0;
    for (const auto &[index, row] : rows | std::views::enumerate) {
        const auto name = std::ranges::find_if(
            row, [&](const QString &cell) { return !answerIn(cell) && namesOperator(cell); });
        for (qsizetype column = 0; name != row.end() && column < row.size(); ++column) {
            if (!answerIn(row[column]))
                continue;
            firstRow = nameColumn ? firstRow : static_cast<std::size_t>(index);
            nameColumn = nameColumn.value_or(name - row.begin());
            columns.insert(column);
        }
    }
    // A remark on one line of a plain list makes no table.
    const auto hasColumn = [&](const QStringList &row) { return row.size() > *columns.begin(); };
    if (!nameColumn || rows.size() < 2 ||
        2 * std::ranges::count_if(rows, hasColumn) <= std::ssize(rows))
        return std::nullopt;
    const bool hasHeader = firstRow > 0 && !namesOperator(rows.front().value(*nameColumn));
    const auto isAboutSupport = [&](qsizetype column) {
        return hasHeader && rows.front().value(column).contains("support", Qt::CaseInsensitive);
    };
    for (const qsizetype column : columns) {
        if (hasHeader && answerIn(rows.front().value(column)) == false)
            return fail(ErrorCode::Unreadable,
                        "its column {} says what does not run; list what does",
                        inQuotes(elided(rows.front()[column].toStdString(), 60)));
    }
    if (std::ranges::any_of(columns, isAboutSupport))
        std::erase_if(columns, std::not_fn(isAboutSupport));

    QString names;
    for (const QStringList &row : rows | std::views::drop(hasHeader ? 1 : 0)) {
        const QString name = row.value(*nameColumn);
        std::set<std::optional<bool>> answers;
        for (const qsizetype column : columns)
            answers.insert(answerInColumn(row.value(column)));
        if (answers == std::set{std::optional(true)})
            names += name + "\n";
        else if (answers.size() > 1 && namesOperator(name))
            return fail(ErrorCode::Unreadable,
                        "its columns differ on {}; keep only the one for your device",
                        inQuotes(elided(name.toStdString(), 60)));
        else if (answers.contains(std::nullopt) && namesOperator(name))
            return fail(ErrorCode::Unreadable, "the row of {} says neither yes nor no",
                        inQuotes(elided(name.toStdString(), 60)));
    }
    return names;
}

} // namespace smith
