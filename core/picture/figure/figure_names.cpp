#include "core/picture/figure/figure_names.h"

#include "core/analysis/query/query.h"
#include "core/base/text.h"
#include "core/picture/diagram/folding.h"

namespace smith {

FigureNames::FigureNames(Ref<Model> model, Ref<Diagram> diagram)
    : m_model(std::move(model)), m_diagram(std::move(diagram))
{}

const FigureNames::Lookup &FigureNames::lookup() const
{
    if (m_lookup)
        return *m_lookup;
    Lookup &made = m_lookup.emplace(groupPaths(*m_diagram));
    forEachNode(*m_model, [&](const GraphPath &, std::size_t, const Node &node) {
        made.nodes[node.id] = &node;
        if (const auto [entry, isNew] = made.byName.try_emplace(node.name(), node.id); !isNew)
            entry->second = 0;
    });
    made.byName[""] = 0;
    return made;
}

std::optional<FigureSubject> FigureNames::findGroup(const std::string &name) const
{
    if (const auto own = std::ranges::find(m_ownGroups, name, &NamedGroup::title);
        own != m_ownGroups.end())
        return FigureSubject{own->nodes};
    const std::vector<std::string> &paths = lookup().groupPaths;
    const auto exact = name.empty() ? paths.end() : std::ranges::find(paths, name);
    FigureSubject subject;
    for (const Index group : exact != paths.end()
                                 ? std::vector{static_cast<Index>(exact - paths.begin())}
                                 : findGroups(*m_diagram, name))
        subject.nodes.append_range(m_diagram->nodesOfGroup(group));
    return subject.nodes.empty() ? std::nullopt : std::optional(subject);
}

Result<FigureSubject> FigureNames::find(const std::string &name) const
{
    if (const auto node = lookup().byName.find(name);
        node != lookup().byName.end() && node->second != 0)
        return FigureSubject{{node->second}};
    const std::string value = name.substr(name.starts_with(valuePrefix) ? valuePrefix.size() : 0);
    if (!name.starts_with(groupPrefix) &&
        std::ranges::contains(m_diagram->values, value, &Diagram::Value::name))
        return FigureSubject{.values = {value}};
    if (name.starts_with(valuePrefix))
        return fail(ErrorCode::NoMatch, "no value is named {}", inQuotes(value));
    const std::string group = name.substr(name.starts_with(groupPrefix) ? groupPrefix.size() : 0);
    if (auto subject = findGroup(group))
        return *std::move(subject);
    if (name.starts_with(groupPrefix))
        return fail(ErrorCode::NoMatch, "no group is named {}", inQuotes(group));
    TRY_ASSIGN(const std::vector<NodePath> paths, selectNodes(*m_model, name));
    return FigureSubject{{std::from_range, paths | std::views::transform([&](const NodePath &path) {
                                               return nodeAt(*m_model, path).id;
                                           })}};
}

std::string FigureNames::groupNameOf(std::span<const RecordId> nodes) const
{
    const std::vector<Index> cards = m_diagram->cardsOfNodes(nodes);
    for (const NamedGroup &own : m_ownGroups) {
        if (m_diagram->cardsOfNodes(own.nodes) == cards)
            return std::string(groupPrefix) + own.title;
    }
    const Index group = cards.empty() ? 0 : m_diagram->groupAround(cards);
    return group == 0 ? "" : std::string(groupPrefix) + lookup().groupPaths[group];
}

FigureNameList FigureNames::namesOf(std::vector<RecordId> nodes) const
{
    if (const std::string group = groupNameOf(nodes);
        !group.empty() &&
        m_diagram->cardsOfNodes(find(group).value_or({}).nodes) == m_diagram->cardsOfNodes(nodes))
        return {group};
    // Constants follow their readers, and their names change with each export.
    const std::vector<Index> cards = m_diagram->cardsOfNodes(nodes);
    if (!cards.empty())
        nodes.assign_range(cards | std::views::transform([&](Index card) {
                               return m_diagram->cards[card].node->id;
                           }));
    FigureNameList names;
    for (const RecordId id : nodes)
        names.push_back(nameOfNode(id));
    std::erase(names, "");
    return names;
}

std::string FigureNames::nameOfNode(RecordId id) const
{
    const auto found = lookup().nodes.find(id);
    if (found == lookup().nodes.end())
        return {};
    const Node &node = *found->second;
    return lookup().byName.at(node.name()) == id ? node.name()
                                                 : "out:" + inQuotes(node.firstOutput());
}

} // namespace smith
