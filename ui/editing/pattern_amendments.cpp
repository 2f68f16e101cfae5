// Fills the dialogs that change an operator or a block everywhere.
#include "core/analysis/patterns/block.h"
#include "core/analysis/patterns/rule_text.h"
#include "core/base/text.h"
#include "core/transform/expand/expand.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/fuse/fuse.h"
#include "core/transform/fuse/fuse.pb.h"
#include "core/transform/opset/set_version.h"
#include "ui/editing/amendments.h"
#include "ui/widgets/plain_text.h"

namespace smith {

Result<> amendPattern(EditRequest &request, const Selected &selected, const Document & /*document*/)
{
    const GraphIndex index(*selected.model);
    const std::vector<NodeId> nodes(
        std::from_range, selected.nodes | std::views::transform([&](const NodePath &path) {
                             return index.nodeAt(path);
                         }));
    TRY_ASSIGN(const std::string rule, ruleForNodes(index, nodes));
    request.field("RULE").text = toQt(rule);
    request.field("RULE").kind = EditField::Kind::Code;
    request.searched = standardOperators(index.opset(index.mainGraph()).value_or(newestOpset())) |
                       std::views::transform(toQt) | std::ranges::to<QStringList>();
    request.isExpression = [](std::string_view) { return true; };
    return {};
}

Result<> amendExpand(EditRequest &request, const Selected &selected, const Document & /*document*/)
{
    const Node &first = nodeAt(*selected.model, selected.nodes.front());
    std::vector<NodePath> alike;
    forEachNode(*selected.model,
                [&](const GraphPath &graph, std::size_t position, const Node &node) {
                    if (node.is(first.key()))
                        alike.push_back({graph, position});
                });
    EditField field{
        .label = "Expand",
        .choices = {{toQt(selected.nodes.size() == 1
                              ? "The selected node"
                              : "The " + counted(selected.nodes.size(), "selected node"))}}};
    if (alike != selected.nodes)
        field.choices.push_back(
            {toQt(formatted("All {} {} nodes", grouped(alike.size()), printable(first.op()))),
             filling<proto::Expand>([model = selected.model, alike](proto::Expand &edit) {
                 *edit.mutable_target() = selectionOf(*model, alike);
             })});
    request.fields.push_back(field);
    return {};
}

Result<> amendFuse(EditRequest &request, const Selected &selected, const Document & /*document*/)
{
    const std::int64_t opset = opsetVersion(*selected.model, {}, "").value_or(0);
    EditField blocks{.label = "Blocks", .choices = {{"All"}}};
    std::map<int, QStringList> laterKinds;
    for (std::uint8_t number = 0; number < std::to_underlying(BlockKind::Linear); ++number) {
        const std::string_view title = blockTitles[number];
        blocks.choices.push_back({toQt(title), filling<proto::Fuse>([title](proto::Fuse &edit) {
                                      edit.add_only(title);
                                  })});
        if (const int since = opsetOfFusedOperator(BlockKind{number}); since > opset)
            laterKinds[since].append(toQt(title));
    }
    EditField places{.label = "Where", .choices = {{"The whole model"}}};
    if (selected.nodes.size() > 1) {
        places.text = toQt("The " + counted(selected.nodes.size(), "selected node"));
        places.choices.push_back({places.text, filling<proto::Fuse>([selected](proto::Fuse &edit) {
                                      *edit.mutable_select() =
                                          selectionOf(*selected.model, selected.nodes);
                                  })});
    }
    EditField opsets{.label = "Opset", .choices = {{QString("Stays %1").arg(opset)}}};
    for (const auto &[since, titles] : laterKinds)
        opsets.choices.push_back({QString("%1, which adds %2").arg(since).arg(titles.join(", ")),
                                  [since](Edit &edit) -> Result<> {
                                      edit = Edit::inOrder(std::array{opsetEdit(since), edit});
                                      return {};
                                  }});
    request.fields = {blocks, places, opsets};
    return {};
}

} // namespace smith
