// Finds what the messages for rules, expanding and fusing name, for core/rewrites.
#include "core/base/text.h"
#include "core/transform/framework/kinds.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/rewrite/rewrites.h"

namespace smith {
namespace {

Result<ChosenNodes> chosenBy(const GraphIndex &index, const auto &edit)
{
    if (!edit.has_select())
        return std::nullopt;
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(index, edit.select()));
    ChosenNodes chosen(std::in_place, nodes.begin(), nodes.end());
    for (const NodeId node : nodes) {
        for (const NodeId inner : index.nodesWithin(node))
            chosen->insert(inner);
    }
    return chosen;
}

} // namespace

Result<Report> rewrite(GraphEditor &editor, const proto::Rewrite &edit, EditContext &context)
{
    TRY_ASSIGN(const ChosenNodes chosen, chosenBy(editor, edit));
    return rewriteByRules(editor, edit.rule(), chosen, context);
}

Result<Report> expand(GraphEditor &editor, const proto::Expand &edit, EditContext &context)
{
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(editor, edit.target()));
    return expandNodes(editor, nodes, context);
}

Result<Report> fuse(GraphEditor &editor, const proto::Fuse &edit, EditContext &context)
{
    TRY_ASSIGN(ChosenNodes chosen, chosenBy(editor, edit));
    if (edit.has_leave()) {
        TRY_ASSIGN(const std::vector<NodeId> left, resolveNodes(editor, edit.leave()));
        const std::vector<NodeId> all = editor.allNodes();
        chosen = chosen.value_or(ChosenNodes::value_type(all.begin(), all.end()));
        for (const NodeId node : left)
            chosen->erase(node);
    }
    const std::span fusable = std::span(blockTitles).first(std::to_underlying(BlockKind::Linear));
    std::vector<BlockKind> kinds;
    for (const std::string_view name :
         edit.only().empty() ? std::vector(std::from_range, fusable)
                             : std::vector<std::string_view>(std::from_range, edit.only())) {
        const auto title = std::ranges::find_if(fusable, std::bind_front(equalIgnoringCase, name));
        if (title == fusable.end())
            return fail(ErrorCode::NoMatch, "{} is no block that can be fused; those are {}",
                        inQuotes(name), joined(fusable, ", "));
        kinds.push_back(static_cast<BlockKind>(title - fusable.begin()));
    }
    return fuseBlocks(editor, kinds, chosen, context);
}

} // namespace smith
