#include "core/analysis/parameters/parameters.h"
#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {

namespace {

Result<Report> rewire(GraphEditor &editor, const proto::Rewire &edit)
{
    TRY_ASSIGN(const NodeId node, resolveOneNode(editor, edit.target()));
    const std::string label = editor.label(node);
    const auto input = findInputParameter(editor, node, edit.input());
    if (!input)
        return failIn(label, input.error());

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
REGISTER_EDIT(rewire);

} // namespace

} // namespace smith
