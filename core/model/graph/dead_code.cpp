#include "core/model/graph/dead_code.h"

#include "core/base/text.h"

namespace smith {
namespace {

// The scales and zero points of a value that is needed are needed too.
void followAnnotations(const GraphIndex &index, GraphId graph, Upstream &live)
{
    for (bool hasGrown = true; std::exchange(hasGrown, false);) {
        for (const auto &annotation : index.graph(graph).proto().quantization_annotation()) {
            const ValueId annotated = index.find(graph, annotation.tensor_name());
            if (!annotated || (index.graphOf(annotated) == graph && !live.contains(annotated)))
                continue;
            for (const auto &entry : annotation.quant_parameter_tensor_names()) {
                const ValueId parameter = index.find(graph, entry.value());
                hasGrown = hasGrown || (parameter && !live.contains(parameter));
                live.add(parameter);
            }
        }
    }
}

void markLive(const GraphIndex &index, GraphId graph, Upstream &live)
{
    for (const ValueId output : index.declaredValues(graph, Role::Output)) {
        if (output && index.graphOf(output) == graph)
            live.add(output);
    }
    // A subgraph's inputs go by position, whatever their defaults.
    if (graph != index.mainGraph()) {
        for (const ValueId input : index.declaredValues(graph, Role::Input))
            live.add(input);
    } else if (!index.model().trainingInfos.empty()) {
        for (const ValueId value : index.values(graph)) {
            if (index.isUsedInTraining(value))
                live.add(value);
        }
    }
    followAnnotations(index, graph, live);
}

} // namespace

std::size_t eraseUncalledFunctions(GraphEditor &editor)
{
    const std::size_t count = editor.model().functions.size();
    // The algorithms of training may call any.
    if (count == 0 || !editor.model().trainingInfos.empty())
        return 0;
    std::vector<bool> isCalled(count);
    for (std::vector pending{editor.mainGraph()}; !pending.empty();) {
        const GraphId graph = pending.back();
        pending.pop_back();
        for (const NodeId node : editor.nodes(graph)) {
            pending.append_range(editor.subgraphs(node));
            if (const auto callee = editor.calledFunction(node); callee && !isCalled[*callee]) {
                isCalled[*callee] = true;
                pending.push_back(editor.bodyOf(*callee));
            }
        }
    }
    for (std::size_t function = 0; function < count; ++function) {
        if (!isCalled[function])
            editor.eraseFunction(function);
    }
    return static_cast<std::size_t>(std::ranges::count(isCalled, false));
}

DeadCode eliminateDeadCode(GraphEditor &editor, const Erasable &erasable)
{
    DeadCode dead;
    Upstream live(editor);
    // Inner graphs go first, since what they no longer capture may then be dead too.
    for (const GraphId graph : editor.graphs() | std::views::reverse) {
        markLive(editor, graph, live);
        const std::vector<NodeId> nodes = editor.nodes(graph);
        const auto isSpared = [&](NodeId node) { return erasable.node && !erasable.node(node); };
        for (const NodeId node : nodes) {
            if (live.contains(node) || !isSpared(node))
                continue;
            for (const ValueId read : editor.reads(node)) {
                if (editor.graphOf(read) == graph)
                    live.add(read);
            }
        }
        for (const NodeId node : nodes | std::views::reverse) {
            if (!live.contains(node) && !isSpared(node)) {
                editor.erase(node);
                ++dead.nodes;
            }
        }
        for (const ValueId weight : editor.weights(graph)) {
            if (!live.contains(weight) && (!erasable.weight || erasable.weight(weight))) {
                editor.eraseWeight(weight);
                ++dead.weights;
            }
        }
    }
    dead.functions = erasable.functions ? eraseUncalledFunctions(editor) : 0;
    return dead;
}

ValueIds eraseIfUnread(GraphEditor &editor, NodeId node, const NodeTest &mayErase)
{
    const auto isRead = [&](ValueId output) {
        return editor.isUsed(output) || editor.isUsedInTraining(output);
    };
    ValueIds stillRead;
    for (absl::InlinedVector<NodeId, 8> pending{node}; !pending.empty();) {
        const NodeId next = pending.back();
        pending.pop_back();
        if (!next || editor.isErased(next) || std::ranges::any_of(editor.outputs(next), isRead) ||
            (mayErase && !mayErase(next)))
            continue;
        const ValueIds reads = editor.reads(next);
        editor.erase(next);
        for (const ValueId read : reads) {
            if (isRead(read))
                stillRead.push_back(read);
            else
                pending.push_back(editor.producer(read));
        }
    }
    return stillRead;
}

std::string describeDeadCode(const DeadCode &dead)
{
    std::vector<std::string> parts;
    for (const auto &[count, noun] :
         {std::pair{dead.nodes, "node"}, {dead.weights, "weight"}, {dead.functions, "function"}}) {
        if (count > 0)
            parts.push_back(counted(count, noun));
    }
    if (parts.size() < 2)
        return parts.empty() ? "nothing" : parts.front();
    return joined(std::span(parts).first(parts.size() - 1), ", ") + " and " + parts.back();
}

} // namespace smith
