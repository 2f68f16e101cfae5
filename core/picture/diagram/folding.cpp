#include "core/picture/diagram/folding.h"

#include "core/analysis/query/query.h"

namespace smith {

OpenGroups allGroups(const Diagram &diagram)
{
    return diagram.groups | std::views::transform(&Diagram::Group::key) |
           std::ranges::to<OpenGroups>();
}

OpenGroups moduleGroups(const Diagram &diagram)
{
    OpenGroups open;
    for (const Diagram::Group &group : diagram.groups) {
        if (!group.isOneStep())
            open.insert(group.key);
    }
    return open;
}

OpenGroups initialGroups(const Diagram &diagram)
{
    constexpr std::size_t mostCardsOfSmallGraph = 40;
    constexpr std::size_t mostCardsOnScreen = 12;
    constexpr std::size_t fewestNodes = 4;
    if (diagram.cards.size() <= mostCardsOfSmallGraph)
        return moduleGroups(diagram);

    OpenGroups open;
    std::vector<Index> folded;
    std::size_t shown = 1;
    const auto unfold = [&](Index index) {
        open.insert(diagram.groups[index].key);
        --shown;
        for (const Diagram::Member &member : diagram.groups[index].members) {
            shown += member.isGroup || diagram.cards[member.index].node != nullptr ? 1U : 0U;
            if (member.isGroup && diagram.groups[member.index].kind == Diagram::Group::Kind::Module)
                folded.push_back(member.index);
        }
    };
    // A whole level at a time, so that like things look alike; only a wrapper, or what is most of
    // the model, opens alone.
    for (unfold(0); !folded.empty();) {
        std::size_t added = 0;
        for (const Index index : folded)
            added += diagram.groups[index].members.size() - 1;
        if (shown + added + 2 <= mostCardsOnScreen) {
            std::ranges::for_each(std::exchange(folded, {}), unfold);
            continue;
        }
        const Index largest = std::ranges::max(
            folded, {}, [&](Index index) { return diagram.groups[index].nodeCount; });
        const Diagram::Group &group = diagram.groups[largest];
        const bool isMostOfTheModel = group.nodeCount * 3 > diagram.groups.front().nodeCount * 2 &&
                                      shown + group.members.size() <= 2 * mostCardsOnScreen;
        if (shown >= fewestNodes && !isMostOfTheModel)
            break;
        std::erase(folded, largest);
        unfold(largest);
    }
    return open;
}

void openUpTo(const Diagram &diagram, Index group, OpenGroups &open)
{
    for (; group != 0; group = diagram.groups[group].parent)
        open.insert(diagram.groups[group].key);
}

std::vector<Index> findGroups(const Diagram &diagram, std::string_view pattern)
{
    std::vector<Index> found;
    const std::string suffix = "*/" + std::string(pattern.substr(pattern.starts_with('/') ? 1 : 0));
    for (Index index = 1; index < diagram.groups.size(); ++index) {
        std::string path = "/" + diagram.groups[index].name;
        for (Index outer = diagram.groups[index].parent; outer != 0;
             outer = diagram.groups[outer].parent) {
            if (diagram.groups[outer].kind == Diagram::Group::Kind::Module)
                path.insert(0, "/" + diagram.groups[outer].name);
        }
        if (diagram.groups[index].isOneStep() && pattern.ends_with('*'))
            continue;
        const bool isRun = diagram.groups[index].kind == Diagram::Group::Kind::Run;
        if (matchesGlob(suffix, path) || (isRun && matchesGlob(suffix + " ×*", path)))
            found.push_back(index);
    }
    return found;
}

std::vector<std::string> groupPaths(const Diagram &diagram)
{
    std::vector<std::string> paths(diagram.groups.size());
    absl::flat_hash_map<std::string, int> namesakes;
    const auto name = [&](this const auto &self, Index index, const std::string &prefix) -> void {
        for (const Diagram::Member &member : diagram.groups[index].members) {
            if (!member.isGroup)
                continue;
            const Diagram::Group &inner = diagram.groups[member.index];
            std::string &path = paths[member.index] = prefix + inner.name;
            if (const int count = ++namesakes[path]; count > 1)
                path += "#" + std::to_string(count);
            self(member.index, inner.kind == Diagram::Group::Kind::Module ||
                                       inner.kind == Diagram::Group::Kind::Stage
                                   ? path + "/"
                                   : prefix);
        }
    };
    name(0, {});
    return paths;
}

} // namespace smith
