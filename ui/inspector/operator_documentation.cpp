#include "ui/inspector/operator_documentation.h"

#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "ui/widgets/plain_text.h"

#include <QRegularExpression>

namespace smith {
namespace {

// libonnx's texts are Markdown with a little HTML, which is not rendered here.
QString withoutTags(const std::string &text, const QString &lineBreak)
{
    static const QRegularExpression breaks(R"(<br ?/?>)");
    static const QRegularExpression italics(R"(</?i>)");
    return toQt(text).replace(breaks, lineBreak).replace("_*", "_\\*").replace(italics, "*");
}

// The runtime's own operators have no descriptions, so what their schemas state stands in.
std::string factsOfEntry(const AttributeSchema &attribute)
{
    std::string text =
        attributeTypeName(attribute.type) + (attribute.isRequired ? ", required" : "");
    if (attribute.defaultValue)
        text += ", by default " + formatValue(*attribute.defaultValue).value_or("");
    return attribute.allowedStrings.empty()
               ? text
               : text + "; one of " + joined(attribute.allowedStrings, ", ");
}

std::string factsOfEntry(const SlotSchema &slot)
{
    return (slot.arity == SlotSchema::Arity::Optional ? "optional; " : "") +
           joined(slot.elementTypes, ", ", elementTypeName);
}

QString slotsAsMarkdown(const QString &title, const auto &entries)
{
    QString text;
    for (const auto &entry : entries)
        text +=
            QString("**%1** — %2\n\n")
                .arg(toQt(entry.name).replace('_', "\\_"),
                     withoutTags(
                         entry.description.empty() ? factsOfEntry(entry) : entry.description, " ")
                         .simplified());
    return text.isEmpty() ? text : QString("\n\n#### %1\n\n%2").arg(title, text);
}

QStringList cellsOfRow(const QString &line)
{
    QStringList cells = line.trimmed().split('|');
    for (QString &cell : cells)
        cell = cell.trimmed();
    return cells.mid(1, cells.size() - (cells.back().isEmpty() ? 2 : 1));
}

// No table fits the inspector's column, so each row becomes an item that names its cells.
QStringList withTablesAsLists(const QStringList &lines)
{
    static const QRegularExpression rule(R"(^\s*\|[-\s|:]*---[-\s|:]*$)");
    QStringList result;
    for (qsizetype at = 0; at < lines.size();) {
        if (!lines.value(at + 1).contains(rule)) {
            result.append(lines[at++]);
            continue;
        }
        const QStringList titles = cellsOfRow(lines[at]);
        result.append("");
        for (at += 2; lines.value(at).trimmed().startsWith('|'); ++at) {
            QStringList parts;
            for (const auto &[title, cell] : std::views::zip(titles, cellsOfRow(lines[at])))
                parts.append(title.isEmpty() ? cell
                                             : QString("%1: `%2`").arg(title, cell.simplified()));
            result.append("- " + parts.join(", "));
        }
        result.append("");
    }
    return result;
}

// Older texts give equations and examples as plain lines, which Markdown would run together.
QString withCodeLines(QStringList lines)
{
    bool isFenced = false;
    for (QString &line : lines) {
        isFenced = isFenced != line.trimmed().startsWith("```");
        const bool looksLikeCode = line.contains(" = ") || line.trimmed().startsWith('[') ||
                                   line.trimmed().startsWith(']') || line.endsWith(':');
        if (!isFenced && looksLikeCode && line.size() < 60)
            line += "  ";
    }
    return lines.join('\n');
}

// Some texts are indented as a whole, which would make them code.
QStringList unindentedLines(const QString &text)
{
    static const QRegularExpression visible(R"(\S)");
    QStringList lines = text.split('\n');
    qsizetype indent = text.size();
    for (const QString &line : std::as_const(lines))
        indent = line.contains(visible) ? std::min(indent, line.indexOf(visible)) : indent;
    for (QString &line : lines)
        line.remove(0, indent);
    return lines;
}

} // namespace

Documentation documentationOf(const OperatorSchema *schema)
{
    if (schema == nullptr)
        return {"Neither ONNX nor ONNX Runtime has this operator at this opset, so its attributes "
                "are not checked."};
    if (schema->sinceVersion == 0)
        return {toQt(schema->documentation)};
    const QString text = withoutTags(schema->documentation, "\n");
    return {withCodeLines(withTablesAsLists(unindentedLines(text))).trimmed() +
                slotsAsMarkdown("Attributes", schema->attributes) +
                slotsAsMarkdown("Inputs", schema->inputs) +
                slotsAsMarkdown("Outputs", schema->outputs),
            true};
}

} // namespace smith
