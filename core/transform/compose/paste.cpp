// Puts a snippet on a wire, or beside the nodes that are there.
#include "core/analysis/analysis_cache.h"
#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/summary.h"
#include "core/transform/compose/compose.pb.h"
#include "core/transform/compose/embed.h"
#include "core/transform/compose/snippet.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"

namespace smith {
namespace {

Result<ValueId> visibleValue(const GraphIndex &index, GraphId graph, const std::string &name)
{
    const ValueId visible = index.find(graph, name);
    return visible ? visible : findValue(index, graph, name);
}

Result<> connectPasted(const GraphIndex &index, const proto::Paste &edit, ValueId wire,
                       Embedding &wanted)
{
    const std::vector<Ref<ValueInfo>> inputs = realInputs(*wanted.guest->graph);
    for (const proto::Connection &read : edit.read()) {
        if (positionsNamed(wanted.guest->graph->inputs, read.input()).empty())
            return fail(ErrorCode::NoMatch, "what is pasted has no input {}; it has {}",
                        inQuotes(read.input()), listNames(inputs, 300));
        if (read.has_value()) {
            TRY_ASSIGN(wanted.reads[read.input()],
                       visibleValue(index, wanted.place.graph, read.value()));
        }
    }
    const auto open = std::ranges::find_if(inputs, [&](const Ref<ValueInfo> &input) {
        return !std::ranges::contains(edit.read(), input->name(), &proto::Connection::input);
    });
    if (wire && open != inputs.end() &&
        !std::ranges::contains(wanted.reads | std::views::values, wire))
        wanted.reads[(*open)->name()] = wire;
    return {};
}

// The pasted nodes go on reading the wire itself.
Result<> spliceInto(GraphEditor &editor, GraphId graph, ValueId wire,
                    std::span<const NodeSlot> readers, ValueId result)
{
    if (editor.graphOf(wire) == graph && editor.isDeclaredAs(wire, Role::Output)) {
        if (!editor.producer(wire))
            return fail(ErrorCode::Refused,
                        "{} is an output that no node computes, so there is no place in between",
                        inQuotes(editor.name(wire)));
        editor.moveOutput(wire, result);
    }
    for (const NodeSlot use : readers) {
        if (editor.ancestorIn(graph, use.node))
            editor.setInput(use.node, use.slot, result);
    }
    if (editor.sortTopologically(graph).hasCycle())
        return fail(ErrorCode::Refused,
                    "what is pasted would read a value that depends on it, which is a cycle");
    return {};
}

struct Placement
{
    Embedding wanted;
    ValueId wire; // none if the nodes go beside the others
};

Result<Placement> placeSnippet(const GraphEditor &editor, const Ref<Model> &guest,
                               const proto::Paste &edit)
{
    TRY_ASSIGN(const GraphId graph, resolveGraph(editor, edit.scope()));
    TRY_ASSIGN(const ValueId wire,
               edit.has_after() ? visibleValue(editor, graph, edit.after()) : ValueId());
    Embedding wanted{guest, {graph}, {}, "pasted"};
    if (wire)
        wanted.place = editor.graphOf(wire) == graph ? editor.after(wire) : Place{graph, {}, true};
    TRY(connectPasted(editor, edit, wire, wanted));
    return Placement{wanted, wire};
}

// How a node is written in another opset may depend on shapes, and those of the wires will count.
Result<Ref<Model>> atShapesOfWires(const Ref<Model> &host, const Ref<Model> &guest,
                                   const proto::Paste &edit, const EditSteps &steps)
{
    if (opsetVersion(*host, {}, "") == opsetVersion(*guest, {}, ""))
        return guest;
    const GraphEditor wires(host);
    TRY_ASSIGN(const Placement placement, placeSnippet(wires, guest, edit));
    TRY_ASSIGN(const Ref<Analysis> analysis, steps.analysisOf(host));
    GraphEditor editor(guest);
    for (const auto &[name, wire] : placement.wanted.reads) {
        const onnx::TypeProto given = hostTypeOf(wires, wire, *analysis);
        editor.retype(editor.find(editor.mainGraph(), name), [&](onnx::TypeProto &type) {
            if (given.tensor_type().has_shape() && type.has_tensor_type())
                *type.mutable_tensor_type()->mutable_shape() = given.tensor_type().shape();
        });
    }
    TRY_ASSIGN(const Committed retyped, editor.commit());
    AnalysisCache analyses(guest);
    TRY_ASSIGN(const Assessment assessment, analyses.assessmentOf(retyped.model, steps.progress));
    return assessment.corrected;
}

Result<Report> pasteNodes(GraphEditor &editor, const Analysis &analysis, const Ref<Model> &guest,
                          const proto::Paste &edit)
{
    TRY_ASSIGN(const Placement placement, placeSnippet(editor, guest, edit));
    const auto &[wanted, wire] = placement;
    const GraphId graph = wanted.place.graph;
    const std::vector<NodeSlot> readers = editor.uses(wire);
    TRY_ASSIGN(const Embedded embedded, embed(editor, wanted, analysis));
    if (embedded.nodes.empty() || (wire && embedded.outputs.empty()))
        return fail(ErrorCode::Refused, "what is pasted has no {}",
                    embedded.nodes.empty() ? "nodes" : "output");
    Report report{action(formatted("Pasted {}{}", counted(embedded.nodes.size(), "node"),
                                   wire ? " after " + printable(edit.after()) : ""),
                         {editor.node(embedded.nodes.front()).id})};
    if (wire)
        TRY(spliceInto(editor, graph, wire, readers, embedded.outputs.front().first));
    for (const auto &[value, declaration] : embedded.newInputs)
        report.push_back(remark("The model has the new input " + printable(editor.name(value))));
    if (edit.adds_outputs() && graph != editor.mainGraph())
        return fail(ErrorCode::Refused,
                    "only values of the main graph can be outputs of the model");
    for (const auto &[value, declaration] : embedded.outputs | std::views::drop(wire ? 1 : 0)) {
        if (edit.adds_outputs())
            addEmbeddedOutput(editor, value, *declaration, report);
        else
            report.push_back(
                remark(formatted("Nothing reads {} yet", printable(editor.name(value)))));
    }
    for (const auto &[value, declaration] : embedded.outputs)
        keepUnknownType(editor, value, *declaration);
    return report;
}

Result<Applied> paste(const Ref<Model> &model, const proto::Paste &edit, const EditSteps &steps)
{
    TRY_ASSIGN(const OpenedModel snippet, openSnippet(edit, *model));
    Applied whole{.model = model, .filesRead = sourcesOf(snippet.storage)};
    TRY_ASSIGN(const Ref<Model> shaped, atShapesOfWires(model, snippet.model, edit, steps));
    const auto guest = matchVersions(whole, shaped, false, steps);
    if (!guest)
        return failIn("what is pasted", guest.error());
    const Report conversions = std::exchange(whole.report, {});
    TRY(steps.add(whole, [&](GraphEditor &editor, const EditContext &context) -> Result<Report> {
        TRY_ASSIGN(const Ref<Analysis> analysis, context.analysis());
        return pasteNodes(editor, *analysis, *guest, edit);
    }));
    whole.report.append_range(conversions);
    whole.showsCreatedNodes = true;
    whole.replayable = edit;
    if (edit.has_model())
        whole.replayable.as<proto::Paste>().set_file("");
    if (!edit.has_text())
        whole.attachments.emplace_back(snippet);
    return whole;
}
REGISTER_EDIT(paste);

} // namespace

} // namespace smith
