#include "ui/inspector/group_content.h"

#include "core/base/text.h"
#include "core/model/tensor/packed_weights.h"
#include "ui/links/connections.h"
#include "ui/links/shown_type.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

QString withShare(double amount, double total)
{
    return toQt(roundedCount(amount) +
                (total > 0 && amount > 0
                     ? formatted(", {} of the model's", percentText(amount / total))
                     : ""));
}

LinkSection valueLinks(const Document &document, const GraphIndex &index, const QString &title,
                       std::span<const ValueId> values, const char *iconName)
{
    constexpr std::size_t mostValues = 8;
    LinkSection section{title, {}};
    for (const ValueId value : values | std::views::take(mostValues)) {
        const std::string name(index.name(value));
        section.rows.push_back(
            {.text = displayName(name),
             .trailer = shownType(document, {index.pathOf(index.graphOf(value)), 0}, name).text,
             .target = Selection::ofValue(index.subjectOf(value).graph, name),
             .iconName = iconName,
             .tone = RowTone::Link});
    }
    if (values.size() > mostValues)
        section.rows.push_back(moreRow(values.size() - mostValues));
    return section;
}

} // namespace

void describeGroup(const Document &document, std::span<const NodePath> paths,
                   InspectorContent &content)
{
    // More would make the window wait, and the model's own page has nearly the same figures.
    constexpr std::size_t mostNodes = 20'000;
    if (paths.size() > mostNodes)
        return;
    const Ref<GraphIndex> shared = document.indexOf(document.model());
    const GraphIndex &index = *shared;
    const std::vector<NodeId> nodes(
        std::from_range,
        paths | std::views::transform([&](const NodePath &path) { return index.nodeAt(path); }));
    const absl::flat_hash_set<NodeId> inside(nodes.begin(), nodes.end());
    const Ref<RunCost> cost =
        document.cost() && document.cost()->model == document.model() ? document.cost() : nullptr;
    const ParameterCounts counts(index.model());

    absl::flat_hash_set<ValueId> seen;
    std::vector<ValueId> entering;
    std::vector<ValueId> leaving;
    double weights = 0;
    double operations = 0;
    for (const NodeId node : nodes) {
        for (const ValueId value : index.reads(node)) {
            if (!seen.insert(value).second)
                continue;
            if (const auto stored = index.storedTensor(value))
                weights += static_cast<double>(counts.sizeOf(*stored).elements);
            else if (!inside.contains(index.producer(value)))
                entering.push_back(value);
        }
        for (const ValueId value : index.outputs(node)) {
            if (value && !index.storedTensor(value) &&
                (index.isDeclaredAs(value, Role::Output) ||
                 std::ranges::any_of(index.uses(value),
                                     [&](NodeSlot use) { return !inside.contains(use.node); })))
                leaving.push_back(value);
        }
        if (cost && index.graphOf(node) == index.mainGraph())
            operations += cost->operations.ofNode[index.positionOf(node)];
    }
    content.facts.emplace_back(
        "Parameters", withShare(weights, cost ? static_cast<double>(cost->weights.elements) : 0));
    content.facts.emplace_back("MACs", cost ? withShare(operations, cost->operations.total) : "…");
    // Nodes that a query has picked from all over the model have no interface to speak of.
    if (!document.selection().groupName.empty() || leaving.size() < nodes.size())
        content.links.insert_range(
            content.links.begin(),
            std::array{valueLinks(document, index, "Takes", entering, "input"),
                       valueLinks(document, index, "Gives", leaving, "output")});
}

} // namespace smith
