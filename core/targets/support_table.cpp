#include "core/targets/support_table.h"

#include "core/base/text.h"
#include "core/text/table_rows.h"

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
        R"(^[*`\s]*((yes|true|supported|partial(ly)?|limited)\b|(y|ok)[*`]*$|[✓✔✅☑√]))", options);
    static const QRegularExpression no(
        R"(^[*`\s]*((no|n|none)[*`]*($|\s*[,.(])|(false|unsupported|not (yet )?(supported|implemented)|not yet)\b|[✗✘❌✖×]))",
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

Result<std::optional<QString>>
supportedInTable(const QString &text, const std::function<bool(const QString &)> &namesOperator)
{
    std::vector<QStringList> rows = supportRowsOf(text);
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
    if (!nameColumn)
        return std::nullopt;
    const bool hasHeader = firstRow > 0 && !namesOperator(rows.front().value(*nameColumn));
    const auto isAboutSupport = [&](qsizetype column) {
        return hasHeader && rows.front().value(column).contains("support", Qt::CaseInsensitive);
    };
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
