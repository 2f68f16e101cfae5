#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/renaming.h"
#include "core/edit/target.h"
#include "core/literals/string_text.h"

namespace smith {

Result<Changes> renameValue(Model &model, const proto::RenameValue &edit)
{
    TRY_ASSIGN(const GraphPath graph, resolveGraph(model, edit.scope()));
    TRY_ASSIGN(const std::string from, findValue(model, graph, edit.from()));
    TRY_ASSIGN(const std::string to, parseString(trimmed(edit.to())));
    if (to.empty())
        return fail(ErrorCode::BadValue, "a value's name cannot be empty");
    if (to == from)
        return Changes{deedOf(printable(to) + " has that name already", false)};
    if (findDefinition(model, {graph, 0}, to) || occursIn(graphAt(model, graph), to) ||
        (graph.isMain() && isUsedInTraining(model, to)))
        return fail(ErrorCode::Refused,
                    "the name {} is taken, in this graph or in one inside or around it",
                    inQuotes(to));
    renameEverywhere(model, graph, from, to);
    return Changes{{.deed = std::format("Renamed {} → {}", printable(from), printable(to)),
                    .graph = graphAt(model, graph).id,
                    .value = to}};
}

Result<Changes> renameNode(Model &model, const proto::RenameNode &edit)
{
    TRY_ASSIGN(const NodePath path, resolveOneNode(model, edit.target()));
    TRY_ASSIGN(const std::string to, parseString(trimmed(edit.to())));
    const Node &node = nodeAt(model, path);
    if (to == node.name())
        return Changes{deedOf(nodeLabel(model, path) + " has that name already", false)};
    if (!to.empty() && std::ranges::contains(graphAt(model, path.graph).nodes, to, &Node::name))
        return fail(ErrorCode::Refused, "another node is named {}", inQuotes(to));
    const Change change{.node = node.id,
                        .deed = std::format("Renamed the node {} → {}", nodeLabel(model, path),
                                            to.empty() ? "(no name)" : printable(to))};
    changeNode(model, path, [&](Node &copy) { copy.mutableProto().set_name(to); });
    return Changes{change};
}

} // namespace smith
