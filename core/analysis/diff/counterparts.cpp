#include "core/analysis/diff/counterparts.h"

namespace smith {

void keepCounterparts(ModelDiff &diff, const DiffGraph &before, const DiffGraph &after,
                      const Interfaces &interfaces)
{
    // What a reader gets from a new node stands where its old input stood.
    std::unordered_map<const DiffValue *, const DiffValue *> replaced;
    const auto notePlace = [&](const DiffValue *old, const DiffValue *now) {
        if (!carriesData(old) || now == nullptr)
            return;
        // A node that has absorbed its successor, as a Conv does a norm, has taken over that one's
        // result.
        if (now->twin == nullptr || (old->twin == nullptr && old->name == now->name))
            replaced.emplace(now, old);
    };
    const auto nameOf = [](const DiffValue *value) {
        return value != nullptr ? value->name : std::string_view();
    };
    for (const auto &[old, now] : interfaces.inputs)
        diff.inputs.emplace_back(nameOf(old != nullptr || now == nullptr ? old : now->twin),
                                 nameOf(now));
    for (const auto &[old, now] : interfaces.outputs) {
        notePlace(old, now);
        diff.outputs.emplace_back(nameOf(old != nullptr || now == nullptr ? old : now->twin),
                                  nameOf(now));
    }
    for (const DiffNode &now : after.nodes) {
        for (std::size_t slot = 0;
             now.twin != nullptr && slot < std::min(now.inputs.size(), now.twin->inputs.size());
             ++slot)
            notePlace(now.twin->inputs[slot], now.inputs[slot]);
    }
    for (const DiffNode &now : after.nodes) {
        for (const DiffValue *output : now.outputs) {
            if (output != nullptr && (output->twin != nullptr || replaced.contains(output)))
                diff.counterparts.push_back(
                    {output->name,
                     (replaced.contains(output) ? replaced.at(output) : output->twin)->name});
        }
    }
    for (const DiffValue &old : before.values) {
        if (old.twin != nullptr && old.twin->name != old.name)
            diff.newNames[old.name] = old.twin->name;
    }
}

} // namespace smith
