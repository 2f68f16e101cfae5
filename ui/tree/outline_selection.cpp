// Between the rows of the tree and what is selected in all views.
#include "ui/tree/outline.h"

namespace smith {
namespace {

bool isValueItem(const OutlineItem &item)
{
    return item.kind == OutlineItem::Kind::Input || item.kind == OutlineItem::Kind::Output ||
           (item.kind == OutlineItem::Kind::Weight && item.node == nullptr);
}

bool isGraphItem(const OutlineItem &item)
{
    return item.kind == OutlineItem::Kind::Subgraph || item.kind == OutlineItem::Kind::Function;
}

void collectNodes(const Outline &outline, std::size_t index, std::vector<RecordId> &ids)
{
    const OutlineItem &item = outline.items[index];
    if (item.node != nullptr) {
        ids.push_back(item.node->id);
    } else if (item.kind == OutlineItem::Kind::Module) {
        const Diagram::Group &group = item.diagram->groups[item.group];
        ids.append_range(item.diagram->nodesOf(group.first, group.end));
    } else if (item.kind == OutlineItem::Kind::Section && item.label != "Weights") {
        for (const std::size_t child : item.children)
            collectNodes(outline, child, ids);
    }
}

// Those of several inputs, outputs or weights of one graph, or of a heading over such.
std::optional<Selection> valuesAmong(const Outline &outline, std::span<const std::size_t> chosen)
{
    const OutlineItem *first = chosen.empty() ? nullptr : &outline.items[chosen.front()];
    if (chosen.size() == 1 && first->kind == OutlineItem::Kind::Section &&
        (first->label == "Inputs" || first->label == "Outputs"))
        return valuesAmong(outline, first->children);
    std::vector<std::string> names;
    for (const std::size_t index : chosen) {
        const OutlineItem &item = outline.items[index];
        if (!isValueItem(item) || item.graph != first->graph)
            return std::nullopt;
        names.push_back(item.label);
    }
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return first != nullptr ? std::optional(Selection::ofValues(first->graph, std::move(names)))
                            : std::nullopt;
}

} // namespace

Selection Outline::selectionOf(std::span<const std::size_t> chosen) const
{
    if (auto values = valuesAmong(*this, chosen))
        return *std::move(values);
    if (chosen.size() == 1 && isGraphItem(items[chosen.front()]))
        return Selection::ofGraph(items[chosen.front()].graph);
    std::vector<RecordId> ids;
    for (const std::size_t index : chosen)
        collectNodes(*this, index, ids);
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    const bool isModule =
        chosen.size() == 1 && items[chosen.front()].kind == OutlineItem::Kind::Module;
    return Selection::ofNodes(std::move(ids), isModule ? items[chosen.front()].label : "");
}

std::vector<std::size_t> Outline::itemsOf(const Selection &selection) const
{
    const auto isSelected = [&](const OutlineItem &item) {
        switch (selection.kind) {
        case Selection::Kind::Nodes:
            // A module's constants are selected with it, but are not shown so.
            return item.node != nullptr &&
                   (item.kind == OutlineItem::Kind::Node || selection.groupName.empty()) &&
                   std::ranges::binary_search(selection.nodes, item.node->id);
        case Selection::Kind::Values:
            return isValueItem(item) && item.graph == selection.graph &&
                   std::ranges::binary_search(selection.values, item.label);
        case Selection::Kind::Value:
            return isValueItem(item) && item.graph == selection.graph &&
                   item.label == selection.value;
        case Selection::Kind::Graph:
            return isGraphItem(item) && item.graph == selection.graph;
        case Selection::Kind::Model:
            break;
        }
        return item.kind == OutlineItem::Kind::Model;
    };
    // A module stands for its nodes if they are all selected.
    std::vector<bool> isWhole(items.size());
    for (std::size_t index = items.size(); index-- > 1;) {
        isWhole[index] =
            items[index].kind == OutlineItem::Kind::Module
                ? std::ranges::all_of(items[index].children,
                                      [&](std::size_t child) -> bool { return isWhole[child]; })
                : isSelected(items[index]);
    }
    std::vector<std::size_t> found;
    for (std::size_t index = 1; index < items.size(); ++index) {
        const std::size_t parent = items[index].parent;
        if (isWhole[index] &&
            (items[parent].kind != OutlineItem::Kind::Module || !isWhole[parent]) &&
            (found.empty() || selection.kind == Selection::Kind::Nodes ||
             selection.kind == Selection::Kind::Values))
            found.push_back(index);
    }
    return found;
}

} // namespace smith
