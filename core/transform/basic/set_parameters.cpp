#include "core/analysis/parameters/parameter_text.h"
#include "core/base/text.h"
#include "core/transform/basic/assign_parameter.h"
#include "core/transform/basic/parameters.pb.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

void omitInput(Node &node, std::size_t slot)
{
    auto &inputs = *node.mutableProto().mutable_input();
    inputs[static_cast<int>(slot)].clear();
    while (!inputs.empty() && inputs.rbegin()->empty())
        inputs.RemoveLast();
}

Result<ReportLine> unset(GraphEditor &editor, NodeId node, const std::string &name)
{
    TRY_ASSIGN(const Parameter parameter, findParameter(editor, node, name));
    ReportLine::Assignment change{editor.label(node), parameter.name};
    if (parameter.state == Parameter::State::Absent) {
        if (parameter.type == onnx::AttributeProto::UNDEFINED)
            return fail(ErrorCode::NoMatch, "it has no attribute {}", inQuotes(name));
        change.isRedundant = true;
        return ReportLine{change};
    }
    if (parameter.isRequired)
        return fail(ErrorCode::Refused, "{} requires {}", printable(editor.node(node).op()),
                    printable(name));
    if (parameter.state == Parameter::State::Computed)
        return fail(ErrorCode::Refused, "{}: {}", printable(name), parameter.whyComputed);

    change.before = elided(formatParameter(parameter).value_or("?"), 400);
    if (parameter.slot && parameter.isFolded)
        editor.keep(editor.input(node, *parameter.slot));
    editor.update(node, [&](Node &draft) {
        if (parameter.slot)
            omitInput(draft, *parameter.slot);
        else
            std::erase_if(draft.attributes,
                          [&](const Ref<Attribute> &set) { return set->name() == name; });
    });
    return ReportLine{change, {editor.node(node).id}};
}

// A BatchNormalization gives its running statistics in training mode, and only then.
void fitOutputsToMode(GraphEditor &editor, NodeId node, ReportLine &line)
{
    const Node &record = editor.node(node);
    if (!record.is("BatchNormalization"))
        return;
    const auto mode = attributeAs<std::int64_t>(record, "training_mode");
    const ValueIds outputs = editor.outputs(node);
    if (mode == 1 && outputs.size() == 1) {
        const std::string stem(record.firstOutput());
        editor.addOutput(node, stem + "_running_mean");
        editor.addOutput(node, stem + "_running_var");
        line.note = "with outputs for the running statistics";
    } else if (mode.value_or(0) == 0 && outputs.size() > 1 &&
               std::ranges::none_of(outputs | std::views::drop(1),
                                    [&](ValueId output) { return editor.isUsed(output); })) {
        editor.update(node, [](Node &draft) {
            auto &names = *draft.mutableProto().mutable_output();
            names.erase(names.begin() + 1, names.end());
        });
        line.note = "without the running statistics, which nothing read";
    }
}

Result<Report> setParameters(GraphEditor &editor, const proto::SetParameters &edit,
                             const EditContext &context)
{
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(editor, edit.target()));
    ParameterWriter writer(editor);
    Report report;
    for (std::size_t done = 0; const NodeId node : nodes) {
        TRY(context.progress.advance(done++, nodes.size()));
        if (const auto assigned = writer.assignAll(node, edit.assignment(), report); !assigned)
            return failIn(editor.label(node), assigned.error());
        if (std::ranges::contains(edit.assignment(), "training_mode",
                                  &proto::SetParameters::Assignment::name))
            fitOutputsToMode(editor, node, report.back());
    }
    return report;
}
REGISTER_EDIT(setParameters);

Result<Report> unsetParameters(GraphEditor &editor, const proto::UnsetParameters &edit)
{
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(editor, edit.target()));
    Report report;
    // Last to first, since a subgraph that is unset takes its nodes with it.
    for (const NodeId node : nodes | std::views::reverse) {
        for (const std::string &name : edit.name() | std::views::reverse) {
            auto line = unset(editor, node, name);
            if (!line)
                return failIn(editor.label(node), line.error());
            if (name == "training_mode")
                fitOutputsToMode(editor, node, *line);
            report.push_back(*std::move(line));
        }
    }
    std::ranges::reverse(report);
    return report;
}
REGISTER_EDIT(unsetParameters);

Result<Edit> setFromCommand(proto::SetParameters edit, const Arguments & /*given*/)
{
    splitTypesFromNames(*edit.mutable_assignment());
    return edit;
}
REGISTER_FROM_COMMAND(setFromCommand);

bool setsOneNode(const proto::SetParameters &edit)
{
    return edit.target().node_size() == 1 && isShort(edit);
}
REGISTER_QUICK(setsOneNode);

bool unsetsOneNode(const proto::UnsetParameters &edit)
{
    return edit.target().node_size() == 1 && isShort(edit);
}
REGISTER_QUICK(unsetsOneNode);

} // namespace

} // namespace smith
