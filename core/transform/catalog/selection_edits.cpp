#include "core/transform/catalog/selection_edits.h"

#include "core/model/summary.h"
#include "core/transform/basic/boundary.h"
#include "core/transform/framework/node_selection.h"

namespace smith {
namespace {

bool isListed(const Model &model, const Subject &value, const SharedList<ValueInfo> &list)
{
    return value.graph == model.graph->id && !value.value.empty() &&
           !positionsNamed(list, value.value).empty();
}

bool isOutput(const Selected &selected)
{
    return isListed(*selected.model, selected.value, selected.model->graph->outputs);
}

// The values that leave the selection, or that enter it. A selected value does both.
Result<proto::Extract> boundary(const Selected &selected)
{
    const GraphIndex index(*selected.model);
    if (!selected.nodes.empty()) {
        std::vector<NodeId> nodes;
        for (const NodePath &path : selected.nodes)
            nodes.push_back(index.nodeAt(path));
        return boundaryOf(index, nodes);
    }
    const auto graph = locateGraph(*selected.model, selected.value.graph);
    const ValueId value =
        graph ? index.find(index.graphAt(*graph), selected.value.value) : ValueId();
    if (!value || index.graphOf(value) != index.mainGraph())
        return fail(ErrorCode::Refused, "this takes a value or nodes of the main graph");
    proto::Extract both;
    both.add_input()->set_name(selected.value.value);
    both.add_output(selected.value.value);
    return both;
}

Edit movedBy(std::ptrdiff_t step, const Selected &selected)
{
    const Graph &graph = *selected.model->graph;
    Edit edit;
    proto::Interface &order = *edit.mutable_reorder_interface();
    auto &names = isOutput(selected) ? *order.mutable_output() : *order.mutable_input();
    const std::vector listed =
        isOutput(selected) ? graph.outputs | std::ranges::to<std::vector>() : realInputs(graph);
    for (const Ref<ValueInfo> &info : listed)
        *names.Add() = info->name();
    const std::ptrdiff_t at = std::ranges::find(names, selected.value.value) - names.begin();
    if (at < names.size() && at + step >= 0 && at + step < names.size())
        names.SwapElements(static_cast<int>(at), static_cast<int>(at + step));
    return edit;
}

} // namespace

bool isInputOrOutput(const Model &model, const Subject &value)
{
    return isListed(model, value, model.graph->inputs) ||
           isListed(model, value, model.graph->outputs);
}

Result<Edit> endHere(const Selected &selected)
{
    TRY_ASSIGN(const proto::Extract cut, boundary(selected));
    Edit edit;
    *edit.mutable_extract()->mutable_output() = cut.output();
    return edit;
}

Result<Edit> startHere(const Selected &selected)
{
    TRY_ASSIGN(const proto::Extract cut, boundary(selected));
    Edit edit;
    *edit.mutable_extract()->mutable_input() = cut.input();
    return edit;
}

Result<Edit> addAsOutput(const Selected &selected)
{
    TRY_ASSIGN(const proto::Extract cut, boundary(selected));
    Edit edit;
    *edit.mutable_add_outputs()->mutable_value() = cut.output();
    // Of one node, also the outputs that nothing reads.
    if (selected.nodes.size() == 1) {
        edit.mutable_add_outputs()->clear_value();
        for (const std::string &output :
             nodeAt(*selected.model, selected.nodes.front()).proto().output()) {
            if (!output.empty())
                edit.mutable_add_outputs()->add_value(output);
        }
    }
    return edit;
}

Result<Edit> declareSelected(const Selected &selected)
{
    TRY_ASSIGN(const proto::Extract cut, boundary(selected));
    Edit edit;
    *edit.mutable_declare()->mutable_value() = cut.output();
    return edit;
}

Result<Edit> declareAll(const Selected & /*selected*/)
{
    Edit edit;
    edit.mutable_declare()->set_inner(true);
    return edit;
}

Edit makeConstantEdit(const Model &model, const GraphPath &graph, std::string_view name)
{
    Edit edit;
    edit.mutable_make_constant()->set_name(name);
    if (!graph.isMain())
        *edit.mutable_make_constant()->mutable_scope() = addressOf(model, graph);
    return edit;
}

Result<Edit> makeSelectedConstant(const Selected &selected)
{
    const Model &model = *selected.model;
    if (!selected.nodes.empty())
        return makeConstantEdit(model, selected.nodes.front().graph,
                                nodeAt(model, selected.nodes.front()).firstOutput());
    return makeConstantEdit(model, locateGraph(model, selected.value.graph).value_or(GraphPath()),
                            selected.value.value);
}

Result<Edit> keepOnly(const Selected &selected)
{
    Edit edit;
    *edit.mutable_extract()->mutable_keep() = selectionOf(*selected.model, selected.nodes);
    return edit;
}

Result<Edit> deleteSelected(const Selected &selected)
{
    Edit edit;
    *edit.mutable_remove_nodes()->mutable_target() = selectionOf(*selected.model, selected.nodes);
    return edit;
}

Result<Edit> bypassSelected(const Selected &selected)
{
    TRY_ASSIGN(Edit edit, deleteSelected(selected));
    edit.mutable_remove_nodes()->set_bypass(true);
    return edit;
}

Result<Edit> unlistSelected(const Selected &selected)
{
    Edit edit;
    proto::Interface &names = *edit.mutable_remove_from_interface();
    *(isOutput(selected) ? names.add_output() : names.add_input()) = selected.value.value;
    return edit;
}

Result<Edit> moveUp(const Selected &selected)
{
    return movedBy(-1, selected);
}

Result<Edit> moveDown(const Selected &selected)
{
    return movedBy(1, selected);
}

} // namespace smith
