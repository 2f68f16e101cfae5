// A call becomes the nodes of its function, where the model then has no more nodes than before.
#include "core/operators/operator_facts.h"
#include "core/passes/dead_code.h"
#include "core/simplify/inline_graph.h"
#include "core/simplify/simplify_passes.h"

namespace smith {
namespace {

bool isReference(const Ref<Attribute> &attribute)
{
    return !attribute->proto().ref_attr_name().empty();
}

bool canInline(const Rewriter &rewriter, NodeId call, std::size_t function)
{
    const GraphIndex &graph = rewriter.graph();
    const onnx::FunctionProto &callee = graph.model().functions[function]->proto();
    // The header stays as it is, and a standard operator goes before a function of its name.
    const auto isImported = [&](const onnx::OperatorSetIdProto &import) {
        const std::string_view domain = OpKey(import.domain(), {}).domain;
        return graph.opset(graph.mainGraph(), domain) == import.version();
    };
    const auto refersFromWithin = [&](NodeId node) {
        return std::ranges::any_of(graph.nodesWithin(node), [&](NodeId inner) {
            return std::ranges::any_of(graph.node(inner).attributes, isReference);
        });
    };
    const GraphId body = graph.bodyOf(function);
    return rewriter.mayChange(call) && !graph.pathOf(graph.graphOf(call)).function &&
           !graph.node(call).hasSubgraphs() && !factsOf(graph.node(call).key()).isKnown() &&
           std::ranges::all_of(callee.opset_import(), isImported) &&
           std::cmp_less_equal(graph.outputs(call).size(), callee.output_size()) &&
           std::ranges::none_of(graph.nodes(body), refersFromWithin) && isMovable(rewriter, body);
}

// A reference to an attribute that neither the call nor the function gives vanishes.
void bindAttributes(Node &copy, const Node &call, const Function &function)
{
    std::vector<Ref<Attribute>> given = call.attributes;
    given.append_range(function.defaults);
    for (Ref<Attribute> &attribute : copy.attributes) {
        if (!isReference(attribute))
            continue;
        const auto found =
            std::ranges::find(given, attribute->proto().ref_attr_name(), &Attribute::name);
        attribute = found == given.end() ? nullptr : changedCopy(**found, [&](Attribute &bound) {
            bound.mutableProto().set_name(attribute->name());
        });
    }
    std::erase(copy.attributes, nullptr);
}

} // namespace

Result<std::size_t> inlineFunctions(Rewriter &rewriter)
{
    GraphEditor &editor = rewriter.editor();
    if (editor.model().functions.empty())
        return 0;
    std::map<std::size_t, std::vector<NodeId>> calls;
    for (const NodeId node : editor.allNodes()) {
        if (const auto function = editor.calledFunction(node))
            calls[*function].push_back(node);
    }
    const GraphIndex source(*editor.snapshot());
    std::size_t count = 0;
    for (const auto &[function, callers] : calls) {
        const GraphId body = source.bodyOf(function);
        std::size_t size = 0;
        for (const NodeId node : source.nodes(body))
            size += source.node(node).is("Constant") ? 0 : 1 + source.nodesWithin(node).size();
        if (size * callers.size() > size + callers.size() ||
            !std::ranges::all_of(callers,
                                 [&](NodeId call) { return canInline(rewriter, call, function); }))
            continue;
        for (const NodeId call : callers) {
            if (editor.isErased(call))
                continue;
            ValueMap inputs;
            for (const auto &[slot, formal] :
                 source.declaredValues(body, Role::Input) | std::views::enumerate)
                inputs[formal] = editor.input(call, static_cast<std::size_t>(slot));
            const Node record = editor.node(call);
            TRY_ASSIGN(const std::vector<NodeId> copies,
                       inlineGraph(rewriter, call, source, body, std::move(inputs)));
            for (const NodeId copy :
                 copies | std::views::filter([&](NodeId node) { return !editor.isErased(node); }))
                editor.update(copy, [&](Node &draft) {
                    bindAttributes(draft, record, *source.model().functions[function]);
                });
            ++count;
        }
    }
    if (count > 0)
        eraseUncalledFunctions(editor);
    return count;
}

} // namespace smith
