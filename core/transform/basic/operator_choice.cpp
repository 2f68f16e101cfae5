#include "core/transform/basic/operator_choice.h"

#include "core/base/text.h"

namespace smith {

Result<OperatorName> findOperator(const GraphIndex &index, GraphId graph, std::string_view typed)
{
    typed = trimmed(typed);
    const std::size_t dot = typed.rfind('.');
    OperatorName op{std::string(dot == std::string_view::npos ? "" : typed.substr(0, dot)),
                    std::string(typed.substr(dot + 1))};
    if (op.name.empty())
        return fail(ErrorCode::BadValue, "name an operator, such as Relu");
    if (!isDefaultDomain(op.domain))
        return op;

    const std::int64_t opset = index.opset(graph).value_or(newestOpset());
    const auto row = std::ranges::find_if(operatorTable(), [&](const OperatorFacts &facts) {
        return facts.key.domain.empty() && equalIgnoringCase(facts.key.name, op.name);
    });
    for (std::int64_t version = std::clamp<std::int64_t>(opset, 0, newestOpset());
         row != operatorTable().end() && version <= newestOpset(); ++version) {
        if (!isOffered(row->key, version))
            continue;
        if (version <= opset)
            return OperatorName{"", std::string(row->key.name)};
        return fail(ErrorCode::NoMatch,
                    "{} exists only from opset {}, and this model uses {}; change the opset first",
                    row->key.name, version, opset);
    }
    return fail(ErrorCode::NoMatch,
                "ONNX has no operator {} at opset {}; did you mean {}? A custom one goes after its "
                "domain, as in com.microsoft.Gelu",
                inQuotes(op.name), opset, nearestWord(op.name, standardOperators(opset)));
}

void addRequiredOutputs(GraphEditor &editor, NodeId node)
{
    const Ref<OperatorSchema> schema = editor.schema(node);
    if (!schema)
        return;
    for (const SlotSchema &output :
         schema->outputs | std::views::drop(editor.outputs(node).size())) {
        if (output.arity == SlotSchema::Arity::Single)
            editor.addOutput(node,
                             formatted("{}_{}", editor.node(node).firstOutput(), output.name));
    }
}

} // namespace smith
