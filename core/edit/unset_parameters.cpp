#include "core/base/text.h"
#include "core/edit/constant_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/target.h"
#include "core/parameters/parameter_text.h"

#include <ranges>

namespace smith {
namespace {

void omitInput(Node &node, std::size_t slot)
{
    auto &inputs = *node.mutableProto().mutable_input();
    inputs[static_cast<int>(slot)].clear();
    while (!inputs.empty() && inputs.rbegin()->empty())
        inputs.RemoveLast();
}

Result<Change> unset(Model &model, const NodePath &path, const std::string &name,
                     std::vector<ConstantName> &released)
{
    TRY_ASSIGN(const Parameter parameter, findParameter(model, path, name));
    const Node &node = nodeAt(model, path);
    Change change;
    change.node = node.id;
    change.subject = nodeLabel(model, path);
    change.name = parameter.name;
    if (parameter.state == Parameter::State::Absent) {
        if (parameter.type == onnx::AttributeProto::UNDEFINED)
            return fail(ErrorCode::NoMatch, "it has no attribute {}", inQuotes(name));
        change.isEffective = false;
        return change;
    }
    if (parameter.isRequired)
        return fail(ErrorCode::Refused, "{} requires {}", printable(node.op()), printable(name));
    if (parameter.state == Parameter::State::Computed)
        return fail(ErrorCode::Refused, "{}: {}", printable(name),
                    whyNotEditable(model, parameter).value_or(""));

    change.before = elided(formatParameter(parameter).value_or("?"), 400);
    if (parameter.definition && !parameter.isFolded)
        released.push_back({graphAt(model, parameter.definition->graph).id, parameter.source});
    changeNode(model, path, [&](Node &copy) {
        if (parameter.slot)
            omitInput(copy, *parameter.slot);
        else
            std::erase_if(copy.attributes,
                          [&](const Ref<Attribute> &set) { return set->name() == name; });
    });
    return change;
}

} // namespace

Result<Changes> unsetParameters(Model &model, const proto::UnsetParameters &edit)
{
    TRY_ASSIGN(const std::vector<NodePath> paths, resolveTarget(model, edit.target()));
    Changes changes;
    std::vector<ConstantName> released;
    // Last to first, since removing an attribute shifts the subgraphs of those after it.
    for (const NodePath &path : paths | std::views::reverse) {
        for (const std::string &name : edit.name() | std::views::reverse) {
            auto change = unset(model, path, name, released);
            if (!change)
                return failIn(nodeLabel(model, path), change.error());
            changes.push_back(*std::move(change));
        }
    }
    removeUnusedConstants(model, released);
    std::ranges::reverse(changes);
    return changes;
}

} // namespace smith
