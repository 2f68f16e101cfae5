#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/graph/dead_code.h"
#include "core/model/literals/type_parser.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/boundary.h"
#include "core/transform/basic/interface.pb.h"
#include "core/transform/framework/inferred_declaration.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

using Infos = std::vector<Ref<ValueInfo>>;

Result<Ref<ValueInfo>> inputFor(const GraphIndex &index, ValueId value,
                                const proto::Extract::Input &request, const EditContext &context)
{
    if (request.has_type()) {
        TRY_ASSIGN(const onnx::TypeProto type, parseType(request.type()));
        return changedCopy(*untypedDeclaration(index.name(value)),
                           [&](ValueInfo &info) { *info.mutableProto().mutable_type() = type; });
    }
    if (Ref<ValueInfo> listed = index.declaration(value, Role::Input))
        return listed;
    TRY_ASSIGN(Ref<ValueInfo> info, inferredDeclaration(index, value, context));
    if (!info->proto().has_type())
        return fail(ErrorCode::Refused,
                    "the type of {} is not known; give it, as in {}=float32[1,64]",
                    inQuotes(info->name()), printable(info->name()));
    return info;
}

// What defined the value gives way to an input. A node may still be needed for its other outputs.
void undefine(GraphEditor &editor, ValueId value)
{
    // A file may have several weights of one name, of which an earlier would become a default.
    if (editor.isWeight(value)) {
        for (const ValueId weight : editor.weights(editor.graphOf(value))) {
            if (editor.name(weight) == editor.name(value))
                editor.eraseWeight(weight);
        }
    }
    if (const NodeId producer = editor.producer(value)) {
        const std::string unused =
            editor.freshValueName(formatted("{}_unused", editor.name(value)));
        editor.update(producer, [&](Node &node) {
            node.mutableProto().set_output(static_cast<int>(editor.slotOf(value)), unused);
        });
    }
}

Result<> cutAt(GraphEditor &editor, const proto::Extract &cut, const EditContext &context,
               std::vector<ValueId> &starts)
{
    const GraphId graph = editor.mainGraph();
    Infos inputs;
    NameSet inputNames;
    for (const auto &request : cut.input()) {
        TRY_ASSIGN(const ValueId value, findValue(editor, graph, request.name()));
        if (!inputNames.insert(editor.name(value)).second)
            continue;
        starts.push_back(value);
        TRY_ASSIGN(inputs.emplace_back(), inputFor(editor, value, request, context));
    }
    Infos outputs;
    NameSet outputNames;
    for (const std::string &name : cut.output()) {
        TRY_ASSIGN(const ValueId value, findValue(editor, graph, name));
        if (!outputNames.insert(editor.name(value)).second)
            continue;
        const Ref<ValueInfo> listed = editor.declaration(value, Role::Output);
        TRY_ASSIGN(outputs.emplace_back(),
                   listed ? listed : inferredDeclaration(editor, value, context));
    }

    for (const ValueId value : starts)
        undefine(editor, value);
    for (const Ref<ValueInfo> &old : editor.declarations(graph, Role::Input)) {
        if (!inputNames.contains(old->name()))
            inputs.push_back(old);
    }
    editor.setInterface(graph, Role::Input, inputs);
    if (!outputs.empty())
        editor.setInterface(graph, Role::Output, outputs);
    return {};
}

std::string listTypes(const Infos &infos)
{
    const auto describe = [](const Ref<ValueInfo> &info) {
        return formatted("{} {}", printable(info->name()), formatType(info->proto().type()));
    };
    return elided(joined(infos, ", ", describe), 600);
}

Result<Report> extract(GraphEditor &editor, const proto::Extract &edit, EditContext &context)
{
    if (!editor.model().trainingInfos.empty())
        return fail(ErrorCode::Refused, "a model with training information cannot be cut, since "
                                        "its algorithm needs the whole graph");
    proto::Extract cut = edit;
    if (edit.has_keep()) {
        TRY_ASSIGN(const std::vector<NodeId> kept, resolveNodes(editor, edit.keep()));
        TRY_ASSIGN(cut, boundaryOf(editor, kept));
    }
    if (cut.input().empty() && cut.output().empty())
        return fail(ErrorCode::Usage, "name the values at which to cut: inputs, outputs or both");
    std::vector<ValueId> starts;
    TRY(cutAt(editor, cut, context, starts));
    const DeadCode dead = eliminateDeadCode(editor);
    for (const ValueId value : starts) {
        if (!editor.isUsed(value))
            return fail(ErrorCode::Refused,
                        "no output depends on {}, so the model cannot start there",
                        inQuotes(editor.name(value)));
    }

    const GraphId graph = editor.mainGraph();
    const auto valueOf = [&](const Ref<ValueInfo> &info) {
        return editor.find(graph, info->name());
    };
    Infos inputs = editor.declarations(graph, Role::Input);
    std::erase_if(inputs,
                  [&](const Ref<ValueInfo> &input) { return !editor.isUsed(valueOf(input)); });
    editor.setInterface(graph, Role::Input, inputs);
    const Infos outputs = editor.declarations(graph, Role::Output);
    const bool isSame = dead.isEmpty() && std::ranges::equal(inputs, editor.graph(graph).inputs) &&
                        std::ranges::equal(outputs, editor.graph(graph).outputs);
    std::erase_if(inputs,
                  [&](const Ref<ValueInfo> &input) { return editor.isWeight(valueOf(input)); });
    context.variant = isSame ? "" : "part";
    return Report{isSame ? remark("The model starts and ends there already")
                         : action(formatted("Cut the model to {}, dropping {}",
                                            counted(editor.nodes(graph).size(), "node"),
                                            describeDeadCode(dead))),
                  remark("Inputs: " + listTypes(inputs)), remark("Outputs: " + listTypes(outputs))};
}
REGISTER_EDIT(extract);

Result<Edit> extractFromCommand(proto::Extract edit, const Arguments & /*given*/)
{
    for (proto::Extract::Input &input : *edit.mutable_input()) {
        // A name may hold an equals sign too.
        const std::size_t equals = input.name().rfind('=');
        if (equals != std::string::npos && parseType(input.name().substr(equals + 1))) {
            input.set_type(input.name().substr(equals + 1));
            input.mutable_name()->resize(equals);
        }
    }
    return edit;
}
REGISTER_FROM_COMMAND(extractFromCommand);

Result<Edit> endHere(const Selected &selected)
{
    TRY_ASSIGN(proto::Extract cut, boundaryOf(selected));
    cut.clear_input();
    return cut;
}
REGISTER_MENU_ITEM(endHere);

Result<Edit> startHere(const Selected &selected)
{
    TRY_ASSIGN(proto::Extract cut, boundaryOf(selected));
    cut.clear_output();
    return cut;
}
REGISTER_MENU_ITEM(startHere);

} // namespace

} // namespace smith
