#include "core/base/text.h"
#include "core/edit/constant_edits.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/target.h"
#include "core/literals/value_text.h"
#include "core/parameters/parameter_text.h"
#include "core/parameters/parameters.h"

namespace smith {
namespace {

// What does not fit the new operator where it is.
struct Leftovers
{
    std::vector<Parameter> parameters; // which it may take under the same name
    std::vector<std::string> inputs;
};

// An input keeps its name if the new operator has that, and otherwise its place. A constant is a
// parameter, which means nothing in another operator's optional place.
void carryInputs(const Model &model, const NodePath &path, const OperatorSchema &schema, Node &node,
                 Leftovers &left)
{
    const Node &old = nodeAt(model, path);
    const Ref<OperatorSchema> oldSchema = findSchema(model, path.graph, old);
    const auto slotByName = [&](std::size_t slot) -> std::optional<std::size_t> {
        const auto found = std::ranges::find(schema.inputs, inputName(old, oldSchema.get(), slot),
                                             &SlotSchema::name);
        // One letter says nothing: B is a bias here and a factor there.
        return slot > 0 && found != schema.inputs.end() && found->name.size() > 1 &&
                       found != schema.inputs.begin()
                   ? std::optional<std::size_t>(found - schema.inputs.begin())
                   : std::nullopt;
    };
    std::map<std::size_t, std::string_view> inputs;
    for (std::size_t slot = 0; slot < old.inputCount(); ++slot) {
        if (const auto place = slotByName(slot); place && !old.input(slot).empty())
            inputs[*place] = old.input(slot);
    }
    for (std::size_t slot = 0; slot < old.inputCount(); ++slot) {
        if (slotByName(slot) || old.input(slot).empty())
            continue;
        const SlotSchema *place = inputs.contains(slot) ? nullptr : schema.input(slot);
        const auto parameter = place != nullptr && place->arity != SlotSchema::Arity::Optional
                                   ? std::nullopt
                                   : parameterIfAny(model, path, std::format("@{}", slot));
        if (parameter && parameter->value)
            left.parameters.push_back(*parameter);
        else if (place != nullptr)
            inputs[slot] = old.input(slot);
        else
            left.inputs.emplace_back(old.input(slot));
    }
    node.mutableProto().clear_input();
    for (const auto &[slot, name] : inputs) {
        while (node.inputCount() < slot)
            node.mutableProto().add_input();
        node.mutableProto().add_input(name);
    }
}

Result<Change> replaceAt(Model &model, NodePath &path, const proto::ReplaceOperator &edit,
                         std::vector<ConstantName> &released)
{
    const Ref<Node> old = graphAt(model, path.graph).nodes[path.position];
    const auto node = std::make_shared<Node>(*old);
    TRY(assignOperator(model, path.graph, *node, edit.op()));
    Change change{.node = old->id,
                  .subject = nodeLabel(model, path),
                  .name = "operator",
                  .before = printable(old->op()),
                  .after = printable(node->op())};
    change.isEffective = node->op() != old->op() || node->proto().domain() != old->proto().domain();
    if (!change.isEffective)
        return change;

    Leftovers left;
    // A custom operator may take anything.
    if (const Ref<OperatorSchema> schema = findSchema(model, path.graph, *node)) {
        carryInputs(model, path, *schema, *node, left);
        // The operators' defaults differ, and the axis is meant to stay.
        if (const auto axis = parameterIfAny(model, path, "axis");
            axis && axis->value && axis->state == Parameter::State::Absent) {
            if (const AttributeSchema *offered = schema->attribute("axis");
                offered != nullptr &&
                (!offered->defaultValue || !isSameValue(*offered->defaultValue, *axis->value)))
                left.parameters.push_back(*axis);
        }
        std::erase_if(node->attributes, [&](const Ref<Attribute> &attribute) {
            const AttributeSchema *offered = schema->attribute(attribute->name());
            const bool fits = offered != nullptr && offered->type == typeOf(*attribute) &&
                              offered->allowedStrings.empty();
            if (const auto parameter =
                    fits ? std::nullopt : parameterIfAny(model, path, attribute->name()))
                left.parameters.push_back(*parameter);
            return !fits;
        });
        auto &outputs = *node->mutableProto().mutable_output();
        while (outputs.size() > 1 &&
               schema->output(static_cast<std::size_t>(outputs.size() - 1)) == nullptr &&
               findUses(model, path.graph, *outputs.rbegin(), 1).empty())
            outputs.RemoveLast();
        addRequiredOutputs(model, *schema, *node);
    }
    forEachRead(*old, [&](std::string_view name) {
        released.push_back({graphAt(model, path.graph).id, std::string(name)});
    });
    changeGraph(model, path.graph, [&](Graph &graph) {
        graph.nodes.replace(path.position, node);
        forgetValues(graph, old->proto().output() | std::views::drop(node->proto().output_size()) |
                                std::ranges::to<NameSet>());
    });

    // Through its text, an attribute becomes an input and the other way round.
    for (const Parameter &parameter : left.parameters) {
        proto::SetParameters::Assignment assignment;
        assignment.set_name(parameter.name);
        assignment.set_value(formatParameter(parameter).value_or(""));
        if (parameter.name.starts_with('@') || (parameter.slot && parameter.name.size() == 1) ||
            whyNotEditable(model, parameter) || !assignParameter(model, path, assignment))
            left.inputs.push_back(parameter.name);
    }
    if (!left.inputs.empty())
        change.note = "dropped " + joined(left.inputs, ", ", printable);
    return change;
}

} // namespace

Result<Changes> replaceOperator(Model &model, const proto::ReplaceOperator &edit)
{
    TRY_ASSIGN(const std::vector<NodePath> paths, resolveTarget(model, edit.target()));
    Changes changes;
    std::vector<ConstantName> released;
    // Last to first, so that a new Constant node shifts no node that is still to come.
    for (NodePath path : paths | std::views::reverse) {
        const std::string label = nodeLabel(model, path);
        const auto change = replaceAt(model, path, edit, released);
        if (!change)
            return failIn(label, change.error());
        Changes own{*change};
        for (const auto &request : edit.assignment()) {
            const auto assigned = assignParameter(model, path, request);
            if (!assigned)
                return failIn(label, assigned.error());
            own.push_back(*assigned);
        }
        changes.append_range(own | std::views::reverse);
    }
    removeUnusedConstants(model, released);
    std::ranges::reverse(changes);
    return changes;
}

} // namespace smith
