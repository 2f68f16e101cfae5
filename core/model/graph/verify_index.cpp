#include "core/model/graph/verify_index.h"

#include "core/base/ensure.h"

namespace smith {
namespace {

// What an index knows of a value, in terms that two indexes share.
auto describeValue(const GraphIndex &index, ValueId value)
{
    const NodeId producer = index.producer(value);
    const bool isDefined = index.kind(value) != ValueKind::Undefined;
    std::vector<std::pair<RecordId, std::uint32_t>> uses;
    if (isDefined) {
        for (const NodeSlot use : index.uses(value))
            uses.emplace_back(index.node(use.node).id, use.slot);
    }
    std::ranges::sort(uses);
    return std::tuple(index.kind(value), producer ? index.node(producer).id : 0, uses,
                      index.isDeclaredAs(value, Role::Input),
                      isDefined && index.isDeclaredAs(value, Role::Output),
                      isDefined && index.isDeclaredAs(value, Role::ValueInfo),
                      index.constancy(value));
}

// Which of two values with one name a reader gets is not defined.
bool hasNamesakes(const GraphIndex &index)
{
    return std::ranges::any_of(index.graphs(), [&](GraphId graph) {
        return std::ranges::any_of(index.values(graph), [&](ValueId value) {
            return index.find(graph, index.name(value)) != value;
        });
    });
}

} // namespace

void verifyIndex(const GraphIndex &edited, const Model &committed)
{
    const GraphIndex fresh(committed);
    if (hasNamesakes(fresh) || hasNamesakes(edited))
        return;
    absl::flat_hash_map<RecordId, NodeId> freshNodes;
    for (const NodeId node : fresh.allNodes())
        ENSURE(freshNodes.emplace(fresh.node(node).id, node).second);
    const std::vector<NodeId> nodes = edited.allNodes();
    ENSURE(nodes.size() == freshNodes.size());

    absl::flat_hash_set<ValueId> compared;
    const auto compare = [&](const ValueIds &ours, const ValueIds &theirs) {
        ENSURE(ours.size() == theirs.size());
        for (const auto &[our, their] : std::views::zip(ours, theirs)) {
            ENSURE(edited.name(our) == fresh.name(their));
            if (compared.insert(our).second)
                ENSURE(describeValue(edited, our) == describeValue(fresh, their));
        }
    };
    for (const NodeId node : nodes) {
        const NodeId twin = freshNodes.at(edited.node(node).id);
        ENSURE(edited.graph(edited.graphOf(node)).id == fresh.graph(fresh.graphOf(twin)).id);
        compare(edited.inputs(node), fresh.inputs(twin));
        compare(edited.outputs(node), fresh.outputs(twin));
    }
}

} // namespace smith
