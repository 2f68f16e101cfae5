#include "core/picture/figure/figure_content.h"

#include "core/analysis/query/query.h"
#include "core/base/text.h"
#include "core/model/operators/operator_facts.h"
#include "core/picture/diagram/convolution_units.h"
#include "core/picture/figure/regular_runs.h"

namespace smith {
namespace {

using FigureNameField = google::protobuf::RepeatedPtrField<std::string>;

// What a mark can be put on, besides nodes that have a card.
enum class MarkReach : std::uint8_t { Nodes, Ends, Wires, Anything };

bool canBeMarked(const FigureSubject &subject, const Diagram &diagram, MarkReach reach)
{
    if (reach == MarkReach::Anything || !diagram.cardsOfNodes(subject.nodes).empty())
        return true;
    const auto found =
        subject.values.empty()
            ? diagram.values.end()
            : std::ranges::find(diagram.values, subject.values.front(), &Diagram::Value::name);
    if (found == diagram.values.end() || reach == MarkReach::Nodes)
        return false;
    const Diagram::Value &value = *found;
    const auto isEnd = [&](Index card) {
        return card != noIndex && diagram.cards[card].node == nullptr;
    };
    return isEnd(value.producer) || std::ranges::any_of(value.readers, isEnd) ||
           (reach == MarkReach::Wires && value.producer != noIndex);
}

FigureSubject subjectNamed(const FigureNameField &list, MarkReach reach, FigureContent &content)
{
    FigureSubject all;
    for (const std::string &name : list) {
        const auto subject = content.names->find(name);
        if (!subject) {
            content.unmatched.emplace_back(name, subject.error().message);
        } else if (!canBeMarked(*subject, content.names->diagram(), reach) &&
                   !canBeMarked(*subject, *content.whole, reach)) {
            content.unmatched.emplace_back(
                name, formatted("{} has no card of its own, since it is {}", inQuotes(name),
                                subject->values.empty() ? "a constant or in a closed body"
                                                        : "a wire or a weight; name its node"));
        } else {
            all.nodes.append_range(subject->nodes);
            all.values.append_range(subject->values);
        }
    }
    return all;
}

FigureSubject withNodesOfBodies(FigureSubject subject, const OpenedBodies &opened)
{
    for (const auto &[body, owner] : std::views::zip(opened.bodies, opened.owners)) {
        if (std::ranges::contains(subject.nodes, owner))
            subject.nodes.append_range(body.nodes);
    }
    return subject;
}

BodyOwners ownersToOpen(const proto::Figure &figure, const Model &model, bool opensAll,
                        FigureContent &content)
{
    BodyOwners owners = figure.open_bodies().empty() ? dominantOwners(model) : BodyOwners();
    if (opensAll)
        forEachNode(model, [&](const GraphPath &, std::size_t, const Node &node) {
            if (node.hasSubgraphs())
                owners.insert(node.id);
        });
    for (const std::string &name : figure.open_bodies()) {
        if (name == "none")
            continue;
        const auto paths = selectNodes(model, name);
        if (!paths)
            content.unmatched.emplace_back(name, paths.error().message);
        else if (std::ranges::none_of(*paths, [&](const NodePath &path) {
                     return nodeAt(model, path).hasSubgraphs();
                 }))
            content.unmatched.emplace_back(name, inQuotes(name) + " has no body to open");
        for (NodePath path : paths.value_or({})) {
            for (owners.insert(nodeAt(model, path).id); !path.graph.steps.empty();
                 owners.insert(nodeAt(model, path).id))
                path = path.graph.owner();
        }
    }
    return owners;
}

// A selected value stands for the node that makes it.
Result<Ref<Diagram>> diagramOfSubject(const OpenedBodies &opened, const Diagram &all,
                                      FigureSubject subject, std::span<const NamedGroup> groups)
{
    for (const std::string &name : subject.values)
        subject.nodes.push_back(
            std::ranges::find(all.values, name, &Diagram::Value::name)->slot.owner);
    return diagramOfNodes(opened.model, locateNodes(*opened.model, subject.nodes), groups);
}

// A unit or a block is one card to the eye, and what has no layer is of no interest.
bool isWorthOpening(const Diagram &diagram, const Diagram::Group &group)
{
    const auto isLayer = [](const Diagram::Card &card) {
        return card.node != nullptr && (categoryOf(card.node->key()) == Category::Layer ||
                                        categoryOf(card.node->key()) == Category::Normalization);
    };
    const auto computes = [](const Diagram::Card &card) {
        return card.node != nullptr && categoryOf(card.node->key()) != Category::Reshaping;
    };
    const std::span cards = std::span(diagram.cards).subspan(group.first, group.end - group.first);
    return !group.isOneStep() &&
           unitAtStartOf(diagram, group.members).length != group.members.size() &&
           std::ranges::any_of(cards, isLayer) && std::ranges::count_if(cards, computes) > 1;
}

// Opens a level at a time. A run shows only its first layer, and adds no level of its own.
struct PageFolding
{
    OpenGroups open;
    std::size_t cardCount = 1;
    std::vector<Index> folded; // that could be opened next

    void unfold(const Diagram &diagram, Index index)
    {
        const Diagram::Group &group = diagram.groups[index];
        const bool isRun = group.kind == Diagram::Group::Kind::Run;
        open.insert(group.key);
        --cardCount;
        for (const Diagram::Member &member :
             group.members | std::views::take(isRun ? 1 : group.members.size())) {
            ++cardCount;
            if (!member.isGroup || !isWorthOpening(diagram, diagram.groups[member.index]))
                continue;
            if (isRun)
                unfold(diagram, member.index);
            else
                folded.push_back(member.index);
        }
    }
};

// Where a whole level is too much, its largest group stands as an example, as in a paper.
std::vector<FigureFolding> foldingsForPage(const Diagram &diagram)
{

    PageFolding level;
    level.unfold(diagram, 0);
    std::vector<FigureFolding> foldings{{level.open, true}};

    const auto largestOf = [&](const std::vector<Index> &groups) {
        return std::ranges::max(groups, {},
                                [&](Index group) { return diagram.groups[group].nodeCount; });
    };
    while (!level.folded.empty() && level.cardCount <= mostCardsOnPage) {
        PageFolding example = level;
        while (!example.folded.empty() && level.folded.size() > 1) {
            example.unfold(diagram, largestOf(std::exchange(example.folded, {})));
            if (example.cardCount <= mostCardsOnPage)
                foldings.push_back({example.open, true});
        }
        for (const Index group : std::exchange(level.folded, {}))
            level.unfold(diagram, group);
        if (level.cardCount <= mostCardsOnPage)
            foldings.push_back({level.open, true});
    }
    std::ranges::reverse(foldings);
    return foldings;
}

OpenGroups groupsAskedFor(const proto::Figure &figure, FigureContent &content,
                          const Diagram &diagram)
{
    OpenGroups open;
    for (const std::string &name : figure.expand()) {
        if (name == "all")
            return allGroups(diagram);
        if (name == "modules")
            open.merge(moduleGroups(diagram));
        if (name == "modules" || name == "none")
            continue;
        const bool isPath = name.starts_with(groupPrefix);
        std::vector<Index> groups = isPath ? std::vector<Index>() : findGroups(diagram, name);
        if (isPath) {
            const auto subject = content.names->find(name);
            if (!subject)
                content.unmatched.emplace_back(name, subject.error().message);
            else if (const auto cards = diagram.cardsOfNodes(subject->nodes); !cards.empty())
                groups.push_back(diagram.groupAround(cards));
        } else if (groups.empty()) {
            const std::vector<std::string> known(std::from_range,
                                                 diagram.groups | std::views::drop(1) |
                                                     std::views::transform(&Diagram::Group::name));
            content.unmatched.emplace_back(
                name, formatted("no group is named {}; {}", inQuotes(name),
                                known.empty() ? "this graph has none"
                                              : formatted("did you mean {}?",
                                                          inQuotes(nearestWord(name, known)))));
        }
        for (const Index group : groups)
            openUpTo(diagram, group, open);
    }
    return open;
}

// The groups that would hide what the figure says something about.
OpenGroups groupsAroundRemarks(const FigureContent &content, const Diagram &diagram)
{
    OpenGroups open;
    const auto showAll = [&](std::span<const Diagram::Member> members) {
        // What is all over the model would unfold all of it.
        constexpr std::size_t mostGroups = 12;
        std::set<Index> groups;
        for (const Diagram::Member &member : members)
            groups.insert(member.isGroup ? diagram.groups[member.index].parent
                                         : diagram.cards[member.index].group);
        if (groups.size() > mostGroups)
            groups.erase(std::next(groups.begin()), groups.end());
        for (const Index group : groups)
            openUpTo(diagram, group, open);
    };
    const auto show = [&](const FigureSubject &subject) { showAll(membersOf(diagram, subject)); };
    for (const auto *remarks : {&content.colors, &content.labels, &content.notes}) {
        for (const FigureContent::Remark &remark : *remarks)
            show(remark.subject);
    }
    if (content.highlighted)
        show(*content.highlighted);
    for (const NamedGroup &group : content.groups)
        show({group.nodes});
    show({content.differences});
    return open;
}

} // namespace

FigureContent resolveFigure(const proto::Figure &figure, const Ref<Model> &model,
                            bool opensAllBodies)
{
    FigureContent content;
    content.owners = ownersToOpen(figure, *model, opensAllBodies, content);
    const OpenedBodies opened = withBodiesOpen(model, {}, content.owners);

    content.whole =
        std::make_shared<const Diagram>(buildDiagram(opened.model, {}, nullptr, opened.bodies));
    const auto names = std::make_shared<FigureNames>(model, content.whole);
    content.names = names;

    std::vector<NamedGroup> groups = opened.bodies;
    for (const proto::Figure::Remark &group : figure.group())
        names->addGroup(groups.emplace_back(
            group.text(), subjectNamed(group.nodes(), MarkReach::Nodes, content).nodes));
    content.groups.assign_range(groups | std::views::drop(opened.bodies.size()));
    if (const FigureSubject selected =
            withNodesOfBodies(subjectNamed(figure.select(), MarkReach::Anything, content), opened);
        !figure.select().empty()) {
        const auto excerpt = diagramOfSubject(opened, *content.whole, selected, groups);
        if (!excerpt && content.unmatched.empty())
            content.unmatched.emplace_back(figure.select(0), excerpt.error().message);
        content.whole = excerpt.value_or(content.whole);
    } else if (!figure.group().empty()) {
        content.whole =
            std::make_shared<const Diagram>(buildDiagram(opened.model, {}, nullptr, groups));
    }

    const FigureSubject hidden =
        withNodesOfBodies(subjectNamed(figure.hide(), MarkReach::Ends, content), opened);
    content.omitted = {{hidden.nodes.begin(), hidden.nodes.end()},
                       {hidden.values.begin(), hidden.values.end()}};
    if (!figure.highlight().empty())
        content.highlighted = subjectNamed(figure.highlight(), MarkReach::Wires, content);
    for (const auto &[stored, found] : {std::pair{&figure.color(), &content.colors},
                                        {&figure.label(), &content.labels},
                                        {&figure.note(), &content.notes}}) {
        for (const proto::Figure::Remark &remark : *stored)
            found->push_back(
                {subjectNamed(remark.nodes(),
                              found == &content.colors ? MarkReach::Ends : MarkReach::Wires,
                              content),
                 remark.text()});
    }
    return content;
}

std::vector<FigureFolding> foldingsOf(const proto::Figure &figure, FigureContent &content,
                                      const Diagram &shown)
{
    if (!figure.expand().empty())
        return {{groupsAskedFor(figure, content, shown), figure.repeats_once()}};
    std::vector<FigureFolding> foldings;
    if (figure.width().empty())
        foldings.emplace_back(initialGroups(shown));
    else
        foldings = foldingsForPage(shown);
    const OpenGroups needed = groupsAroundRemarks(content, shown);
    for (FigureFolding &folding : foldings) {
        folding.open.insert_range(needed);
        folding.repeatsOnce =
            figure.has_repeats_once() ? figure.repeats_once() : folding.repeatsOnce;
    }
    return foldings;
}

Omissions omissionsOf(const FigureContent &content, const Diagram &shown,
                      const FigureFolding &folding, const Analysis *shapes)
{
    Omissions omitted = content.omitted;
    if (!folding.repeatsOnce)
        return omitted;

    std::vector<std::vector<Index>> marked{
        shown.cardsOfNodes(content.highlighted.value_or({}).nodes)};
    for (const auto *remarks : {&content.colors, &content.labels, &content.notes}) {
        for (const FigureContent::Remark &remark : *remarks)
            marked.push_back(shown.cardsOfNodes(remark.subject.nodes));
    }
    for (const NamedGroup &group : content.groups)
        marked.push_back(shown.cardsOfNodes(group.nodes));
    for (const Index card : shown.cardsOfNodes(content.differences))
        marked.push_back({card});
    const auto hasAny = [](const std::vector<Index> &cards, Index first, Index end) {
        return std::ranges::lower_bound(cards, first) != std::ranges::lower_bound(cards, end);
    };
    for (const Diagram::Group &group : shown.groups | std::views::drop(1)) {
        if (group.members.empty() || !folding.open.contains(group.key))
            continue;
        const Diagram::Member first = group.members.front();
        const Index second = shown.cardsOf(first).second;
        const auto wouldBeLost = [&](const std::vector<Index> &cards) {
            return hasAny(cards, second, group.end) && !hasAny(cards, group.first, second);
        };
        if (auto standIns =
                group.kind == Diagram::Group::Kind::Run && std::ranges::none_of(marked, wouldBeLost)
                    ? firstLayerStandIns(shown, group, shapes)
                    : std::nullopt) {
            omitted.repeats.insert(group.key);
            omitted.standIns.merge(*standIns);
            if (first.isGroup && folding.open.contains(shown.groups[first.index].key))
                omitted.frames.insert(shown.groups[first.index].key);
        }
        // A wrapper such as `model` holds nearly all.
        if (group.kind == Diagram::Group::Kind::Module && !shown.isExcerpt &&
            group.nodeCount * 10 > shown.groups.front().nodeCount * 9 && !group.keepsFrame)
            omitted.frames.insert(group.key);
    }
    for (const Diagram::Card &card : shown.cards) {
        const auto index = static_cast<Index>(&card - shown.cards.data());
        if (card.node != nullptr && card.node->is("Identity") && !card.inputs.empty() &&
            shown.hasWire(card.inputs.front(), index) &&
            std::ranges::none_of(
                marked, [&](const auto &cards) { return hasAny(cards, index, index + 1); }))
            omitted.nodes.insert(card.node->id);
    }
    return omitted;
}
std::vector<Diagram::Member> membersOf(const Diagram &diagram, const FigureSubject &subject)
{
    const std::vector<Index> cards = diagram.cardsOfNodes(subject.nodes);
    std::vector<Diagram::Member> members;
    const auto collect = [&](this const auto &self, Index group) -> void {
        for (const Diagram::Member &member : diagram.groups[group].members) {
            const auto [first, end] = diagram.cardsOf(member);
            const auto count =
                std::ranges::lower_bound(cards, end) - std::ranges::lower_bound(cards, first);
            if (count > 0 && (!member.isGroup || count == diagram.groups[member.index].nodeCount))
                members.push_back(member);
            else if (count > 0)
                self(member.index);
        }
    };
    collect(0);
    for (Index card = 0; card < diagram.cards.size() && !subject.values.empty(); ++card) {
        if (const Index value = diagram.cards[card].ownValue;
            value != noIndex && std::ranges::contains(subject.values, diagram.values[value].name))
            members.push_back({false, card});
    }
    return members;
}

std::map<Index, std::string> titlesOfEnds(const Diagram &excerpt, const Diagram &all)
{
    constexpr std::size_t mostEnds = 40;
    std::map<Index, std::string> titles;
    if (!excerpt.isExcerpt)
        return titles;
    const std::vector<Index> inside = all.cardsOfNodes(excerpt.nodesOfGroup(0));
    const auto isOutside = [&](Index first, Index end) {
        return std::ranges::lower_bound(inside, first) == std::ranges::lower_bound(inside, end);
    };
    // The largest module around the card that has nothing of the excerpt.
    const auto placeOf = [&](Index card) {
        std::string place = all.cards[card].node != nullptr ? all.cards[card].node->op() : "";
        for (Index group = all.cards[card].group;
             group != 0 && isOutside(all.groups[group].first, all.groups[group].end);
             group = all.groups[group].parent)
            place = all.groups[group].kind == Diagram::Group::Kind::Run ? place
                                                                        : all.groups[group].name;
        return place;
    };
    for (Index card = 0; card < excerpt.cards.size() && titles.size() < mostEnds; ++card) {
        const Diagram::Card &end = excerpt.cards[card];
        if (end.node != nullptr || !excerpt.values[end.ownValue].name.contains("_output_"))
            continue;
        const auto value =
            std::ranges::find(all.values, excerpt.values[end.ownValue].name, &Diagram::Value::name);
        if (value == all.values.end() || value->producer == noIndex)
            continue;
        const auto reader = std::ranges::find_if(
            value->readers, [&](Index other) { return isOutside(other, other + 1); });
        const bool leaves = end.kind == Diagram::Card::Kind::Output;
        if (const std::string place =
                !leaves ? placeOf(value->producer)
                        : (reader != value->readers.end() ? placeOf(*reader) : "");
            !place.empty())
            titles[card] = (leaves ? "to " : "from ") + place;
    }
    return titles;
}

} // namespace smith
