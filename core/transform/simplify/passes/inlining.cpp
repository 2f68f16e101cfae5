// Puts the nodes of a branch or of a function in the place of the node that runs them.
#include "core/model/graph/dead_code.h"
#include "core/model/graph/substitute.h"
#include "core/model/operators/operator_facts.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {

namespace {

// Whether nothing in the graph, at any depth, keeps its nodes from being moved.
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

std::optional<bool> conditionOf(const Rewriter &rewriter, ValueId condition)
{
    if (const auto numbers = rewriter.reals(condition); numbers && numbers->size() == 1)
        return numbers->front() != 0;
    double number = 0;
    const auto data = rewriter.provenData(condition);
    if (!data || data->count() != 1 || !data->readNumbers(0, {&number, 1}))
        return std::nullopt;
    return number != 0;
}

GraphId takenBranch(const Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const auto condition =
        rewriter.is(node, "If") ? conditionOf(rewriter, graph.input(node, 0)) : std::nullopt;
    if (!condition)
        return {};
    const auto position = findAttribute(
        graph.node(node), *condition ? "then_branch" : "else_branch", onnx::AttributeProto::GRAPH);
    if (!position)
        return {};
    const GraphId branch = graph.graphAt(
        graph.pathOf(graph.graphOf(node)).child({graph.positionOf(node), *position, 0}));
    const bool fits = graph.graph(branch).inputs.empty() &&
                      graph.graph(branch).outputs.size() == graph.outputs(node).size();
    return fits && isMovable(rewriter, branch) ? branch : GraphId();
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
    const GraphId body = graph.bodyOf(function);
    return rewriter.mayChange(call) && !graph.pathOf(graph.graphOf(call)).function &&
           !graph.node(call).hasSubgraphs() && !factsOf(graph.node(call).key()).isKnown() &&
           std::ranges::all_of(callee.opset_import(), isImported) &&
           std::cmp_less_equal(graph.outputs(call).size(), callee.output_size()) &&
           isMovable(rewriter, body);
}

} // namespace

// An If whose condition never varies becomes the branch that it takes.
Result<std::size_t> inlineBranches(Rewriter &rewriter)
{
    const GraphIndex &graph = rewriter.graph();
    const GraphIndex source(*rewriter.editor().snapshot());
    std::size_t count = 0;
    // An outer If comes first, and takes those within it along for the next round.
    for (const NodeId node : graph.allNodes()) {
        const GraphId branch = takenBranch(rewriter, node);
        if (!branch)
            continue;
        // The branch is a function of the values that it captures.
        Function function{{}, source.graph(source.graphAt(graph.pathOf(branch)))};
        ValueIds captures;
        for (const ValueId value : source.captures(source.nodeAt(graph.pathOf(node)))) {
            function.mutableProto().add_input(source.name(value));
            captures.push_back(graph.find(graph.graphOf(node), source.name(value)));
        }
        for (const Ref<ValueInfo> &output : function.body.outputs)
            function.mutableProto().add_output(output->name());
        TRY(substitute(rewriter.editor(),
                       {.function = function,
                        .anchor = node,
                        .inputs = captures,
                        .outputs = graph.outputs(node),
                        .isBranch = true,
                        .mayErase = std::bind_front(&Rewriter::mayErase, &rewriter)}));
        ++count;
    }
    return count;
}

// A call becomes the nodes of its function, where the model then has no more nodes than before.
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

    std::size_t count = 0;
    for (const auto &[function, callers] : calls) {
        const GraphId body = editor.bodyOf(function);
        std::size_t size = 0;
        for (const NodeId node : editor.nodes(body))
            size += editor.node(node).is("Constant") ? 0 : 1 + editor.nodesWithin(node).size();
        if (size * callers.size() > size + callers.size() ||
            !std::ranges::all_of(callers,
                                 [&](NodeId call) { return canInline(rewriter, call, function); }))
            continue;
        for (const NodeId call : callers) {
            if (editor.isErased(call))
                continue;
            TRY(substitute(editor, {*editor.model().functions[function], call, editor.inputs(call),
                                    editor.outputs(call), editor.node(call).attributes}));
            ++count;
        }
    }
    if (count > 0)
        eraseUncalledFunctions(editor);
    return count;
}

} // namespace smith
