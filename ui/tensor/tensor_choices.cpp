#include "ui/tensor/tensor_choices.h"

namespace smith {
namespace {

constexpr std::size_t mostSelectedNodes = 200;

// By name, since an edit may have moved it.
bool isSameTensorPlace(const TensorPlace &a, const TensorPlace &b)
{
    return std::tie(a.name, a.attribute, a.item) == std::tie(b.name, b.attribute, b.item) &&
           (!a.name.empty() || a.definition.node() == b.definition.node());
}

} // namespace

std::vector<TensorPlace> selectedTensors(const Document &document)
{
    const Model &model = *document.model();
    const Selection &selection = document.selection();
    std::vector<TensorPlace> places;
    if (selection.kind == Selection::Kind::Value) {
        const auto graph = locateGraph(model, selection.graph);
        if (const auto place =
                graph ? constantPlace(model, {*graph, 0}, selection.value) : std::nullopt)
            places.push_back(*place);
    }
    for (const NodePath &path :
         locateNodes(model, selection.nodes) | std::views::take(mostSelectedNodes)) {
        for (const TensorPlace &place : tensorsOfNode(model, path)) {
            if (std::ranges::none_of(places, std::bind_front(isSameTensorPlace, std::cref(place))))
                places.push_back(place);
        }
    }
    return places;
}

Selection selectionOf(const Model &model, const TensorPlace &place)
{
    if (place.definition.kind == Definition::Kind::Node)
        return Selection::ofNodes({nodeAt(model, place.definition.node()).id});
    return Selection::ofValue(graphAt(model, place.definition.graph).id, place.name);
}

std::vector<Probe> selectedValues(const Document &document)
{
    const Model &model = *document.model();
    if (!document.selection().value.empty())
        return {{document.selection().graph, document.selection().value}};
    std::vector<Probe> probes;
    for (const NodePath &path :
         locateNodes(model, document.selection().nodes) | std::views::take(mostSelectedNodes)) {
        for (const std::string &output : nodeAt(model, path).proto().output()) {
            if (!output.empty())
                probes.push_back({graphAt(model, path.graph).id, output});
        }
    }
    return probes;
}

bool TensorChoice::isSameAs(const TensorChoice &other) const
{
    return place && other.place ? isSameTensorPlace(*place, *other.place)
                                : !place && !other.place && label == other.label;
}

std::vector<TensorChoice> tensorChoices(const Document &document)
{
    constexpr std::size_t mostParts = 1000;
    const Model &model = *document.model();
    const Selection &selection = document.selection();
    const std::vector<Probe> selected = selectedValues(document);
    std::vector<TensorChoice> choices;
    for (const NamedValue &result : document.results().values) {
        if (selection.kind != Selection::Kind::Model &&
            !std::ranges::contains(selected, Probe{result.graph, result.name}))
            continue;
        for (const ValuePart &part :
             partsOf(result.value).value_or(std::vector<ValuePart>()) | std::views::take(mostParts))
            choices.push_back({result.name + part.suffix, std::nullopt, part});
    }
    for (const TensorPlace &place : selectedTensors(document))
        choices.push_back({tensorLabel(model, place), place});
    return choices;
}

std::optional<TensorData> earlierValues(const Document &document, const TensorPlace &place)
{
    const Overlay::Comparison *comparison = document.comparison();
    const Ref<Model> other = comparison != nullptr ? comparison->other : document.history().saved();
    if (other == document.model() || place.name.empty())
        return std::nullopt;
    const Ref<GraphIndex> now = document.indexOf(document.model());
    const Ref<GraphIndex> before = document.indexOf(other);
    ValueId old =
        place.definition.graph.isMain() ? before->find(before->mainGraph(), place.name) : ValueId();
    // Exporters number their weights, so the same input of the same node says more than a name.
    const ValueId value = now->find(now->graphAt(place.definition.graph), place.name);
    for (const NodeSlot use :
         (value ? now->uses(value) : std::vector<NodeSlot>()) | std::views::take(1)) {
        const RecordId reader = now->node(use.node).id;
        if (comparison != nullptr && !comparison->twins.contains(reader))
            return std::nullopt;
        for (const NodePath &twin : locateNodes(
                 *other, std::array{comparison != nullptr ? comparison->twins.at(reader) : reader}))
            old = before->input(before->nodeAt(twin), use.slot);
    }
    const auto tensor = old ? before->storedTensor(old) : std::nullopt;
    if (!tensor || *tensor == place.tensor || formatType(*tensor) != formatType(place.tensor))
        return std::nullopt;
    const Result<TensorData> data = dataOf(*tensor);
    return data ? std::optional(*data) : std::nullopt;
}

} // namespace smith
