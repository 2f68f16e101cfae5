#include "ui/canvas/marks.h"

#include "core/base/text.h"

#include <cmath>

namespace smith {
namespace {

void markCards(const Scene &scene, const auto &cards, Marks::Flag flag, Marks &marks)
{
    for (const Index card : cards)
        marks.boxes[scene.arrangement.boxOfCard[card]] |= flag;
}

void fadeUnrelated(const Scene &scene, std::vector<Index> pending, Trace trace, Marks &marks)
{
    const Diagram &diagram = *scene.diagram;
    std::ranges::for_each(marks.boxes, [](std::uint8_t &flags) { flags |= Marks::Faded; });
    std::ranges::for_each(marks.values, [](std::uint8_t &flags) { flags |= Marks::Faded; });
    const auto unfade = [](std::uint8_t &flags) {
        return (std::exchange(flags, flags & (Marks::Faded - 1U)) & Marks::Faded) != 0;
    };
    while (!pending.empty()) {
        const Diagram::Card &card = diagram.cards[pending.back()];
        unfade(marks.boxes[scene.arrangement.boxOfCard[pending.back()]]);
        pending.pop_back();
        for (const Index value : trace == Trace::Upstream ? card.inputs : card.outputs) {
            if (value == noIndex || diagram.values[value].producer == noIndex ||
                !unfade(marks.values[value]))
                continue;
            if (trace == Trace::Upstream)
                pending.push_back(diagram.values[value].producer);
            else
                pending.append_range(diagram.values[value].readers);
        }
    }
}

// A selection that is exactly an open group shows as its frame, not as every card in it.
bool markSelectedFrame(const Scene &scene, std::span<const Index> cards, Marks &marks)
{
    bool isFrame = false;
    for (const auto &[index, frame] : scene.arrangement.frames | std::views::enumerate) {
        if (cards.size() > 1 && areAllOfGroup(cards, scene.diagram->groups[frame.member.index])) {
            marks.frames.resize(scene.arrangement.frames.size());
            marks.frames[static_cast<std::size_t>(index)] |= Marks::Selected;
            isFrame = true;
        }
    }
    return isFrame;
}

void markSelectedCards(const Scene &scene, std::span<const Index> cards, Marks &marks)
{
    const std::vector<Index> &boxOfCard = scene.arrangement.boxOfCard;
    for (const auto inBox : cards | std::views::chunk_by([&](Index a, Index b) {
                                return boxOfCard[a] == boxOfCard[b];
                            })) {
        const Diagram::Member member = scene.arrangement.boxes[boxOfCard[inBox.front()]].member;
        const bool isWhole =
            !member.isGroup ||
            std::cmp_greater_equal(inBox.size(), scene.diagram->groups[member.index].nodeCount);
        marks.boxes[boxOfCard[inBox.front()]] |= isWhole ? Marks::Selected : Marks::PartlySelected;
    }
}

} // namespace

bool areAllOfGroup(std::span<const Index> cards, const Diagram::Group &group)
{
    return cards.size() == group.nodeCount && cards.front() >= group.first &&
           cards.back() < group.end;
}

Index selectedValue(const Diagram &diagram, const Selection &selection)
{
    const RecordId shown = graphAt(*diagram.model, diagram.path).id;
    for (Index index = 0; selection.kind == Selection::Kind::Value && index < diagram.values.size();
         ++index) {
        const Diagram::Value &value = diagram.values[index];
        if (value.name == selection.value &&
            (value.graph == selection.graph || shown == selection.graph))
            return index;
    }
    return noIndex;
}

std::vector<Index> selectedCards(const Diagram &diagram, const Selection &selection)
{
    std::vector<Index> cards;
    std::vector<Index> standIns; // for nodes without a card
    for (const RecordId node : selection.nodes) {
        if (const auto found = diagram.cardOfNode.find(node); found != diagram.cardOfNode.end())
            (diagram.hiddenNodes.contains(node) ? standIns : cards).push_back(found->second);
    }
    if (cards.empty())
        cards = std::move(standIns);
    if (const Index index = selectedValue(diagram, selection); index != noIndex) {
        const Diagram::Value &value = diagram.values[index];
        for (const Index reader : value.readers) {
            if (value.constant || value.producer == noIndex ||
                diagram.cards[reader].node == nullptr)
                cards.push_back(reader);
        }
        if (cards.empty() && value.producer != noIndex)
            cards.push_back(value.producer);
    }
    std::ranges::sort(cards);
    cards.erase(std::ranges::unique(cards).begin(), cards.end());
    return cards;
}

Marks assessmentMarks(const Scene &scene, const Assessment *assessment)
{
    Marks marks{assessment != nullptr ? assessment->analysis : nullptr};
    marks.boxes.resize(scene.arrangement.boxes.size());
    if (assessment == nullptr)
        return marks;
    for (const Severity severity : {Severity::Warning, Severity::Error}) {
        std::vector<RecordId> nodes;
        for (const Problem &problem : assessment->problems) {
            if (problem.severity == severity)
                nodes.push_back(problem.subject.node);
        }
        markCards(scene, cardsStandingFor(*scene.diagram, nodes) | std::views::values,
                  severity == Severity::Error ? Marks::Error : Marks::Warning, marks);
    }
    return marks;
}

Marks documentMarks(const Scene &scene, const Document &document, Trace trace,
                    const Overlay *coloring)
{
    const Diagram &diagram = *scene.diagram;
    Marks marks = assessmentMarks(scene, document.assessment().get());
    marks.analysis = document.shownAnalysis();
    addColoring(scene, document.overlay() ? document.overlay().get() : coloring, marks);
    addOperationShares(scene, document.cost().get(), marks);
    markCards(scene,
              cardsStandingFor(diagram,
                               document.history().editedNodes() | std::ranges::to<std::vector>()) |
                  std::views::values,
              Marks::Edited, marks);

    addSelection(scene, document.selection(), trace, marks);
    return marks;
}

void addSelection(const Scene &scene, const Selection &selection, Trace trace, Marks &marks)
{
    const Diagram &diagram = *scene.diagram;
    marks.values.resize(diagram.values.size());
    const std::vector<Index> cards = selectedCards(diagram, selection);
    const Index value = selectedValue(diagram, selection);
    const bool isWire = value != noIndex && !diagram.values[value].constant && !cards.empty() &&
                        diagram.cards[cards.front()].node != nullptr;
    if (!isWire && !markSelectedFrame(scene, cards, marks))
        markSelectedCards(scene, cards, marks);
    if (value != noIndex) {
        marks.values[value] |= Marks::Selected;
    } else if (cards.size() == 1) {
        for (const auto *list :
             {&diagram.cards[cards.front()].inputs, &diagram.cards[cards.front()].outputs}) {
            for (const Index wired :
                 *list | std::views::filter([](Index one) { return one != noIndex; }))
                marks.values[wired] |= Marks::Selected;
        }
    }
    if (trace != Trace::None && !cards.empty())
        fadeUnrelated(scene, cards, trace, marks);
    for (const auto &[bundled, carrier] : scene.arrangement.bundled) {
        std::uint8_t &flags = marks.values[carrier];
        flags = static_cast<std::uint8_t>(((flags | marks.values[bundled]) & Marks::Selected) |
                                          (flags & marks.values[bundled] & Marks::Faded));
    }
    for (Index box = 0; box < marks.boxes.size(); ++box) {
        if ((marks.boxes[box] & (Marks::Selected | Marks::PartlySelected | Marks::Error)) != 0)
            marks.notableBoxes.push_back(box);
    }
}

std::unordered_map<RecordId, Index> cardsStandingFor(const Diagram &diagram,
                                                     const std::vector<RecordId> &nodes)
{
    std::unordered_map<RecordId, Index> cards;
    std::vector<RecordId> elsewhere;
    for (const RecordId node : nodes) {
        if (const auto found = diagram.cardOfNode.find(node); found != diagram.cardOfNode.end())
            cards[node] = found->second;
        else if (node != 0)
            elsewhere.push_back(node);
    }
    const std::vector<SubgraphStep> &steps = diagram.path.steps;
    for (const NodePath &path : locateNodes(*diagram.model, elsewhere)) {
        if (path.graph.function != diagram.path.function ||
            path.graph.steps.size() <= steps.size() ||
            !std::ranges::equal(steps, std::span(path.graph.steps).first(steps.size())))
            continue;
        const auto owner = diagram.cardOfNode.find(
            nodeAt(*diagram.model, {diagram.path, path.graph.steps[steps.size()].node}).id);
        if (owner != diagram.cardOfNode.end())
            cards[nodeAt(*diagram.model, path).id] = owner->second;
    }
    return cards;
}

} // namespace smith
