#include "core/base/text.h"
#include "core/edit/kinds.h"
#include "core/parameters/parameters.h"
#include "core/query/find_value.h"

namespace smith {

Result<Report> rewire(GraphEditor &editor, const proto::Rewire &edit)
{
    TRY_ASSIGN(const NodeId node, resolveOneNode(editor, edit.target()));
    const std::string label = editor.label(node);
    const bool isNumber =
        !edit.input().empty() && edit.input().find_first_not_of("0123456789") == std::string::npos;
    const auto input = findParameter(editor, node, (isNumber ? "@" : "") + edit.input());
    if (!input)
        return failIn(label, input.error());
    if (!input->slot)
        return fail(ErrorCode::NoMatch, "{}: {} is no input; inputs are also @0, @1 and so on",
                    label, inQuotes(edit.input()));
    const ValueId visible = editor.find(editor.graphOf(node), edit.value());
    TRY_ASSIGN(const ValueId value,
               visible ? visible : findValue(editor, editor.graphOf(node), edit.value()));

    ReportLine::Assignment change{label, input->name, std::nullopt, printable(editor.name(value)),
                                  input->source == editor.name(value)};
    if (!input->source.empty())
        change.before = printable(input->source);
    if (!change.isRedundant) {
        editor.setInput(node, *input->slot, value);
        if (editor.sortTopologically(editor.graphOf(value)).hasCycle())
            return fail(ErrorCode::Refused,
                        "{} cannot read {}: that depends on it, which would be a cycle", label,
                        inQuotes(editor.name(value)));
    }
    return Report{{change, {editor.node(node).id}}};
}

} // namespace smith
