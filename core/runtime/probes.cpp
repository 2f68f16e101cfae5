#include "core/runtime/probes.h"

#include "core/analysis/analysis.h"
#include "core/analysis/query/find_value.h"
#include "core/base/text.h"
#include "core/model/graph/graph_editor.h"

namespace smith {
namespace {

class Prober
{
public:
    Prober(GraphEditor &editor, const Progress &progress) : m_editor(editor), m_progress(progress)
    {}

    // Returns the name of the output that gives the value.
    Result<std::string> expose(const Probe &probe)
    {
        const GraphId main = m_editor.mainGraph();
        const auto path = probe.graph == m_editor.graph(main).id
                              ? GraphPath()
                              : locateGraph(m_editor.model(), probe.graph);
        const ValueId probed =
            path ? m_editor.find(m_editor.graphAt(*path), probe.name) : ValueId();
        // The runtime has the last word on an output that nothing defines.
        if (!probed && path == GraphPath() &&
            !positionsNamed(m_editor.graph(main).outputs, probe.name).empty())
            return probe.name;
        if (!probed)
            return fail(ErrorCode::NoMatch, "the model has no value {}", inQuotes(probe.name));
        ValueId value = probed;
        for (int depth = 0; m_editor.graphOf(value) != main; ++depth) {
            if (depth > 200)
                return fail(ErrorCode::Refused, "{} is in a function that calls itself",
                            inQuotes(probe.name));
            TRY_ASSIGN(value, m_editor.ownerOf(m_editor.graphOf(value))
                                  ? leaveSubgraph(value, probed)
                                  : leaveFunction(value));
        }
        if (!m_editor.isDeclaredAs(value, Role::Output))
            m_editor.addToInterface(main, Role::Output, untypedDeclaration(m_editor.name(value)));
        return std::string(m_editor.name(value));
    }

private:
    static constexpr const char *stem = "onnxsmith_probe";

    // An inner graph's output has to be a value of its own. Returns the position that it gets.
    std::size_t addOutput(GraphId graph, NewNode maker)
    {
        const ValueId value = m_editor.output(m_editor.create({graph}, std::move(maker)));
        m_editor.addToInterface(graph, Role::Output, untypedDeclaration(m_editor.name(value)));
        return m_editor.declarations(graph, Role::Output).size() - 1;
    }

    ValueId outputAt(NodeId node, std::size_t position)
    {
        while (m_editor.outputs(node).size() <= position)
            m_editor.addOutput(node, stem);
        return m_editor.output(node, position);
    }

    Result<ValueId> leaveFunction(ValueId value)
    {
        const GraphId body = m_editor.graphOf(value);
        const std::size_t position = addOutput(body, {"Identity", {value}, stem});
        std::vector<ValueId> results;
        for (const NodeId node : m_editor.allNodes()) {
            if (m_editor.calledFunction(node) == m_editor.pathOf(body).function)
                results.push_back(outputAt(node, position));
        }
        if (results.empty() || !results.front())
            return fail(ErrorCode::Refused, "{} is in a function that nothing calls",
                        inQuotes(m_editor.name(value)));
        return results.front();
    }

    Result<ValueId> leaveSubgraph(ValueId value, ValueId probed)
    {
        const GraphId graph = m_editor.graphOf(value);
        const NodeId owner = m_editor.ownerOf(graph);
        const Node &node = m_editor.node(owner);
        if (!node.is("If") && !node.is("Loop") && !node.is("Scan"))
            return fail(ErrorCode::Refused, "{} is inside a {}, from which no value can be led out",
                        inQuotes(m_editor.name(probed)), printable(node.op()));
        // A Loop keeps its body's first output, the condition, to itself.
        const std::size_t position =
            addOutput(graph, {"Identity", {value}, stem}) - (node.is("Loop") ? 1 : 0);
        if (position == SIZE_MAX ||
            (position < m_editor.outputs(owner).size() && !m_editor.output(owner, position)))
            return fail(ErrorCode::Refused, "the outputs of the {} around {} do not fit its body",
                        node.op(), inQuotes(m_editor.name(probed)));
        for (const GraphId other : m_editor.subgraphs(owner)) {
            if (other == graph)
                continue;
            TRY_ASSIGN(const Ref<Tensor> nothing, emptyTensorLike(probed));
            addOutput(other, {"Constant", {}, stem, {makeAttribute("value", nothing)}});
        }
        m_editor.update(owner, [](Node &draft) {
            for (Ref<Attribute> &attribute : draft.attributes) {
                if (attribute->name().starts_with("scan_output_"))
                    attribute = changedCopy(
                        *attribute, [](Attribute &list) { list.mutableProto().add_ints(0); });
            }
        });
        return outputAt(owner, position);
    }

    Result<Ref<Tensor>> emptyTensorLike(ValueId value)
    {
        if (!m_analysis) {
            TRY_ASSIGN(m_analysis, inferTypes(m_editor.snapshot(), m_progress));
        }
        const Inferred *inferred = m_analysis->inferred(m_editor, value);
        const onnx::TypeProto *type =
            inferred != nullptr ? &inferred->type : m_editor.declaredType(value);
        if (type == nullptr || type->tensor_type().elem_type() == 0)
            return fail(ErrorCode::Refused, "{} is in a branch, and is no tensor of a known type",
                        inQuotes(m_editor.name(value)));
        auto tensor = std::make_shared<Tensor>();
        tensor->mutableProto().set_data_type(type->tensor_type().elem_type());
        tensor->mutableProto().add_dims(0);
        return tensor;
    }

    GraphEditor &m_editor;
    const Progress &m_progress;
    Ref<Analysis> m_analysis;
};

} // namespace

Result<Probe> findProbe(const Model &model, const std::string &typed)
{
    const GraphIndex index(model);
    const auto inMain = findValue(index, index.mainGraph(), typed);
    if (inMain)
        return Probe{model.graph->id, std::string(index.name(*inMain))};
    std::vector<Probe> found;
    for (const GraphId graph : index.graphs()) {
        if (const ValueId value = index.find(graph, typed); value && index.graphOf(value) == graph)
            found.push_back({index.graph(graph).id, typed});
    }
    if (found.size() > 1)
        return fail(ErrorCode::NoMatch, "{} graphs have a value {}; choose one in the window",
                    found.size(), inQuotes(typed));
    return found.empty() ? Result<Probe>(Failure(inMain.error())) : found.front();
}

Result<ProbedModel> withProbes(const Ref<Model> &model, std::span<const Probe> probes,
                               const Progress &progress)
{
    GraphEditor editor(model);
    Prober prober(editor, progress);
    ProbedModel probed;
    for (const Probe &probe : probes) {
        TRY_ASSIGN(probed.outputs.emplace_back(), prober.expose(probe));
    }
    TRY_ASSIGN(const Committed committed, editor.commit());
    probed.model = committed.model;
    return probed;
}

} // namespace smith
