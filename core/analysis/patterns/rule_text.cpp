#include "core/analysis/patterns/rule_text.h"

#include "core/analysis/symbolic/fold_constant.h"
#include "core/base/text.h"
#include "core/io/text/onnxtxt_printer.h"
#include "core/io/text/readable_text.h"
#include "core/model/graph/fresh_names.h"
#include "core/model/graph/topological_order.h"
#include "core/model/tensor/tensor_values.h"

namespace smith {
namespace {

class RuleWriter
{
public:
    RuleWriter(const GraphIndex &index, std::span<const NodeId> nodes)
        : m_index(index), m_chosen(nodes.begin(), nodes.end())
    {}

    Result<> add(NodeId id)
    {
        const Node &node = m_index.node(id);
        if (node.hasSubgraphs())
            return fail(ErrorCode::Refused, "{} has a subgraph, which a rule cannot have",
                        m_index.label(id));
        if (foldConstant(m_index, m_index.output(id)))
            return {};
        TRY_ASSIGN(ReadableNode readable, readableNode(node));
        onnx::NodeProto message;
        message.set_op_type(node.op());
        message.set_domain(node.key().domain);
        *message.mutable_attribute() = std::move(*readable.message.mutable_attribute());
        for (const ValueId input : m_index.inputs(id))
            message.add_input(input ? nameOfRead(input) : "");
        for (const ValueId output : m_index.outputs(id)) {
            const bool leaves =
                output &&
                (!std::ranges::all_of(m_index.uses(output),
                                      [&](NodeSlot use) { return m_chosen.contains(use.node); }) ||
                 m_index.isDeclaredAs(output, Role::Output) ||
                 (!m_index.isUsed(output) && output == m_index.output(id)));
            message.add_output(
                output ? m_names[output] = m_fresh.claim(leaves ? "y" : lowered(node.op())) : "");
            if (leaves)
                m_outputs.push_back(m_names[output]);
        }
        *m_body.add_node() = std::move(message);
        return {};
    }

    Result<std::string> text() const
    {
        if (m_outputs.empty())
            return fail(ErrorCode::Refused, "select a node that is no constant");
        const std::string graph = asOnnxtxt(m_body);
        const std::string rest =
            formatted(" ({}) => ({}) {}", joined(m_inputs, ", "), joined(m_outputs, ", "),
                      trimmed(std::string_view(graph).substr(graph.find('{'))));
        return formatted("find{}\n\nreplace{}\n", rest, rest);
    }

private:
    std::string nameOfRead(ValueId value)
    {
        const auto [entry, isNew] = m_names.try_emplace(value);
        if (!isNew)
            return entry->second;
        constexpr std::uint64_t mostSpelledOut = 8;
        const Ref<Tensor> tensor = m_index.constancy(value) == Constancy::Constant
                                       ? foldConstant(m_index, value)
                                       : nullptr;
        const auto values = tensor && elementCount(tensor->proto().dims()) <= mostSpelledOut
                                ? readTensorValues(*tensor)
                                : Failure(Error{});
        const auto typed =
            values ? protoWithData({}, dataOf(*values), DataForm::Typed) : Failure(Error{});
        entry->second = m_fresh.claim(typed ? "k" : (tensor ? "w" : "x"));
        if (!typed)
            return m_inputs.emplace_back(entry->second);
        onnx::NodeProto &constant = *m_body.add_node();
        constant.set_op_type("Constant");
        constant.add_output(entry->second);
        onnx::AttributeProto &attribute = *constant.add_attribute();
        attribute.set_name("value");
        attribute.set_type(onnx::AttributeProto::TENSOR);
        *attribute.mutable_t() = *typed;
        return entry->second;
    }

    const GraphIndex &m_index;
    const absl::flat_hash_set<NodeId> m_chosen;
    FreshNames m_fresh{[](const std::string &) { return false; }};
    absl::flat_hash_map<ValueId, std::string> m_names;
    std::vector<std::string> m_inputs;
    std::vector<std::string> m_outputs;
    onnx::GraphProto m_body;
};

} // namespace

Result<std::string> ruleForNodes(const GraphIndex &index, std::span<const NodeId> nodes)
{
    const GraphId graph = index.graphOf(nodes.front());
    if (std::ranges::any_of(nodes, [&](NodeId node) { return index.graphOf(node) != graph; }))
        return fail(ErrorCode::Refused, "a rule's nodes have to be in one graph");
    const absl::flat_hash_set<NodeId> chosen(nodes.begin(), nodes.end());
    RuleWriter writer(index, nodes);
    for (const NodeId node : topologicalOrder(index, graph).nodes) {
        if (chosen.contains(node))
            TRY(writer.add(node));
    }
    return writer.text();
}

} // namespace smith
