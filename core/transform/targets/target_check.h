// Holds a model to what a target states.
#pragma once

#include "core/analysis/assessment.h"
#include "core/transform/targets/deployment_target.h"
#include "core/transform/targets/fit.pb.h"

namespace smith {

/// The keys of the problems that concern no node.
constexpr std::string_view opsetKey = "opset";
constexpr std::string_view irVersionKey = "ir";
constexpr std::string_view operatorVersionKey = "version";

/// Errors for what the target cannot run, and warnings for its doubtful names. A node has at most
/// one, whose key is "version" if only the operator's version stands in the way.
/// Messages call the target by its title, unless they are given another `name`.
Problems targetProblems(const Analysis &analysis, const DeploymentTarget &target,
                        std::string_view name = {});

proto::Fit fitEdit(const DeploymentTarget &target);

/// Puts them among the others, errors first.
void addTargetProblems(Assessment &assessment, const DeploymentTarget &target);

} // namespace smith
