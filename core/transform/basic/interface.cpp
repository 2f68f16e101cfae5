#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/model/tensor/type_text.h"
#include "core/transform/basic/boundary.h"
#include "core/transform/basic/interface.pb.h"
#include "core/transform/framework/inferred_declaration.h"
#include "core/transform/framework/registry.h"
#include "core/transform/opset/set_version.h"

namespace smith {
namespace {

const char *nounFor(Role role)
{
    return role == Role::Input ? "input" : "output";
}

// Takes the declaration out of the list.
Result<Ref<ValueInfo>> takeNamed(std::vector<Ref<ValueInfo>> &list, const std::string &name,
                                 Role role)
{
    const auto found = std::ranges::find(list, name, &ValueInfo::name);
    if (found == list.end())
        return fail(ErrorCode::NoMatch, "the model has no {} {}; it has {}", nounFor(role),
                    inQuotes(name), listNames(list, 300));
    Ref<ValueInfo> taken = *found;
    list.erase(found);
    return taken;
}

Result<ReportLine> checkInputRemoval(const GraphIndex &index, const std::string &name)
{
    const ValueId input = index.find(index.mainGraph(), name);
    const bool hasDefault = index.isWeight(input);
    if (hasDefault && !index.isFeedable(input))
        return fail(ErrorCode::Refused,
                    "{} is a weight, and before IR version 4 weights have to be inputs",
                    inQuotes(name));
    if (!hasDefault && index.isUsed(input)) {
        const NodeId reader = index.firstReader(input);
        return fail(ErrorCode::Refused, "the input {} is still in use, {}", inQuotes(name),
                    reader ? "by " + index.label(reader) : "as an output");
    }
    return action(formatted("Removed the input {}{}", printable(name),
                            hasDefault ? ", whose default is now a constant" : ""));
}

Result<Report> addOutputs(GraphEditor &editor, const proto::AddOutputs &edit,
                          const EditContext &context)
{
    Report report;
    for (const std::string &typed : edit.value()) {
        TRY_ASSIGN(const ValueId value, findValue(editor, editor.mainGraph(), typed));
        const std::string name = printable(editor.name(value));
        if (editor.isDeclaredAs(value, Role::Output)) {
            report.push_back(remark(name + " is an output already"));
            continue;
        }
        TRY_ASSIGN(const Ref<ValueInfo> info, inferredDeclaration(editor, value, context));
        editor.addToInterface(editor.mainGraph(), Role::Output, info);
        report.push_back(
            action(formatted("Added the output {} {}", name, formatType(info->proto().type())),
                   editor.subjectOf(value)));
    }
    return report;
}
REGISTER_EDIT(addOutputs);

Result<Report> removeFromInterface(GraphEditor &editor, const proto::RemoveFromInterface &edit)
{
    const GraphId graph = editor.mainGraph();
    Report report;
    std::vector<Ref<ValueInfo>> outputs = editor.declarations(graph, Role::Output);
    for (const std::string &name : edit.output()) {
        TRY(takeNamed(outputs, name, Role::Output));
        if (outputs.empty())
            return fail(ErrorCode::Refused, "{} is the only output; add another first",
                        inQuotes(name));
        report.push_back(action("Removed the output " + printable(name)));
    }
    editor.setInterface(graph, Role::Output, outputs);
    std::vector<Ref<ValueInfo>> inputs = editor.declarations(graph, Role::Input);
    for (const std::string &name : edit.input()) {
        TRY(takeNamed(inputs, name, Role::Input));
        TRY_ASSIGN(report.emplace_back(), checkInputRemoval(editor, name));
    }
    editor.setInterface(graph, Role::Input, inputs);
    if (edit.weights()) {
        TRY_ASSIGN(const Report unlisted, unlistWeightInputs(editor));
        report.append_range(unlisted);
    }
    return report;
}
REGISTER_EDIT(removeFromInterface);

Result<Report> reorderInterface(GraphEditor &editor, const proto::ReorderInterface &edit)
{
    Report report;
    for (const auto &[role, names] :
         {std::pair{Role::Input, &edit.input()}, {Role::Output, &edit.output()}}) {
        if (names->empty())
            continue;
        const std::vector<Ref<ValueInfo>> before = editor.declarations(editor.mainGraph(), role);
        std::vector<Ref<ValueInfo>> list = before;
        for (const std::string &name : *names | std::views::reverse) {
            TRY_ASSIGN(const Ref<ValueInfo> moved, takeNamed(list, name, role));
            list.insert(list.begin(), moved);
        }
        editor.setInterface(editor.mainGraph(), role, list);
        const std::string text = formatted("The {}s are {}: {}", nounFor(role),
                                           list == before ? "still" : "now", listNames(list, 200));
        report.push_back(list == before ? remark(text) : action(text));
    }
    return report;
}
REGISTER_EDIT(reorderInterface);

Result<Edit> addOutput(const Selected &selected)
{
    TRY_ASSIGN(const proto::Extract cut, boundaryOf(selected));
    proto::AddOutputs edit;
    // A single selected node also gives the outputs that nothing reads.
    *edit.mutable_value() = selected.nodes.size() == 1
                                ? nodeAt(*selected.model, selected.nodes.front()).proto().output()
                                : cut.output();
    erase(*edit.mutable_value(), "");
    return edit;
}
REGISTER_MENU_ITEM(addOutput);

bool isOutputSelected(const Selected &selected)
{
    return !positionsNamed(selected.model->graph->outputs, selected.value.value).empty();
}

Result<Edit> unlist(const Selected &selected)
{
    proto::RemoveFromInterface edit;
    *(isOutputSelected(selected) ? edit.add_output() : edit.add_input()) = selected.value.value;
    return edit;
}
REGISTER_MENU_ITEM(unlist);

Edit movedBy(std::ptrdiff_t step, const Selected &selected)
{
    const Graph &graph = *selected.model->graph;
    const bool isOutput = isOutputSelected(selected);
    proto::ReorderInterface order;
    auto &names = isOutput ? *order.mutable_output() : *order.mutable_input();
    for (const Ref<ValueInfo> &info :
         isOutput ? std::vector(std::from_range, graph.outputs) : realInputs(graph))
        *names.Add() = info->name();
    const std::ptrdiff_t at = std::ranges::find(names, selected.value.value) - names.begin();
    if (at < names.size() && at + step >= 0 && at + step < names.size())
        names.SwapElements(static_cast<int>(at), static_cast<int>(at + step));
    return order;
}

Result<Edit> moveUp(const Selected &selected)
{
    return movedBy(-1, selected);
}
REGISTER_MENU_ITEM(moveUp);

Result<Edit> moveDown(const Selected &selected)
{
    return movedBy(1, selected);
}
REGISTER_MENU_ITEM(moveDown);

} // namespace

} // namespace smith
