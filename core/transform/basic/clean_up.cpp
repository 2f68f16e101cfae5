// Prunes a model, sorts its nodes and makes their names unique.
#include "core/base/text.h"
#include "core/model/graph/dead_code.h"
#include "core/transform/basic/clean_up.pb.h"
#include "core/transform/framework/registry.h"

namespace smith {

namespace {

// Puts the nodes of every graph in topological order.
Result<Report> sortNodes(GraphEditor &editor, const proto::SortNodes & /*edit*/)
{
    bool wasInOrder = true;
    for (const GraphId graph : editor.graphs()) {
        const TopologicalOrder order = editor.sortTopologically(graph);
        if (order.hasCycle())
            return fail(ErrorCode::Refused,
                        "nodes that form a cycle have no order; see the problems");
        wasInOrder = wasInOrder && order.isFileOrder;
    }
    return Report{wasInOrder ? remark("The nodes are in order") : action("Sorted the nodes")};
}
REGISTER_EDIT(sortNodes);

// Numbers the nodes that have the name of an earlier one, which ONNX Runtime rejects.
Result<Report> nameNodes(GraphEditor &editor, const proto::NameNodes & /*edit*/)
{
    std::vector<NodeId> namesakes;
    for (const GraphId graph : editor.graphs()) {
        NameSet seen(editor.graph(graph).nodes.size());
        for (const NodeId node : editor.nodes(graph)) {
            if (const std::string &name = editor.node(node).name();
                !name.empty() && !seen.insert(name).second)
                namesakes.push_back(node);
        }
    }
    for (const NodeId node : namesakes) {
        const std::string name =
            editor.freshNodeName(editor.graphOf(node), editor.node(node).name());
        editor.update(node, [&](Node &draft) { draft.mutableProto().set_name(name); });
    }
    if (namesakes.empty())
        return Report{remark("No two nodes share a name")};
    return Report{
        action(formatted("Made the names of {} unique", counted(namesakes.size(), "node")))};
}
REGISTER_EDIT(nameNodes);

Result<Report> prune(GraphEditor &editor, const proto::Prune &edit)
{
    const DeadCode dead = eliminateDeadCode(editor);
    Report report{dead.isEmpty() ? remark("There is nothing to prune")
                                 : action("Pruned " + describeDeadCode(dead))};
    TRY_ASSIGN(const Report sorted, edit.sort() ? sortNodes(editor, {}) : Report());
    report.append_range(sorted);
    TRY_ASSIGN(const Report named, edit.unique_names() ? nameNodes(editor, {}) : Report());
    report.append_range(named);
    return report;
}
REGISTER_EDIT(prune);

Result<Report> runPass(GraphEditor &editor, const proto::RunPass &edit)
{
    const bool prunes = edit.name() == "prune";
    if (!prunes && edit.name() != "sort-nodes" && edit.name() != "name-nodes")
        return fail(ErrorCode::NoMatch,
                    "this version has no pass {}; it has prune, sort-nodes, name-nodes",
                    inQuotes(edit.name()));
    proto::Prune flags;
    for (const std::string &flag : edit.flag()) {
        if (prunes && flag == "sort")
            flags.set_sort(true);
        else if (prunes && flag == "unique-names")
            flags.set_unique_names(true);
        else
            return fail(ErrorCode::NoMatch, "{} has no flag {}", edit.name(), inQuotes(flag));
    }
    if (prunes)
        return prune(editor, flags);
    return edit.name() == "sort-nodes" ? sortNodes(editor, {}) : nameNodes(editor, {});
}
REGISTER_EDIT(runPass);

} // namespace

} // namespace smith
