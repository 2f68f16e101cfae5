#include "core/transform/simplify/make_constant.h"

#include "core/analysis/known_values.h"
#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/graph/substitute.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"
#include "core/transform/simplify/compute_constants.h"
#include "core/transform/simplify/simplify.pb.h"

namespace smith {
namespace {

Result<TensorData> computedData(const GraphIndex &index, ValueId value, const Progress &progress)
{
    // A depth-first search gives producers first, also from the graphs around.
    std::vector<NodeId> nodes;
    absl::flat_hash_set<NodeId> done;
    for (std::vector pending{index.producer(value)}; !pending.empty();) {
        const NodeId node = pending.back();
        const ValueIds inputs = index.inputs(node);
        const auto *next = std::ranges::find_if(inputs, [&](ValueId input) {
            return input && !index.denseTensor(input) && !done.contains(index.producer(input));
        });
        if (!canComputeAlone(index, node) || (next != inputs.end() && !index.producer(*next)))
            return fail(ErrorCode::Refused, "{} cannot be run by itself", index.label(node));
        if (next != inputs.end()) {
            pending.push_back(index.producer(*next));
            continue;
        }
        done.insert(node);
        nodes.push_back(node);
        pending.pop_back();
    }
    TRY_ASSIGN(const ComputedConstants computed,
               computeConstants(index, nodes, {&value, 1}, progress));
    if (!computed.tensors.contains(value))
        return fail(ErrorCode::Refused, "{}",
                    computed.failure.empty() ? "it is no tensor" : computed.failure);
    return computed.tensors.at(value);
}

Result<TensorData> unvaryingData(const GraphEditor &editor, ValueId value,
                                 const EditContext &context)
{
    if (editor.constancy(value) == Constancy::Constant)
        return computedData(editor, value, context.progress);
    TRY_ASSIGN(const Ref<Analysis> analysis, context.provenAnalysis());
    if (auto data = KnownValues(editor, *analysis).provenData(value))
        return *std::move(data);
    return fail(ErrorCode::Refused, "it can differ from run to run; fix the sizes or freeze the "
                                    "inputs that it depends on first");
}

Result<Report> storeComputedValue(GraphEditor &editor, const proto::MakeConstant &edit,
                                  const EditContext &context)
{
    TRY_ASSIGN(const GraphId graph, resolveGraph(editor, edit.scope()));
    TRY_ASSIGN(const ValueId value, findValue(editor, graph, edit.name()));
    const std::string name = printable(editor.name(value));
    const NodeId node = editor.producer(value);
    if (editor.storedTensor(value) && !editor.isFeedable(value))
        return Report{remark(name + " is a constant already")};
    if (!node)
        return fail(ErrorCode::Refused, "no node computes {}; freeze makes an input a constant",
                    name);
    const auto tensor = unvaryingData(editor, value, context).and_then([](const TensorData &data) {
        return withData(Tensor(), data, DataForm::Raw);
    });
    if (!tensor)
        return failIn(name, tensor.error());

    // The node may have other outputs, and goes only if none of those is read.
    editor.update(node, [&](Node &draft) {
        draft.mutableProto().set_output(static_cast<int>(editor.slotOf(value)),
                                        editor.freshValueName(edit.name() + "_computed"));
    });
    editor.defineConstant(editor.before(node), value, *tensor);
    eraseIfUnread(editor, node);
    return Report{action(formatted("Made {} a constant, {}", name, formatType(AnyTensor(*tensor))),
                         editor.subjectOf(value))};
}
REGISTER_EDIT(storeComputedValue);

Result<Edit> makeConstant(const Selected &selected)
{
    const Model &model = *selected.model;
    if (!selected.nodes.empty())
        return makeConstantEdit(model, selected.nodes.front().graph,
                                nodeAt(model, selected.nodes.front()).firstOutput());
    return makeConstantEdit(model, locateGraph(model, selected.value.graph).value_or(GraphPath()),
                            selected.value.value);
}
REGISTER_MENU_ITEM(makeConstant);

} // namespace

Edit makeConstantEdit(const Model &model, const GraphPath &graph, std::string_view name)
{
    proto::MakeConstant edit;
    edit.set_name(name);
    if (!graph.isMain())
        *edit.mutable_scope() = addressOf(model, graph);
    return edit;
}

} // namespace smith
