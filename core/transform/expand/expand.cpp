#include "core/transform/expand/expand.h"

#include "core/analysis/trials/standalone.h"
#include "core/base/text.h"
#include "core/model/from_proto.h"
#include "core/model/graph/dead_code.h"
#include "core/model/graph/substitute.h"
#include "core/model/tensor/dimensions.h"
#include "core/transform/expand/expand.pb.h"
#include "core/transform/expand/expansions.h"
#include "core/transform/expand/substitutes.h"
#include "core/transform/framework/node_selection.h"
#include "core/transform/framework/registry.h"
#include "core/transform/simplify/simplify.h"

#include <onnx/defs/function.h>
#include <onnx/defs/schema.h>

namespace smith {
namespace {

class Expander
{
public:
    Expander(GraphEditor &editor, const Analysis &analysis)
        : m_editor(editor), m_analysis(analysis), m_known(editor, analysis)
    {
        // A node's inputs may come to be made by other nodes, of which the analysis knows nothing.
        for (const GraphId graph : editor.graphs()) {
            for (const ValueId value : editor.values(graph))
                m_inferred[value] = analysis.inferred(editor, value);
        }
    }

    bool hasBody(NodeId node) const
    {
        const onnx::OpSchema *schema = standardSchema(node);
        return m_editor.calledFunction(node) ||
               ownExpansion(m_editor.node(node).key()) != nullptr ||
               (schema != nullptr &&
                (schema->HasFunction() || schema->HasContextDependentFunction()));
    }

    /// Chooses the first of its substitutes that applies, or else its body. Returns whether it has
    /// one.
    bool choose(NodeId node, const std::function<bool(OpKey)> &isOffered)
    {
        const auto isUsable = [&](const Substitute &substitute) {
            return m_editor.node(node).is({"", substitute.op}) &&
                   std::ranges::all_of(
                       substitute.needs,
                       [&](std::string_view name) { return isOffered({"", name}); }) &&
                   checkExpandable(node) && ownBody(node, substitute.rule);
        };
        if (const auto way = std::ranges::find_if(substitutes(), isUsable);
            way != substitutes().end())
            m_chosen[node] = &way->rule;
        return bodyOf(node).has_value();
    }

    Result<> expand(NodeId node)
    {
        const std::string label = m_editor.label(node);
        const auto expanded = bodyOf(node).and_then([&](const Ref<Function> &body) {
            return substitute(m_editor, {*body, node, m_editor.inputs(node), m_editor.outputs(node),
                                         attributesOf(node)});
        });
        return expanded ? expanded : failIn(label, expanded.error());
    }

private:
    std::int64_t opsetAt(NodeId node) const
    {
        return m_editor.opset(m_editor.graphOf(node)).value_or(0);
    }
    const onnx::OpSchema *standardSchema(NodeId node) const
    {
        const OpKey op = m_editor.node(node).key();
        return registeredSchema(op, m_editor.opset(m_editor.graphOf(node), op.domain).value_or(0));
    }

    onnx::TypeProto typeOf(ValueId value) const
    {
        if (const Ref<Tensor> tensor = value ? m_editor.denseTensor(value) : nullptr)
            return typeOfTensor(tensor->proto());
        const Inferred *inferred = m_inferred[value];
        return inferred != nullptr ? inferred->type : onnx::TypeProto();
    }

    // The standard's bodies refer to attributes that may be at their defaults.
    std::vector<Ref<Attribute>> attributesOf(NodeId node) const
    {
        std::vector<Ref<Attribute>> attributes = m_editor.node(node).attributes;
        if (const Ref<OperatorSchema> schema = m_editor.schema(node)) {
            for (const AttributeSchema &attribute : schema->attributes) {
                if (attribute.defaultValue)
                    attributes.push_back(makeAttribute(attribute.name, *attribute.defaultValue));
            }
        }
        return attributes;
    }

    Result<Ref<Function>> ownBody(NodeId node, const ExpansionRule &rule) const
    {
        Expansion expansion{
            m_editor, m_known, node,
            findElementType(typeOf(m_editor.input(node, 0)).tensor_type().elem_type()),
            BodyBuilder(opsetAt(node))};
        for (const ValueId input : m_editor.inputs(node)) {
            const std::string name = expansion.body.input();
            expansion.inputs.push_back(input ? name : "");
        }
        TRY_ASSIGN(const std::vector<std::string> outputs, rule(expansion));
        return expansion.body.finish(outputs);
    }

    Result<Ref<Function>> standardBody(NodeId node, const onnx::OpSchema &schema) const
    {
        const auto opset =
            static_cast<int>(m_editor.opset(m_editor.graphOf(node), schema.domain()).value_or(0));
        onnx::FunctionProto body;
        if (const onnx::FunctionProto *fixed = schema.GetFunction(opset)) {
            body = *fixed;
        } else if (const auto message = standaloneMessage(m_editor.node(node));
                   message && schema.HasContextDependentFunction()) {
            std::vector<onnx::TypeProto> types;
            for (const ValueId input : m_editor.inputs(node))
                types.push_back(typeOf(input));
            try {
                if (!schema.BuildContextDependentFunction(
                        onnx::FunctionBodyBuildContextImpl(*message, types), body, opset))
                    return fail(ErrorCode::Refused,
                                "its body depends on types or shapes that are not known");
            } catch (const std::out_of_range &) { // the body is written for a later opset
                body.Clear();
            }
        }
        if (body.node().empty())
            return fail(ErrorCode::Refused, "the standard has no body for {} at opset {}",
                        schema.Name(), opset);
        // libonnx keeps a body for as long as its operators mean the same.
        body.clear_opset_import();
        return recordOf<Function>(std::move(body));
    }

    Result<> checkExpandable(NodeId node) const
    {
        const Node &record = m_editor.node(node);
        if (record.refersToCaller())
            return fail(ErrorCode::Refused,
                        "its attributes come from its function's caller; expand the calls first");
        if (!m_analysis.reached(record.id) ||
            std::ranges::contains(m_analysis.conflicts, record.id, &Analysis::Conflict::node))
            return fail(ErrorCode::Refused, "it has an error, or follows a node that has one");
        if (opsetAt(node) < 7)
            return fail(ErrorCode::Refused, "expanding takes opset 7 or later");
        return {};
    }

    Result<Ref<Function>> bodyOf(NodeId node) const
    {
        const Node &record = m_editor.node(node);
        if (const ExpansionRule *chosen = m_chosen[node])
            return ownBody(node, *chosen);
        if (const auto function = m_editor.calledFunction(node);
            function && standardSchema(node) == nullptr)
            return m_editor.model().functions[*function];
        if (!hasBody(node))
            return fail(ErrorCode::Refused, "{} has no form in simpler operators",
                        printable(record.op()));
        TRY(checkExpandable(node));
        if (const ExpansionRule rule = ownExpansion(record.key()))
            return ownBody(node, rule);
        return standardBody(node, *standardSchema(node));
    }

    GraphEditor &m_editor;
    const Analysis &m_analysis;
    const KnownValues m_known;
    IdMap<ValueId, const Inferred *> m_inferred;
    IdMap<NodeId, const ExpansionRule *> m_chosen;
};

Result<Report> expandEach(GraphEditor &editor, Expander &expander, std::span<const NodeId> nodes,
                          EditContext &context)
{
    std::map<std::string, std::size_t> counts;
    bool hasInlined = false;
    for (std::size_t done = 0; const NodeId node : nodes) {
        TRY(context.progress.advance(done++, nodes.size()));
        if (editor.isErased(node))
            continue;
        ++counts[printable(editor.node(node).op())];
        hasInlined = hasInlined || editor.calledFunction(node);
        TRY(expander.expand(node));
    }
    if (hasInlined)
        eraseUncalledFunctions(editor);
    context.guarantee = Guarantee::SameResults;
    context.followUp = tidyNewNodes;
    if (counts.empty())
        return Report();
    return Report{action("Expanded " + joined(counts, ", ", [](const auto &entry) {
                             return formatted("{} {}", grouped(entry.second), entry.first);
                         }))};
}

} // namespace

Result<Report> expandNodes(GraphEditor &editor, std::span<const NodeId> nodes, EditContext &context)
{
    TRY_ASSIGN(const Ref<Analysis> analysis, context.provenAnalysis());
    Expander expander(editor, *analysis);
    // A selection of a whole module has nodes that are as simple as can be.
    std::vector<NodeId> expandable(std::from_range, nodes | std::views::filter([&](NodeId node) {
                                                        return expander.hasBody(node);
                                                    }));
    const std::size_t left = nodes.size() - expandable.size();
    TRY_ASSIGN(Report report,
               expandEach(editor, expander, expandable.empty() ? nodes : expandable, context));
    if (left > 0)
        report.push_back(remark(formatted("No simpler form: {}", counted(left, "node"))));
    return report;
}

Result<Report> expandOrSubstitute(GraphEditor &editor, std::span<const NodeId> nodes,
                                  const std::function<bool(OpKey)> &isOffered, EditContext &context)
{
    TRY_ASSIGN(const Ref<Analysis> analysis, context.provenAnalysis());
    Expander expander(editor, *analysis);
    std::vector<NodeId> chosen(std::from_range, nodes);
    std::erase_if(chosen, [&](NodeId node) { return !expander.choose(node, isOffered); });
    return expandEach(editor, expander, chosen, context);
}

Result<Report> expandForOpset(GraphEditor &editor, std::int64_t opset, EditContext &context)
{
    std::vector<NodeId> nodes = editor.allNodes();
    std::erase_if(nodes, [&](NodeId node) {
        const OpKey op = editor.node(node).key();
        // Before 21 its scale means something else, and before 18 it does not exist.
        const bool isLacking =
            registeredSchema(op, opset) == nullptr || (op == "GroupNormalization" && opset < 21);
        return !op.domain.empty() || !isLacking ||
               registeredSchema(op, editor.opset(editor.graphOf(node)).value_or(0)) == nullptr;
    });
    if (nodes.empty())
        return Report();
    TRY_ASSIGN(const Ref<Analysis> analysis, context.provenAnalysis());
    Expander expander(editor, *analysis);
    std::erase_if(nodes, [&](NodeId node) { return !expander.hasBody(node); });
    return expandEach(editor, expander, nodes, context);
}

namespace {

Result<Report> expand(GraphEditor &editor, const proto::Expand &edit, EditContext &context)
{
    TRY_ASSIGN(const std::vector<NodeId> nodes, resolveNodes(editor, edit.target()));
    return expandNodes(editor, nodes, context);
}
REGISTER_EDIT(expand);

} // namespace

} // namespace smith
