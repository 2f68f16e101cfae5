#include "core/analysis/patterns/matcher.h"
#include "core/analysis/patterns/rules.h"
#include "core/base/text.h"
#include "core/io/text/text_file.h"
#include "core/model/graph/substitute.h"
#include "core/transform/basic/expression_nodes.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"
#include "core/transform/rewrite/rewrite.pb.h"

namespace smith {
namespace {

// A mistyped name would otherwise only match nothing, or count as someone's custom operator.
Result<> checkOperators(const GraphIndex &index, const Function &function)
{
    const std::int64_t opset = index.opset(index.mainGraph()).value_or(newestOpset());
    for (const Ref<Node> &node : function.body.nodes) {
        if (!node->key().domain.empty() || index.schemaFor(index.mainGraph(), *node))
            continue;
        if (factsOf(node->key()).isKnown())
            return fail(ErrorCode::BadValue, "{}: the model's opset, {}, has no {}",
                        function.proto().name(), opset, node->op());
        return fail(ErrorCode::BadValue, "{}: there is no operator {}; did you mean {}?",
                    function.proto().name(), inQuotes(node->op()),
                    nearestWord(node->op(), standardOperators(opset)));
    }
    return {};
}

Result<> replaceMatchByExpression(GraphEditor &editor, const Pattern &find, const Match &match,
                                  const Expression &expression, const EditContext &context)
{
    ExpressionNames names;
    for (const auto &[name, value] : std::views::zip(find.function->proto().input(), match.values))
        names[name] = value;
    const ValueId output = match.values[find.outputs.front()];
    if (find.outputs.size() > 1 || editor.slotOf(output) > 0)
        return fail(ErrorCode::Refused,
                    "an expression gives only one output, the first of its node");
    return replaceByExpression(editor, context, editor.producer(output), expression, names);
}

Result<std::size_t> applyEverywhere(GraphEditor &editor, const RewriteRule &rule,
                                    const std::optional<Expression> &expression,
                                    const ChosenNodes &chosen, const EditContext &context)
{
    // What the rule has made is not matched again, so that it always ends.
    const RecordId lastId = editor.model().lastId;
    const RecordId lastOldId = editor.snapshot()->lastId;
    Matcher matcher(editor, [&](NodeId node) {
        const RecordId id = editor.node(node).id;
        return !editor.isErased(node) && id <= lastId &&
               (!chosen || id > lastOldId || chosen->contains(node));
    });
    const std::vector<NodeId> nodes = editor.allNodes();
    std::size_t count = 0;
    for (std::size_t done = 0; const NodeId node : nodes) {
        TRY(context.progress.advance(done++, nodes.size()));
        auto match = matcher.matchAt(rule.find, node);
        if (!match)
            continue;
        ++count;
        if (expression) {
            TRY(replaceMatchByExpression(editor, rule.find, *match, *expression, context));
            continue;
        }
        Substitution substitution{*rule.replace, {}, {}, {}, std::move(match->attributes)};
        substitution.inputs.assign(match->values.begin(),
                                   match->values.begin() + rule.replace->proto().input_size());
        for (const std::size_t output : rule.find.outputs)
            substitution.outputs.push_back(match->values[output]);
        substitution.anchor =
            editor.producer(std::ranges::max(substitution.outputs, {}, [&](ValueId output) {
                return editor.positionOf(editor.producer(output));
            }));
        const std::string label = editor.label(substitution.anchor);
        if (const auto substituted = substitute(editor, substitution); !substituted)
            return failIn(label, substituted.error());
    }
    return count;
}

Result<Report> rewriteByRules(GraphEditor &editor, const proto::Rewrite &edit, EditContext &context)
{
    TRY_ASSIGN(const ChosenNodes chosen, chosenBy(editor, edit));
    std::optional<Expression> expression;
    if (edit.has_expression()) {
        TRY_ASSIGN(expression, parseExpression(edit.expression()));
    }
    const auto parsed = parseRules(edit.rule(), !expression);
    if (!parsed)
        return fail(
            parsed.error().code, "the rule: {}{}", parsed.error().message,
            edit.rule().find_first_of("*/+") != std::string::npos && !expression
                ? ". A function has one operator to a line; give arithmetic as an expression"
                : "");
    std::vector<std::size_t> counts;
    bool hasSeveralOutputs = false;
    for (const RewriteRule &rule : *parsed) {
        TRY(checkOperators(editor, *rule.find.function));
        if (!expression)
            TRY(checkOperators(editor, *rule.replace));
        TRY_ASSIGN(counts.emplace_back(),
                   applyEverywhere(editor, rule, expression, chosen, context));
        hasSeveralOutputs = hasSeveralOutputs || rule.find.outputs.size() > 1;
    }
    const std::size_t total = std::ranges::fold_left(counts, 0UZ, std::plus());
    if (total == 0)
        return fail(ErrorCode::NoMatch, "the rule matches nowhere");
    // An output may now be made after its reader.
    for (const GraphId graph : hasSeveralOutputs ? editor.graphs() : std::vector<GraphId>()) {
        if (editor.sortTopologically(graph).hasCycle())
            return fail(ErrorCode::Refused,
                        "a node would depend on its own output, which is a cycle");
    }
    context.guarantee = Guarantee::SameResults;
    context.acceptsOtherResults = true;
    Report report{
        action(formatted("Replaced {} {}", grouped(total), total == 1 ? "match" : "matches"))};
    if (counts.size() > 1)
        report.front().note = "by rule: " + joined(counts, ", ", grouped);
    return report;
}
REGISTER_EDIT(rewriteByRules);

// The command names a file, and the edit holds that file's text.
Result<Edit> rewriteFromCommand(proto::Rewrite edit, const Arguments & /*given*/)
{
    TRY_ASSIGN(const Ref<InputFile> file, InputFile::open(pathFromText(edit.rule())));
    const auto text = readText(*file);
    if (const auto rules = text.and_then(std::bind_back(parseRules, !edit.has_expression()));
        !rules)
        return failIn(printable(edit.rule()), rules.error());
    edit.set_rule(*text);
    return edit;
}
REGISTER_FROM_COMMAND(rewriteFromCommand);

} // namespace

} // namespace smith
