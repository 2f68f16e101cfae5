#include "core/diff/diff.h"
#include "core/model/reads.h"
#include "core/model/scope.h"
#include "core/tensor/constants.h"

namespace smith {

Ref<Model> withRemovedNodes(ModelDiff &diff)
{
    std::unordered_map<RecordId, Difference *> removals;
    for (Difference &difference : diff.differences) {
        if (difference.oldNode != 0)
            removals[difference.oldNode] = &difference;
    }
    const Graph &before = *diff.before->graph;
    auto model = std::make_shared<Model>(*diff.after);
    auto graph = std::make_shared<Graph>(*model->graph);
    const std::string prefix = freshValueName(*model, "removed") + " ";
    const NameSet present = definedNames(*diff.after->graph);
    NameSet ghostValues;
    std::unordered_map<RecordId, std::string> lastInputs; // by the node that read them
    for (const Ref<Node> &old : before.nodes) {
        if (removals.contains(old->id))
            ghostValues.insert(old->proto().output().begin(), old->proto().output().end());
    }
    const auto shownName = [&](const std::string &name) -> std::string {
        const auto definition =
            ghostValues.contains(name) ? std::nullopt : findDefinition(*diff.before, {}, name);
        const auto constant = definition ? constantValue(*diff.before, *definition) : std::nullopt;
        if (const auto *weight = constant ? std::get_if<Ref<Tensor>>(&*constant) : nullptr) {
            graph->initializers.append(changedCopy(
                **weight, [&](Tensor &copy) { copy.mutableProto().set_name(prefix + name); }));
            return prefix + name;
        }
        if (!name.empty() && ghostValues.contains(name))
            return prefix + name;
        const auto renamed = diff.newNames.find(name);
        return std::string(renamed != diff.newNames.end()
                               ? renamed->second
                               : (present.contains(name) ? std::string_view(name) : ""));
    };
    for (const Ref<Node> &old : before.nodes) {
        const auto removal = removals.find(old->id);
        if (removal == removals.end())
            continue;
        auto ghost = std::make_shared<Node>(*old);
        ghost->id = model->newId();
        std::erase_if(ghost->attributes, [](const Ref<Attribute> &attribute) {
            return attribute->subgraphCount() > 0;
        });
        for (auto *names :
             {ghost->mutableProto().mutable_input(), ghost->mutableProto().mutable_output()})
            std::ranges::transform(*names, names->begin(), shownName);
        lastInputs[std::exchange(removal->second->node, ghost->id)] = ghost->firstOutput();
        graph->nodes.append(ghost);
        removals.erase(removal);
    }
    // A wire shows where each used to lead.
    for (std::size_t position = 0; position < diff.after->graph->nodes.size(); ++position) {
        if (const auto input = lastInputs.find(graph->nodes[position]->id);
            input != lastInputs.end())
            graph->nodes.replace(position, changedCopy(*graph->nodes[position], [&](Node &copy) {
                                     copy.mutableProto().add_input(input->second);
                                 }));
    }
    for (Difference *inner : removals | std::views::values)
        inner->node = 0;
    model->graph = graph;
    return model;
}

} // namespace smith
