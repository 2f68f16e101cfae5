#include "core/base/text.h"
#include "core/edit/constant_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/target.h"
#include "core/literals/value_text.h"
#include "core/parameters/parameter_text.h"
#include "core/tensor/constants.h"

#include <ranges>

namespace smith {
namespace {

void assignAttribute(Model &model, const NodePath &path, const std::string &name,
                     const AttributeValue &value)
{
    changeNode(model, path, [&](Node &node) {
        const auto position = findAttribute(node, name);
        if (!position) {
            node.attributes.push_back(makeAttribute(name, value));
            return;
        }
        const Ref<Attribute> assigned = withValue(*node.attributes[*position], value);
        node.attributes[*position] = assigned;
        // Which of two namesakes a runtime reads is anyone's guess.
        std::erase_if(node.attributes, [&](const Ref<Attribute> &other) {
            return other != assigned && other->name() == name;
        });
    });
    const Node &node = nodeAt(model, path);
    const auto output = constantOutput(node);
    if (const auto *tensor = output ? std::get_if<Ref<Tensor>>(&*output) : nullptr)
        fitDeclarations(model, path.graph, std::string(node.firstOutput()), **tensor);
}

// Returns a note for the user.
std::string assignInput(Model &model, NodePath &path, const Parameter &parameter, std::size_t slot,
                        const Ref<Tensor> &tensor)
{
    if (parameter.definition && !parameter.isFolded &&
        !isSharedConstant(model, *parameter.definition, parameter.source)) {
        replaceConstant(model, *parameter.definition, parameter.source, tensor);
        return {};
    }
    const Node &reader = nodeAt(model, path);
    const std::string stem = std::format(
        "{}_{}", reader.name().empty() ? reader.firstOutput() : std::string_view(reader.name()),
        parameter.name.starts_with('@') ? std::format("input{}", slot) : parameter.name);
    const std::string name = addConstant(model, path, stem, *tensor);
    changeNode(model, path, [&](Node &node) {
        while (node.inputCount() <= slot)
            node.mutableProto().add_input();
        node.mutableProto().set_input(static_cast<int>(slot), name);
    });
    if (!parameter.definition)
        return {};
    if (parameter.isFolded)
        return std::format("a constant now stands in for the computed {}",
                           printable(parameter.source));
    return std::format("in a copy, since {} is shared", printable(parameter.source));
}

// An untyped attribute that has the value is left alone, unless its type is asked for.
bool isAlreadySet(const Node &node, const Parameter &parameter, const AttributeValue &value,
                  bool hasType)
{
    if (parameter.state != Parameter::State::Set || !parameter.value ||
        !isSameValue(*parameter.value, value))
        return false;
    const auto position = parameter.slot ? std::nullopt : findAttribute(node, parameter.name);
    return !position ||
           (!parameter.fault && (!hasType || node.attributes[*position]->proto().has_type()));
}

// With its type where that changed too, since the same numbers would otherwise look like no change.
std::string textAfter(Parameter parameter, const AttributeValue &value)
{
    const bool isRetyped = typeOf(value) == onnx::AttributeProto::TENSOR &&
                           parameterTypeName(parameter) != valueTypeName(value);
    parameter.state = Parameter::State::Set;
    parameter.value = value;
    return (isRetyped ? valueTypeName(value) + " " : "") + formatParameter(parameter).value_or("?");
}

// Two long lists may look the same as far as they are shown.
void shortenToDifference(Change &change)
{
    std::string &after = *change.after;
    if (change.before && change.before != after) {
        const auto common = static_cast<std::size_t>(
            std::ranges::mismatch(*change.before, after).in2 - after.begin());
        if (const std::size_t cut = common > 24 ? after.rfind(", ", common - 2) : std::string::npos;
            cut != std::string::npos) {
            change.before = "…" + change.before->substr(cut);
            after = "…" + after.substr(cut);
        }
    }
    change.before =
        change.before.transform([](const std::string &text) { return elided(text, 400); });
    after = elided(after, 400);
}

} // namespace

Result<Change> assignParameter(Model &model, NodePath &path,
                               const proto::SetParameters::Assignment &request)
{
    const auto type = request.has_type() ? findAttributeType(request.type()) : std::nullopt;
    if (request.has_type() && !type) {
        return fail(ErrorCode::BadValue,
                    "{} is no type; use int, float, string, tensor, sparse_tensor or type_proto, "
                    "or a plural such as ints",
                    inQuotes(request.type()));
    }
    TRY_ASSIGN(const Parameter parameter, findParameter(model, path, request.name()));
    const Node &node = nodeAt(model, path);
    Change change;
    change.node = node.id;
    change.subject = nodeLabel(model, path);
    change.name = parameter.name;
    if (parameter.state != Parameter::State::Absent)
        change.before = formatParameter(parameter).value_or("?");
    if (parameter.state == Parameter::State::Reference && change.before == request.value()) {
        change.after = change.before;
        change.isEffective = false;
        return change;
    }

    const auto value = parseParameter(model, path, parameter, request.value(), type);
    if (!value)
        return failIn(printable(parameter.name), value.error());
    change.after = textAfter(parameter, *value);
    shortenToDifference(change);
    if (isAlreadySet(node, parameter, *value, type.has_value()))
        change.isEffective = false;
    else if (parameter.slot)
        change.note =
            assignInput(model, path, parameter, *parameter.slot, std::get<Ref<Tensor>>(*value));
    else
        assignAttribute(model, path, parameter.name, *value);
    return change;
}

Result<Changes> setParameters(Model &model, const proto::SetParameters &edit)
{
    TRY_ASSIGN(std::vector<NodePath> paths, resolveTarget(model, edit.target()));
    Changes changes;
    // Last to first, so that a new Constant node shifts no node that is still to come.
    for (NodePath &path : paths | std::views::reverse) {
        const std::size_t first = changes.size();
        for (const auto &request : edit.assignment()) {
            auto change = assignParameter(model, path, request);
            if (!change)
                return failIn(nodeLabel(model, path), change.error());
            changes.push_back(*std::move(change));
        }
        std::ranges::reverse(changes | std::views::drop(first));
    }
    std::ranges::reverse(changes);
    return changes;
}

} // namespace smith
