#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/renaming.h"
#include "core/edit/target.h"

namespace smith {
namespace {

// In the module of the node that it follows.
std::string nameAfter(const Model &model, const GraphPath &graph, const Definition &source,
                      const std::string &op)
{
    const std::string_view before = source.kind == Definition::Kind::Node
                                        ? std::string_view(nodeAt(model, source.node()).name())
                                        : "";
    return freshNodeName(graphAt(model, graph),
                         std::string(before.substr(0, before.rfind('/') + 1)) + op);
}

// An output keeps its name, so the value that had it takes another.
Result<> takeOverName(Model &model, const Definition &source, const std::string &value, Node &node)
{
    if (source.kind != Definition::Kind::Node)
        return fail(ErrorCode::Refused,
                    "{} is an output that no node computes, so there is no place in between",
                    inQuotes(value));
    const std::string earlier =
        freshValueName(model, std::format("{}_before_{}", value, node.op()));
    changeNode(model, source.node(), [&](Node &producer) {
        std::ranges::replace(*producer.mutableProto().mutable_output(), value, earlier);
    });
    node.mutableProto().set_input(0, earlier);
    node.mutableProto().set_output(0, value);
    return {};
}

// Returns where the node goes.
Result<NodePath> makeRoom(Model &model, const proto::InsertNode &edit, Node &node)
{
    TRY_ASSIGN(const std::optional<NodePath> reader, edit.has_before()
                                                         ? resolveOneNode(model, edit.before())
                                                         : Result<std::optional<NodePath>>());
    TRY_ASSIGN(const GraphPath graph, reader ? reader->graph : resolveGraph(model, edit.scope()));
    if (reader && !std::ranges::contains(nodeAt(model, *reader).proto().input(), edit.after()))
        return fail(ErrorCode::NoMatch, "{} does not read {}", nodeLabel(model, *reader),
                    inQuotes(edit.after()));
    TRY_ASSIGN(const std::string value,
               reader ? edit.after() : findValue(model, graph, edit.after()));
    const Definition source =
        findDefinition(model, reader.value_or(NodePath{graph, 0}), value).value_or(Definition());

    TRY(assignOperator(model, graph, node, edit.op()));
    node.mutableProto().set_name(nameAfter(model, graph, source, node.op()));
    node.mutableProto().add_input(value);
    node.mutableProto().add_output(freshValueName(model, std::format("{}_{}", value, node.op())));
    const std::string output(node.firstOutput());
    if (reader) {
        changeNode(model, *reader, [&](Node &copy) {
            std::ranges::replace(*copy.mutableProto().mutable_input(), value, output);
        });
        return *reader;
    }
    Result<> outcome;
    if (std::ranges::contains(outputNames(model, graph), value))
        outcome = takeOverName(model, source, value, node);
    else
        changeGraph(model, graph,
                    [&](Graph &copy) { outcome = redirectReads(copy, {{value, output}}); });
    TRY(std::move(outcome));
    return NodePath{graph, source.kind == Definition::Kind::Node ? source.position + 1 : 0};
}

} // namespace

Result<Changes> insertNode(Model &model, const proto::InsertNode &edit)
{
    const auto node = std::make_shared<Node>();
    node->id = model.newId();
    TRY_ASSIGN(NodePath path, makeRoom(model, edit, *node));
    if (const Ref<OperatorSchema> schema = findSchema(model, path.graph, *node)) {
        if (schema->inputs.empty())
            return fail(ErrorCode::Refused, "{} has no input, so it cannot follow a value",
                        printable(node->op()));
        addRequiredOutputs(model, *schema, *node);
    }
    changeGraph(model, path.graph, [&](Graph &graph) { graph.nodes.insert(path.position, node); });

    Changes changes{{.node = node->id,
                     .deed = std::format("Inserted {} after {}", printable(node->name()),
                                         printable(edit.after()))}};
    for (const auto &request : edit.assignment()) {
        const auto change = assignParameter(model, path, request);
        if (!change)
            return failIn(printable(node->op()), change.error());
        changes.push_back(*change);
    }
    return changes;
}

} // namespace smith
