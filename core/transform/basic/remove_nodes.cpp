#include "core/base/text.h"
#include "core/transform/basic/nodes.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

// The slot of the input that takes the node's place: the first that is no constant.
Result<std::size_t> chooseSource(const GraphIndex &index, NodeId node)
{
    const ValueIds inputs = index.inputs(node);
    const auto varying =
        inputs.size() > 1 ? std::ranges::find(inputs, Constancy::Varying,
                                              [&](ValueId input) { return index.constancy(input); })
                          : inputs.end();
    const auto slot =
        static_cast<std::size_t>(varying != inputs.end() ? varying - inputs.begin() : 0);
    if (!index.input(node, slot))
        return fail(ErrorCode::Refused, "it has no input to take its place");

    for (const ValueId other : index.outputs(node) | std::views::drop(1)) {
        if (index.isUsed(other))
            return fail(ErrorCode::Refused,
                        "its further output {} is in use, and nothing would take its place",
                        inQuotes(index.name(other)));
    }
    return slot;
}

// Producers go first, so that the readers of a chain of such nodes move only once.
std::vector<NodeId> inTopologicalOrder(const GraphIndex &index, const std::vector<NodeId> &nodes)
{
    if (nodes.size() == 1)
        return nodes;
    const absl::flat_hash_set<NodeId> chosen(nodes.begin(), nodes.end());
    std::vector<NodeId> order;
    for (const GraphId graph : index.graphs() | std::views::reverse) {
        std::ranges::copy_if(topologicalOrder(index, graph).nodes, std::back_inserter(order),
                             [&](NodeId node) { return chosen.contains(node); });
    }
    return order;
}

// Returns whether an Identity has to keep an output's name.
Result<bool> bypass(GraphEditor &editor, const std::vector<NodeId> &nodes, std::string &text)
{
    absl::flat_hash_map<NodeId, std::size_t> slots;
    for (const NodeId node : nodes) {
        const auto slot = chooseSource(editor, node);
        if (!slot)
            return failIn(editor.label(node), slot.error());
        slots[node] = *slot;
    }
    if (nodes.size() == 1)
        text += ", passing on " + printable(editor.node(nodes.front()).input(slots[nodes.front()]));
    bool leavesIdentity = false;
    for (const NodeId node : inTopologicalOrder(editor, nodes)) {
        const ValueId source = editor.input(node, slots[node]);
        const ValueId output = editor.output(node);
        if (source == output)
            return fail(ErrorCode::Refused, "the nodes form a cycle, so nothing comes before them");
        const bool needsIdentity =
            editor.isDeclaredAs(output, Role::Output) && !editor.canTakeName(source, output);
        if (needsIdentity && nodes.size() == 1 && editor.node(node).is("Identity"))
            return fail(
                ErrorCode::Refused, "{} has to stay: the output {} and {} both keep their names",
                editor.label(node), inQuotes(editor.name(output)), inQuotes(editor.name(source)));
        leavesIdentity = leavesIdentity || needsIdentity;
        if (output)
            editor.replaceAllUses(output, source);
        editor.erase(node);
    }
    return leavesIdentity;
}

Result<Report> removeNodes(GraphEditor &editor, const proto::RemoveNodes &edit,
                           EditContext &context)
{
    if (!edit.bypass()) {
        context.alternative = {"&Bypass Instead", edit};
        context.alternative->edit.as<proto::RemoveNodes>().set_bypass(true);
    }
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(editor, edit.target()));
    if (nodes.empty())
        return fail(ErrorCode::NoMatch, "no node is chosen");
    std::string text =
        formatted("{} {}", edit.bypass() ? "Bypassed" : "Deleted",
                  nodes.size() == 1 ? editor.label(nodes.front()) : counted(nodes.size(), "node"));
    TRY_ASSIGN(const bool leavesIdentity, edit.bypass() ? bypass(editor, nodes, text) : false);
    for (const NodeId node : nodes)
        editor.erase(node);
    if (const std::size_t constants = editor.sweepDeadConstants(); constants > 0)
        text += formatted(", with {} that nothing else read", counted(constants, "constant"));
    ReportLine line = action(text);
    line.note = leavesIdentity ? "an Identity keeps the output's name" : "";
    return Report{line};
}
REGISTER_EDIT(removeNodes);

} // namespace
} // namespace smith
