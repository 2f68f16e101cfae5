// Makes values outputs of a copy of the model, also from inside subgraphs and functions.
#pragma once

#include "core/base/progress.h"
#include "core/model/paths.h"

namespace smith {

struct Probe
{
    RecordId graph = 0; // that defines the value
    std::string name;

    bool operator==(const Probe &) const = default;
};

/// By a name as it was typed: in the main graph, or else in the one other graph that has it.
Result<Probe> findProbe(const Model &model, const std::string &typed);

struct ProbedModel
{
    Ref<Model> model;
    std::vector<std::string> outputs; // for each probe
};

/// A loop stacks its iterations along a new first axis, a branch that is not taken gives an empty
/// tensor, and a function answers for its first call.
Result<ProbedModel> withProbes(const Ref<Model> &model, std::span<const Probe> probes,
                               const Progress &progress = {});

} // namespace smith
