#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/literals/string_text.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {

namespace {

Result<Report> renameValue(GraphEditor &editor, const proto::RenameValue &edit)
{
    TRY_ASSIGN(const GraphId graph, resolveGraph(editor, edit.scope()));
    TRY_ASSIGN(const ValueId value, findValue(editor, graph, edit.from()));
    TRY_ASSIGN(const std::string to, parseString(trimmed(edit.to())));
    const std::string from(editor.name(value));
    if (to.empty())
        return fail(ErrorCode::BadValue, "a value's name cannot be empty");
    if (to == from)
        return Report{remark(printable(to) + " has that name already")};
    if (editor.find(graph, to) || occursIn(editor.graph(graph), to) ||
        (graph == editor.mainGraph() && trainingNames(editor.model()).contains(to)))
        return fail(ErrorCode::Refused,
                    "the name {} is taken, in this graph or in one inside or around it",
                    inQuotes(to));
    editor.rename(value, to);
    return Report{action(formatted("Renamed {} → {}", printable(from), printable(to)),
                         editor.subjectOf(value))};
}
REGISTER_EDIT(renameValue);

Result<Report> renameNode(GraphEditor &editor, const proto::RenameNode &edit)
{
    TRY_ASSIGN(const NodeId node, resolveOneNode(editor, edit.target()));
    TRY_ASSIGN(const std::string to, parseString(trimmed(edit.to())));
    const std::string label = editor.label(node);
    if (to == editor.node(node).name())
        return Report{remark(label + " has that name already")};
    if (!to.empty() &&
        std::ranges::contains(editor.graph(editor.graphOf(node)).nodes, to, &Node::name))
        return fail(ErrorCode::Refused, "another node is named {}", inQuotes(to));
    editor.update(node, [&](Node &draft) { draft.mutableProto().set_name(to); });
    return Report{action(
        formatted("Renamed the node {} → {}", label, to.empty() ? "(no name)" : printable(to)),
        {editor.node(node).id})};
}
REGISTER_EDIT(renameNode);

Result<Edit> renameFromCommand(proto::RenameValue edit, const Arguments &given)
{
    if (!given.has("--node"))
        return edit;
    proto::RenameNode ofNode;
    ofNode.mutable_target()->set_query(edit.from());
    ofNode.set_to(edit.to());
    return ofNode;
}
REGISTER_FROM_COMMAND(renameFromCommand);

} // namespace

} // namespace smith
