#include "core/edit/graph_edits.h"

#include "core/base/text.h"
#include "core/edit/constant_edits.h"
#include "core/literals/string_text.h"
#include "core/tensor/constants.h"
#include "core/tensor/dimensions.h"

namespace smith {
namespace {

Failure noSuchOperator(const std::string &op, std::int64_t opset)
{
    for (int later = static_cast<int>(std::clamp<std::int64_t>(opset, 0, newestOpset()));
         later <= newestOpset(); ++later) {
        if (std::ranges::contains(standardOperators(later), op))
            return fail(
                ErrorCode::NoMatch,
                "{} exists only from opset {}, and this model uses {}; change the opset first", op,
                later, opset);
    }
    return fail(ErrorCode::NoMatch,
                "ONNX has no operator {} at opset {}; did you mean {}? A custom one goes after its "
                "domain, as in com.microsoft.Gelu",
                inQuotes(op), opset, nearestWord(op, standardOperators(opset)));
}

} // namespace

std::vector<std::string> outputNames(const Model &model, const GraphPath &graph)
{
    if (graph.isFunctionBody())
        return model.functions[*graph.function]->proto().output() | std::ranges::to<std::vector>();
    return graphAt(model, graph).outputs | std::views::transform(&ValueInfo::name) |
           std::ranges::to<std::vector>();
}

Result<std::string> findValue(const Model &model, const GraphPath &graph, const std::string &typed)
{
    for (const std::string &name :
         {typed, parseString(typed).value_or(typed), std::string(trimmed(typed))}) {
        if (const auto definition = findDefinition(model, {graph, 0}, name);
            definition && definition->graph == graph)
            return name;
    }
    const Graph &scope = graphAt(model, graph);
    if (const auto node = std::ranges::find(scope.nodes, typed, &Node::name);
        node != scope.nodes.end() && !typed.empty())
        return fail(ErrorCode::NoMatch, "{} is a node, not a value; its output is {}",
                    inQuotes(typed), printable((*node)->firstOutput()));
    auto names = definedNames(scope) | std::ranges::to<std::vector<std::string>>();
    std::ranges::sort(names);
    return fail(ErrorCode::NoMatch, "the {} has no value {}{}",
                graph.isMain() ? "main graph" : "graph", inQuotes(typed),
                names.empty() || typed.empty()
                    ? ""
                    : std::format("; did you mean {}?", printable(nearestWord(typed, names))));
}

Result<> refuseDefaultedInput(const Model &model, const std::string &name)
{
    if (positionsNamed(model.graph->inputs, name).empty() ||
        positionsNamed(model.graph->initializers, name).empty())
        return {};
    return fail(ErrorCode::Refused,
                "the input {} has a default, which fixes its type; set that tensor instead",
                inQuotes(name));
}

void forgetValues(Graph &graph, const NameSet &names)
{
    if (names.empty())
        return;
    graph.valueInfos.eraseIf(
        [&](const ValueInfo &info, std::size_t) { return names.contains(info.name()); });
    if (graph.proto().quantization_annotation().empty())
        return;
    auto &annotations = *graph.mutableProto().mutable_quantization_annotation();
    annotations.erase(std::remove_if(annotations.begin(), annotations.end(),
                                     [&](const auto &annotation) {
                                         return names.contains(annotation.tensor_name());
                                     }),
                      annotations.end());
}

Result<bool> putInOrder(Model &model, const GraphPath &graph)
{
    const SharedList<Node> nodes = graphAt(model, graph).nodes;
    const std::vector<std::size_t> order = workingOrder(graphAt(model, graph));
    if (order.size() < nodes.size())
        return fail(ErrorCode::Refused, "nodes that form a cycle have no order; see the problems");
    if (std::ranges::is_sorted(order))
        return false;
    changeGraph(model, graph, [&](Graph &copy) {
        copy.nodes = SharedList<Node>(
            order | std::views::transform([&](std::size_t position) { return nodes[position]; }) |
            std::ranges::to<std::vector>());
    });
    return true;
}

Ref<ValueInfo> declarationFor(const Analysis &analysis, const std::string &name)
{
    const Model &model = *analysis.model;
    const Definition definition = *findDefinition(model, {}, name);
    const auto positions = positionsNamed(model.graph->valueInfos, name);
    auto info = positions.empty()
                    ? std::make_shared<ValueInfo>()
                    : std::make_shared<ValueInfo>(*model.graph->valueInfos[positions.front()]);
    info->mutableProto().set_name(name);
    if (definition.kind == Definition::Kind::Initializer) {
        *info->mutableProto().mutable_type() =
            typeOfTensor(model.graph->initializers[definition.position]->proto());
        return info;
    }
    const auto slot = slotOf(model, definition, name);
    const Inferred *inferred = slot ? analysis.value(*slot).inferred : nullptr;
    if (inferred == nullptr || inferred->type.value_case() == onnx::TypeProto::VALUE_NOT_SET)
        return info;

    const onnx::TypeProto::Tensor declared = info->proto().type().tensor_type();
    onnx::TypeProto &type = *info->mutableProto().mutable_type() = inferred->type;
    if (!type.tensor_type().has_shape()) {
        if (type.has_tensor_type() && declared.has_shape())
            *type.mutable_tensor_type()->mutable_shape() = declared.shape();
        return info;
    }
    auto &sizes = *type.mutable_tensor_type()->mutable_shape()->mutable_dim();
    for (int axis = 0; axis < sizes.size(); ++axis) {
        // An expression is ours, and no name of the model's. A declared number may be stale.
        if (inferred->isExpression(sizes[axis]))
            sizes[axis].Clear();
        if (sizes[axis].value_case() == 0 && declared.shape().dim_size() == sizes.size() &&
            declared.shape().dim(axis).has_dim_param())
            sizes[axis] = declared.shape().dim(axis);
    }
    return info;
}

std::string freshNodeName(const Graph &graph, const std::string &stem)
{
    NameSet taken;
    for (const Ref<Node> &node : graph.nodes) {
        if (node->name().starts_with(stem))
            taken.insert(node->name());
    }
    std::string name = stem;
    for (int number = 2; taken.contains(name); ++number)
        name = std::format("{}_{}", stem, number);
    return name;
}

void addRequiredOutputs(const Model &model, const OperatorSchema &schema, Node &node)
{
    for (const SlotSchema &output : schema.outputs | std::views::drop(node.proto().output_size())) {
        if (output.arity == SlotSchema::Arity::Single)
            node.mutableProto().add_output(
                freshValueName(model, std::format("{}_{}", node.firstOutput(), output.name)));
    }
}

Result<> assignOperator(Model &model, const GraphPath &graph, Node &node, std::string_view name)
{
    name = trimmed(name);
    const std::size_t dot = name.rfind('.');
    std::string domain(dot == std::string_view::npos ? "" : name.substr(0, dot));
    std::string op(name.substr(dot + 1));
    if (op.empty())
        return fail(ErrorCode::BadValue, "name an operator, such as Relu");
    if (isDefaultDomain(domain)) {
        const std::int64_t opset = opsetVersion(model, graph, "").value_or(newestOpset());
        const std::vector<std::string> known = standardOperators(opset);
        const auto found = std::ranges::find_if(
            known, [&](const std::string &other) { return equalIgnoringCase(other, op); });
        if (found == known.end())
            return noSuchOperator(op, opset);
        op = *found;
        domain.clear();
    }
    node.mutableProto().set_op_type(op);
    node.mutableProto().clear_overload();
    if (!isDefaultDomain(domain) || !isDefaultDomain(node.proto().domain()))
        node.mutableProto().set_domain(domain);
    importDomain(model, graph, domain);
    return {};
}

} // namespace smith
