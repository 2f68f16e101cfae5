#include "core/analysis/patterns/rules.h"

#include "core/base/text.h"
#include "core/io/text/text_format.h"
#include "core/model/from_proto.h"

#include <QRegularExpression>

namespace smith {
namespace {

// The parser keeps no places, so the function is found again by counting, and the name within it.
Failure locatedInRule(const std::string &text, std::size_t function, const std::string &message,
                      const std::string &culprit = {})
{
    QString source = QString::fromStdString(text);
    static const QRegularExpression comment("#[^\n]*");
    for (const QRegularExpressionMatch &match : comment.globalMatch(QString(source)))
        source.replace(match.capturedStart(), match.capturedLength(),
                       QString(match.capturedLength(), ' '));
    static const QRegularExpression head(R"(\b\w+\s*(<[^>]*>\s*)?\([^()]*\)\s*=>)");
    qsizetype place = 0;
    for (std::size_t count = 0; const QRegularExpressionMatch &match : head.globalMatch(source))
        place = count++ == function ? match.capturedStart() : place;
    if (!culprit.empty()) {
        const QString name = QString::fromStdString(culprit);
        place = std::max(place, source.indexOf(QRegularExpression(R"((?<!\w))" +
                                                                  QRegularExpression::escape(name) +
                                                                  R"((?!\w))"),
                                               place));
    }
    const QStringView before = QStringView(source).left(place);
    return fail(ErrorCode::BadValue, "line {}, column {}: {}", before.count('\n') + 1,
                place - before.lastIndexOf('\n'), message);
}

std::set<std::string> referencesIn(const Function &function)
{
    std::set<std::string> names;
    for (const Ref<Node> &node : function.body.nodes) {
        for (const Ref<Attribute> &attribute : node->attributes)
            names.insert(attribute->proto().ref_attr_name());
    }
    names.erase("");
    return names;
}

Result<> checkReplacement(const Function &replace, const Function &find)
{
    if (replace.proto().input_size() != find.proto().input_size() ||
        replace.proto().output_size() != find.proto().output_size())
        return fail(ErrorCode::BadValue, "replace needs as many inputs and outputs as find has");
    const std::set<std::string> bound = referencesIn(find);
    for (const std::string &name : referencesIn(replace)) {
        if (!bound.contains(name) &&
            !std::ranges::contains(replace.defaults, name, &Attribute::name))
            return failAbout(name, "is no attribute that find takes from a node");
    }
    return checkNames(replace);
}

} // namespace

Result<std::vector<RewriteRule>> parseRules(const std::string &text, bool needsReplacement)
{
    constexpr std::size_t mostBytes = 1U << 20U;
    if (text.size() > mostBytes)
        return fail(ErrorCode::BadValue, "it is longer than {}, the limit", byteSize(mostBytes));
    TRY_ASSIGN(const std::vector<onnx::FunctionProto> functions, parseFunctions(text));
    if (functions.empty())
        return fail(ErrorCode::BadValue, "it needs a function named find, and one named replace");
    std::vector<RewriteRule> rules;
    for (std::size_t index = 0; index < functions.size(); ++index) {
        const bool isFind = index % 2 == 0;
        if (functions[index].name() != (isFind ? "find" : "replace"))
            return locatedInRule(
                text, index,
                formatted("this function has to be named {}", isFind ? "find" : "replace"));
        const Ref<Function> function = recordOf<Function>(functions[index]);
        const Result<> added =
            isFind
                ? compilePattern(function).transform(
                      [&](const Pattern &pattern) { rules.emplace_back(pattern); })
                : checkReplacement(*(rules.back().replace = function), *rules.back().find.function);
        if (!added)
            return locatedInRule(text, index, added.error().message, added.error().name);
    }
    if (needsReplacement && !rules.back().replace)
        return locatedInRule(text, functions.size() - 1,
                             "a function named replace has to follow this one");
    return rules;
}

} // namespace smith
