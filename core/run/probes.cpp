#include "core/run/probes.h"

#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/tensor/constants.h"

namespace smith {
namespace {

class Prober
{
public:
    Prober(const Ref<Model> &original, const Progress &progress)
        : model(*original), m_original(original), m_progress(progress)
    {}

    Model model;

    // Nodes and outputs are only ever appended, so the paths of the original stay good.
    Result<std::string> expose(const Probe &probe)
    {
        const auto located = locateGraph(*m_original, probe.graph);
        const auto definition =
            located ? findDefinition(*m_original, {*located, 0}, probe.name) : std::nullopt;
        if (located && located->isMain() &&
            !positionsNamed(model.graph->outputs, probe.name).empty())
            return probe.name;
        if (!definition)
            return fail(ErrorCode::NoMatch, "the model has no value {}", inQuotes(probe.name));
        GraphPath graph = definition->graph;
        std::string name = probe.name;
        for (int depth = 0; !graph.isMain(); ++depth) {
            if (depth > 200)
                return fail(ErrorCode::Refused, "{} is in a function that calls itself",
                            inQuotes(probe.name));
            TRY_ASSIGN(const NodePath outer,
                       graph.isFunctionBody()
                           ? leaveFunction(graph, name)
                           : leaveSubgraph(graph, name, *definition, probe.name));
            graph = outer.graph;
            name = *nodeAt(model, outer).proto().output().rbegin();
        }
        if (positionsNamed(model.graph->outputs, name).empty())
            addOutput({}, name);
        return name;
    }

private:
    std::string freshName()
    {
        if (m_stem.empty())
            m_stem = freshValueName(model, "onnxsmith_probe");
        return std::format("{}/{}", m_stem, ++m_count);
    }

    void addOutput(const GraphPath &path, const std::string &name)
    {
        auto info = std::make_shared<ValueInfo>();
        info->mutableProto().set_name(name);
        changeGraph(model, path, [&](Graph &graph) { graph.outputs.append(info); });
    }

    // Without a source, the node is a Constant. An inner graph's output has to be a value of its
    // own.
    std::string addNode(const GraphPath &path, const std::string &source,
                        const Ref<Tensor> &constant = {})
    {
        auto node = std::make_shared<Node>();
        node->mutableProto().set_op_type(constant ? "Constant" : "Identity");
        node->mutableProto().add_output(freshName());
        if (constant)
            node->attributes.push_back(makeAttribute("value", constant));
        else
            node->mutableProto().add_input(source);
        changeGraph(model, path, [&](Graph &graph) { graph.nodes.append(node); });
        return node->proto().output(0);
    }

    void addNodeOutput(const NodePath &path, std::size_t position)
    {
        changeNode(model, path, [&](Node &node) {
            while (std::cmp_less_equal(node.proto().output_size(), position))
                node.mutableProto().add_output(freshName());
        });
    }

    Result<NodePath> leaveFunction(const GraphPath &body, const std::string &name)
    {
        const std::string output = addNode(body, name);
        Ref<Function> &function = model.functions[*body.function];
        const auto position = static_cast<std::size_t>(function->proto().output_size());
        function =
            changedCopy(*function, [&](Function &copy) { copy.mutableProto().add_output(output); });
        std::vector<NodePath> calls;
        forEachNode(*m_original, [&](const GraphPath &graph, std::size_t at, const Node &node) {
            if (findCalledFunction(*m_original, node) == body.function)
                calls.push_back({graph, at});
        });
        if (calls.empty())
            return fail(ErrorCode::Refused, "{} is in a function that nothing calls",
                        inQuotes(name));
        for (const NodePath &call : calls)
            addNodeOutput(call, position);
        return calls.front();
    }

    Result<NodePath> leaveSubgraph(const GraphPath &graph, const std::string &name,
                                   const Definition &definition, const std::string &probed)
    {
        NodePath owner = graph.owner();
        const Node &node = nodeAt(*m_original, owner);
        if (!isDefaultDomain(node.proto().domain()) ||
            (!node.is("If") && !node.is("Loop") && !node.is("Scan")))
            return fail(ErrorCode::Refused, "{} is inside a {}, from which no value can be led out",
                        inQuotes(probed), printable(node.op()));
        // A Loop keeps its body's first output, the condition, to itself.
        const std::size_t position =
            graphAt(model, graph).outputs.size() - (node.is("Loop") ? 1 : 0);
        if (position == SIZE_MAX)
            return fail(ErrorCode::Refused, "the body of the Loop around {} has no outputs",
                        inQuotes(probed));
        addOutput(graph, addNode(graph, name));
        addNodeOutput(owner, position);
        for (const auto &[index, attribute] : node.attributes | std::views::enumerate) {
            const auto at = static_cast<std::size_t>(index);
            if (attribute->graph && at != graph.steps.back().attribute) {
                TRY_ASSIGN(const Ref<Tensor> nothing, emptyTensorLike(definition, probed));
                const GraphPath other = owner.graph.child({owner.position, at, 0});
                addOutput(other, addNode(other, {}, nothing));
            } else if (attribute->name().starts_with("scan_output_")) {
                changeNode(model, owner, [&](Node &copy) {
                    copy.attributes[at] = changedCopy(*copy.attributes[at], [](Attribute &list) {
                        list.mutableProto().add_ints(0);
                    });
                });
            }
        }
        return owner;
    }

    Result<Ref<Tensor>> emptyTensorLike(const Definition &definition, const std::string &name)
    {
        if (!m_analysis) {
            TRY_ASSIGN(m_analysis, analyze(m_original, m_progress));
        }
        const int type = declaredOrInferredType(definition, name);
        if (type == 0)
            return fail(ErrorCode::Refused, "{} is in a branch, and is no tensor of a known type",
                        inQuotes(name));
        auto tensor = std::make_shared<Tensor>();
        tensor->mutableProto().set_data_type(type);
        tensor->mutableProto().add_dims(0);
        return tensor;
    }

    int declaredOrInferredType(const Definition &definition, const std::string &name) const
    {
        const auto slot = slotOf(*m_original, definition, name);
        const Inferred *inferred = slot ? m_analysis->value(*slot).inferred : nullptr;
        const onnx::TypeProto *type =
            inferred != nullptr ? &inferred->type
                                : declaredType(graphAt(*m_original, definition.graph), name);
        return type != nullptr ? type->tensor_type().elem_type() : 0;
    }

    Ref<Model> m_original;
    const Progress &m_progress;
    Ref<Analysis> m_analysis;
    std::string m_stem;
    int m_count = 0;
};

} // namespace

Result<Probe> findProbe(const Model &model, const std::string &typed)
{
    const auto inMain = findValue(model, {}, typed);
    if (inMain)
        return Probe{model.graph->id, *inMain};
    std::vector<Probe> found;
    forEachGraph(model, [&](const GraphPath &path, const Graph &graph) {
        if (const auto definition = findDefinition(model, {path, 0}, typed);
            definition && definition->graph == path)
            found.push_back({graph.id, typed});
    });
    if (found.size() > 1)
        return fail(ErrorCode::NoMatch, "{} graphs have a value {}; choose one in the window",
                    found.size(), inQuotes(typed));
    return found.empty() ? Result<Probe>(Failure(inMain.error())) : found.front();
}

Result<ProbedModel> withProbes(const Ref<Model> &model, std::span<const Probe> probes,
                               const Progress &progress)
{
    if (probes.empty())
        return ProbedModel{model};
    Prober prober(model, progress);
    std::vector<std::string> outputs;
    for (const Probe &probe : probes) {
        TRY_ASSIGN(outputs.emplace_back(), prober.expose(probe));
    }
    return ProbedModel{std::make_shared<const Model>(std::move(prober.model)), std::move(outputs)};
}

} // namespace smith
