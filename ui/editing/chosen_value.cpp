#include "ui/editing/chosen_value.h"

namespace smith {

std::optional<ChosenValue> chosenValue(const Selected &selected)
{
    const Model &model = *selected.model;
    if (selected.nodes.size() == 1) {
        const std::string_view output = nodeAt(model, selected.nodes.front()).firstOutput();
        return output.empty()
                   ? std::nullopt
                   : std::optional(ChosenValue{selected.nodes.front().graph, std::string(output)});
    }
    const auto graph = locateGraph(model, selected.value.graph);
    const auto definition =
        graph ? findDefinition(model, {*graph, 0}, selected.value.value) : std::nullopt;
    return definition.transform(
        [&](const Definition &found) { return ChosenValue{found.graph, selected.value.value}; });
}

} // namespace smith
