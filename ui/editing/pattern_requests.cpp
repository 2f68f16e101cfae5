#include "ui/editing/pattern_requests.h"

#include "core/analysis/patterns/block.h"
#include "core/analysis/patterns/rule_text.h"
#include "core/base/text.h"
#include "core/transform/framework/edit_steps.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/rewrite/rewrites.h"
#include "ui/widgets/plain_text.h"

namespace smith {

EditRequest patternRequest(const Selected &selected)
{
    const GraphIndex index(*selected.model);
    const std::vector<NodeId> nodes(
        std::from_range, selected.nodes | std::views::transform([&](const NodePath &path) {
                             return index.nodeAt(path);
                         }));
    const auto rule = ruleForNodes(index, nodes);
    if (!rule)
        return {.title = "Replace the pattern",
                .make = [error = rule.error()](const EditValues &) { return Failure(error); }};
    return {.title = "Replace the pattern",
            .explanation = "Wherever the nodes of find occur, those of replace take their place. "
                           "Ctrl+Enter applies it.",
            .fields = {{.name = "Rule", .text = toQt(*rule), .isCode = true}},
            .make =
                [](const EditValues &values) {
                    Edit edit;
                    edit.mutable_rewrite()->set_rule(values[0].second);
                    return edit;
                },
            .tagOfReplaced = "match"};
}

EditRequest expandRequest(const Selected &selected)
{
    const Node &first = nodeAt(*selected.model, selected.nodes.front());
    std::vector<NodePath> alike;
    forEachNode(*selected.model,
                [&](const GraphPath &graph, std::size_t position, const Node &node) {
                    if (node.is(first.key()))
                        alike.push_back({graph, position});
                });
    QStringList options{toQt(selected.nodes.size() == 1
                                 ? "The selected node"
                                 : "The " + counted(selected.nodes.size(), "selected node"))};
    if (alike != selected.nodes)
        options.append(
            toQt(formatted("All {} {} nodes", grouped(alike.size()), printable(first.op()))));
    return {.title = "Expand into simpler operators",
            .explanation = "An operator becomes the simpler ones that define it, and a call the "
                           "nodes of its function.",
            .fields = {{.name = "Expand", .text = options.front(), .options = options}},
            .make =
                [selected, alike](const EditValues &values) {
                    Edit edit;
                    *edit.mutable_expand()->mutable_target() = selectionOf(
                        *selected.model, values[0].second == "0" ? selected.nodes : alike);
                    return edit;
                },
            .tagOfReplaced = "expands"};
}

EditRequest fuseRequest(const Selected &selected)
{
    const std::int64_t opset = opsetVersion(*selected.model, {}, "").value_or(0);
    QStringList kinds{"All"};
    std::map<int, QStringList> laterKinds;
    for (std::uint8_t number = 0; number < std::to_underlying(BlockKind::Linear); ++number) {
        kinds.append(toQt(blockTitles[number]));
        if (const int since = opsetOfFusedOperator(BlockKind{number}); since > opset)
            laterKinds[since].append(kinds.back());
    }
    QStringList opsets{QString("Stays %1").arg(opset)};
    for (const auto &[since, titles] : laterKinds)
        opsets.append(QString("%1, which adds %2").arg(since).arg(titles.join(", ")));
    QStringList places{"The whole model"};
    if (selected.nodes.size() > 1)
        places.append(toQt("The " + counted(selected.nodes.size(), "selected node")));
    return {
        .title = "Fuse blocks into operators",
        .explanation =
            "Each recognised block becomes the standard operator, where the model's opset has one.",
        .fields = {{.name = "Blocks", .text = kinds.front(), .options = kinds},
                   {.name = "Where", .text = places.back(), .options = places},
                   {.name = "Opset", .options = opsets}},
        .make =
            [selected, laterKinds](const EditValues &values) {
                Edit edit;
                proto::Fuse &fuse = *edit.mutable_fuse();
                if (values[0].second != "0")
                    fuse.add_only(blockTitles[std::stoul(values[0].second) - 1]);
                if (values[1].second != "0")
                    *fuse.mutable_select() = selectionOf(*selected.model, selected.nodes);
                if (values[2].second == "0")
                    return edit;
                Edit both;
                *both.mutable_all()->add_edit() = opsetEdit(
                    std::next(laterKinds.begin(), std::stoi(values[2].second) - 1)->first);
                *both.mutable_all()->add_edit() = edit;
                return both;
            },
        .tagOfReplaced = "fuses"};
}

} // namespace smith
