#include "core/analysis/diff/diff.h"
#include "core/model/graph/graph_editor.h"

namespace smith {

Result<Ref<Model>> withRemovedNodes(ModelDiff &diff)
{
    std::unordered_map<RecordId, Difference *> removals;
    for (Difference &difference : diff.differences) {
        if (difference.oldNode != 0)
            removals[difference.oldNode] = &difference;
    }
    const GraphIndex before(*diff.before);
    GraphEditor editor(diff.after);
    const GraphId graph = editor.mainGraph();
    const std::string prefix = editor.freshValueName("removed") + " ";
    const auto shownName = [&](ValueId value) -> std::string {
        const std::string name(before.name(value));
        if (const NodeId producer = before.producer(value);
            producer && removals.contains(before.node(producer).id))
            return prefix + name;
        if (const Ref<Tensor> weight = before.denseTensor(value))
            return std::string(editor.name(editor.constant({graph}, prefix + name, weight)));
        const auto renamed = diff.newNames.find(name);
        return renamed != diff.newNames.end() ? std::string(renamed->second)
                                              : (editor.find(graph, name) ? name : "");
    };

    const std::vector<NodeId> present = editor.nodes(graph);
    std::unordered_map<RecordId, NodeId> ghostByReader;
    std::unordered_map<RecordId, RecordId> ghostIds;
    for (const NodeId old : before.nodes(before.mainGraph())) {
        const auto removal = removals.find(before.node(old).id);
        if (removal == removals.end())
            continue;
        Node ghost = before.node(old);
        ghost.id = ghostIds[removal->first] = editor.newId();
        std::erase_if(ghost.attributes, [](const Ref<Attribute> &attribute) {
            return attribute->subgraphCount() > 0;
        });
        std::ranges::transform(before.inputs(old), ghost.mutableProto().mutable_input()->begin(),
                               shownName);
        std::ranges::transform(before.outputs(old), ghost.mutableProto().mutable_output()->begin(),
                               [&](ValueId output) { return output ? shownName(output) : ""; });
        ghostByReader[removal->second->node] = editor.insert({graph}, ghost);
    }
    // A wire shows where each used to lead. It may close a cycle, which a picture can bear.
    for (const NodeId node : present) {
        if (const auto ghost = ghostByReader.find(editor.node(node).id);
            ghost != ghostByReader.end())
            editor.update(node, [&](Node &reader) {
                reader.mutableProto().add_input(editor.name(editor.output(ghost->second)));
            });
    }
    for (const auto &[old, removal] : removals)
        removal->node = ghostIds[old];
    TRY_ASSIGN(const Committed committed, editor.commit());
    return committed.model;
}

} // namespace smith
