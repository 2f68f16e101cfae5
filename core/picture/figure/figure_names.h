// How a figure names nodes, values and groups, so that it still finds them in the next export.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

constexpr std::string_view groupPrefix = "group:";
constexpr std::string_view valuePrefix = "value:";

using FigureNameList = std::vector<std::string>;

struct FigureSubject
{
    std::vector<RecordId> nodes;
    std::vector<std::string> values;
};

class FigureNames
{
public:
    /// The groups are those of this diagram, which has all nodes. `model` is the one without open
    /// bodies.
    FigureNames(Ref<Model> model, Ref<Diagram> diagram);

    const Diagram &diagram() const { return *m_diagram; }

    /// A group that the figure itself makes is known by its title from then on.
    void addGroup(NamedGroup group) { m_ownGroups.push_back(std::move(group)); }

    /// A bare name is tried as a node's, as a value's, as a group's, and as a query.
    Result<FigureSubject> find(const std::string &name) const;

    /// The group that has just these nodes, or else each by itself.
    FigureNameList namesOf(std::vector<RecordId> nodes) const;
    /// The smallest group that has all of these.
    std::string groupNameOf(std::span<const RecordId> nodes) const;
    static std::string nameOfValue(std::string_view value)
    {
        return std::string(valuePrefix) + std::string(value);
    }
    /// Its name, or a query for its first output. Empty for a node that the model does not have.
    std::string nameOfNode(RecordId id) const;

private:
    std::optional<FigureSubject> findGroup(const std::string &name) const;

    Ref<Model> m_model;
    Ref<Diagram> m_diagram;
    std::vector<NamedGroup> m_ownGroups;

    // Most figures name nothing, so this is filled when it is first needed.
    struct Lookup
    {
        std::vector<std::string> groupPaths;
        absl::flat_hash_map<RecordId, const Node *> nodes;
        absl::flat_hash_map<std::string_view, RecordId> byName; // 0 for one that several have
    };
    const Lookup &lookup() const;
    mutable std::optional<Lookup> m_lookup;
};

} // namespace smith
