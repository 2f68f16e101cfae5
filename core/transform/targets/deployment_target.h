// What a runtime or a compiler runs.
#pragma once

#include "core/base/result.h"
#include "core/model/op_key.h"
#include "core/model/shared_list.h"
#include "proto/targets.pb.h"

#include <map>
#include <string>
#include <vector>

namespace smith {

struct DeploymentTarget
{
    using Rows = std::vector<proto::DeploymentTarget::Operator>;

    /// The target with what it has from its bases, and without operators.
    proto::DeploymentTarget facts;
    /// By the name, after its domain and a dot if that is not the standard one.
    std::map<std::string, Rows, std::less<>> operators;
    /// Names in a user's file that are no operators, each with the nearest that is one.
    std::vector<std::string> unknownNames;
    /// Either the name or the text is enough to make the target again.
    std::string shippedName;
    std::string text;

    /// Empty if it lacks the operator.
    std::span<const proto::DeploymentTarget::Operator> rowsOf(OpKey op) const;
};

/// In the order of a menu.
std::vector<std::string> shippedTargets();

/// By the name of a shipped target, or else from a file.
Result<Ref<DeploymentTarget>> findDeploymentTarget(const std::string &nameOrPath);
Result<Ref<DeploymentTarget>> shippedTarget(const std::string &name);
/// In our own format, or just names of operators. `title` serves if the text has none.
Result<Ref<DeploymentTarget>> parseDeploymentTarget(const std::string &text,
                                                    const std::string &title);

} // namespace smith
