#include "core/transform/opset/opset_conversion.h"

#include "core/base/text.h"
#include "core/model/literals/value_text.h"
#include "core/transform/opset/later_opsets.h"
#include "core/transform/opset/version_step.h"

namespace smith {
namespace {

const OperatorSchema *schemaAtOpset(std::string_view op, int opset)
{
    const onnx::OpSchema *registered = registeredSchema({"", op}, opset);
    return registered != nullptr ? convertedSchema(*registered).get() : nullptr;
}

// What an older schema lacks can go only if it is at its default.
Result<> fitToOlderSchema(VersionStep &step, const OperatorSchema &newer,
                          const OperatorSchema &older, int version)
{
    const auto tooNew = [&](std::string_view what) {
        return fail(ErrorCode::Refused, "{} has {} only from opset {}", newer.name, what, version);
    };
    for (const Ref<Attribute> &attribute : std::vector(step.node().attributes)) {
        const std::string &name = attribute->name();
        const AttributeSchema *offered = newer.attribute(name);
        const AttributeSchema *kept = older.attribute(name);
        const auto value = valueOf(*attribute);
        const std::string &text = attribute->proto().s();
        if (offered == nullptr)
            continue;
        if (kept == nullptr &&
            (!value || !offered->defaultValue || !isSameValue(*value, *offered->defaultValue)))
            return tooNew(name);
        if (kept == nullptr)
            step.drop(name);
        else if (std::ranges::contains(offered->allowedStrings, text) &&
                 !kept->allowedStrings.empty() &&
                 !std::ranges::contains(kept->allowedStrings, text))
            return tooNew(text);
    }
    for (std::size_t count = step.node().inputCount();
         count > 0 && older.input(count - 1) == nullptr; --count) {
        if (step.input(count - 1))
            return tooNew(formatted("its input {}", count));
        step.keepInputs(count - 1);
    }
    for (std::size_t count = step.editor.outputs(step.id).size();
         count > 0 && older.output(count - 1) == nullptr; --count) {
        if (step.editor.isUsed(step.editor.output(step.id, count - 1)))
            return tooNew(formatted("its output {}", count));
        step.keepOutputs(static_cast<int>(count) - 1);
    }
    return {};
}

Result<> applyRule(VersionRule rule, VersionStep &step)
{
    if (rule == nullptr)
        return {};
    if (step.node().refersToCaller())
        return fail(ErrorCode::Refused,
                    "its attributes come from its function's caller, and would have to change");
    return rule(step);
}

Result<> upgrade(OpsetConversion &conversion, NodeId node, int from)
{
    for (int version = from + 1; version <= conversion.target; ++version) {
        const std::string op = conversion.editor.node(node).op();
        const OperatorSchema *schema = schemaAtOpset(op, version);
        // An operator that ONNX did not have yet was the runtime's own, and is the same.
        if (schema == nullptr || schema->sinceVersion != version ||
            schemaAtOpset(op, version - 1) == nullptr)
            continue;
        VersionStep step(conversion, node, version);
        if (schema->attribute("consumed_inputs") == nullptr)
            step.drop("consumed_inputs");
        TRY(applyRule(upgradeRule(op, version), step));
    }
    return {};
}

Result<> downgrade(OpsetConversion &conversion, NodeId node, int from)
{
    for (int version = from; version > conversion.target; --version) {
        const std::string op = conversion.editor.node(node).op();
        const OperatorSchema *newer = schemaAtOpset(op, version);
        if (newer == nullptr || newer->sinceVersion != version)
            continue;
        VersionStep step(conversion, node, version - 1);
        TRY(applyRule(downgradeRule(op, version), step));
        const OperatorSchema *older = schemaAtOpset(step.node().op(), version - 1);
        if (older == nullptr)
            return fail(ErrorCode::Refused, "{} exists only from opset {}", op, version);
        TRY(fitToOlderSchema(step, *newer, *older, version));
    }
    return {};
}

} // namespace

Result<std::size_t> convertOpset(GraphEditor &editor, int opset, const EditContext &context)
{
    if (!editor.model().trainingInfos.empty())
        return fail(ErrorCode::Refused, "its training information cannot be converted");
    OpsetConversion conversion{editor, context, opset};
    const std::vector<NodeId> nodes = editor.allNodes();
    for (const NodeId node : nodes) {
        if (!editor.node(node).key().domain.empty() ||
            editor.opset(editor.graphOf(node)) <= newestOpset())
            continue;
        TRY_ASSIGN(const Ref<Analysis> analysis, context.analysis());
        if (const auto known = requireUnchangedSinceKnownOpset(editor, *analysis, node); !known)
            return failIn(editor.label(node), known.error());
    }
    for (std::size_t done = 0; const NodeId original : nodes) {
        TRY(context.progress.advance(done++, nodes.size()));
        if (!editor.node(original).key().domain.empty())
            continue;
        const auto from = std::clamp<std::int64_t>(
            editor.opset(editor.graphOf(original)).value_or(opset), 1, newestOpset());
        conversion.pending.emplace_back(original, static_cast<int>(from));
        for (; !conversion.pending.empty(); conversion.pending.pop_front()) {
            const auto [node, version] = conversion.pending.front();
            if (const auto converted =
                    (version < opset ? upgrade : downgrade)(conversion, node, version);
                !converted)
                return failIn(editor.label(original), converted.error());
        }
    }
    editor.setImportedVersion("", opset);
    return conversion.changed.size();
}

} // namespace smith
