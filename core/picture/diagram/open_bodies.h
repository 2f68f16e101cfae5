// Shows the bodies of If, Loop and Scan nodes in the graph around them.
#pragma once

#include "core/picture/diagram/diagram.h"

namespace smith {

using BodyOwners = std::set<RecordId>;

/// A model for drawing only. The bodies' nodes keep their ids, so that selections, problems and
/// shapes still find them.
struct OpenedBodies
{
    Ref<Model> model;
    std::vector<NamedGroup> bodies; // outer ones first
    std::vector<RecordId> owners;   // one for each body
};

OpenedBodies withBodiesOpen(const Ref<Model> &model, const GraphPath &path,
                            const BodyOwners &owners);

/// The nodes whose bodies are most of a model, whose main graph would say little without them.
BodyOwners dominantOwners(const Model &model);

} // namespace smith
