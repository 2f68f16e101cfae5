#include "core/transform/simplify/inline_graph.h"

namespace smith {

Result<std::vector<NodeId>> inlineGraph(Rewriter &rewriter, NodeId node, const GraphIndex &source,
                                        GraphId body, ValueMap values)
{
    GraphEditor &editor = rewriter.editor();
    const Place place = editor.before(node);
    TRY_ASSIGN(std::vector<NodeId> copies,
               adopt(editor, place, source, source.nodes(body), values));
    const ValueIds outputs = editor.outputs(node);
    const ValueIds reads = editor.reads(node);
    editor.erase(node);
    for (const auto &[output, result] :
         std::views::zip(outputs, source.declaredValues(body, Role::Output))) {
        if (!editor.isUsed(output))
            continue;
        if (!values.contains(result))
            values[result] = editor.constant(place, std::string(source.name(result)),
                                             source.storedTensor(result).value());
        Node identity;
        identity.id = editor.newId();
        identity.mutableProto().set_op_type("Identity");
        identity.mutableProto().add_input(editor.name(values.at(result)));
        identity.mutableProto().add_output(editor.name(output));
        editor.insert(place, identity);
    }
    for (const ValueId read : reads)
        rewriter.release(read);
    return copies;
}

bool isMovable(const Rewriter &rewriter, GraphId graph)
{
    const GraphIndex &index = rewriter.graph();
    const auto isTaken = [&](ValueId value) { return rewriter.isSpokenFor(value); };
    const auto isUndefined = [&](ValueId value) {
        return index.kind(value) == ValueKind::Undefined;
    };
    // Before opset 16, Identity does not take all that a graph can give.
    const auto isNoTensor = [&](const Ref<ValueInfo> &output) {
        const onnx::TypeProto &type = output->proto().type();
        return type.value_case() != 0 && !type.has_tensor_type() && index.opset(graph) < 16;
    };
    return index.opset(graph) && std::ranges::none_of(index.values(graph), isTaken) &&
           std::ranges::none_of(index.declaredValues(graph, Role::Output), isUndefined) &&
           std::ranges::none_of(index.declarations(graph, Role::Output), isNoTensor) &&
           std::ranges::all_of(index.nodes(graph), [&](NodeId node) {
               return std::ranges::none_of(index.reads(node), isUndefined) &&
                      std::ranges::all_of(index.subgraphs(node), [&](GraphId inner) {
                          return isMovable(rewriter, inner);
                      });
           });
}

} // namespace smith
