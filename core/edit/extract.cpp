#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/pruning.h"
#include "core/edit/target.h"
#include "core/literals/type_parser.h"
#include "core/model/summary.h"
#include "core/tensor/type_text.h"

namespace smith {
namespace {

Result<Ref<ValueInfo>> inputFor(const Model &model, const proto::Extract::Input &request,
                                const AnalysisBefore &analysis)
{
    TRY_ASSIGN(const std::string name, findValue(model, {}, request.name()));
    const auto listed = positionsNamed(model.graph->inputs, name);
    if (request.has_type()) {
        auto info = std::make_shared<ValueInfo>();
        info->mutableProto().set_name(name);
        TRY_ASSIGN(*info->mutableProto().mutable_type(), parseType(request.type()));
        return info;
    }
    if (!listed.empty())
        return model.graph->inputs[listed.front()];
    TRY_ASSIGN(const Ref<Analysis> known, analysis());
    Ref<ValueInfo> info = declarationFor(*known, name);
    if (!info->proto().has_type())
        return fail(ErrorCode::Refused,
                    "the type of {} is not known; give it, as in {}=float32[1,64]", inQuotes(name),
                    printable(name));
    return info;
}

Result<Ref<ValueInfo>> outputFor(const Model &model, const std::string &typed,
                                 const AnalysisBefore &analysis)
{
    TRY_ASSIGN(const std::string name, findValue(model, {}, typed));
    if (const auto listed = positionsNamed(model.graph->outputs, name); !listed.empty())
        return model.graph->outputs[listed.front()];
    TRY_ASSIGN(const Ref<Analysis> known, analysis());
    return declarationFor(*known, name);
}

// What defined the value gives way to the input. A node may still be needed for its other outputs.
void detach(Model &model, const std::string &name)
{
    const Definition definition = *findDefinition(model, {}, name);
    if (definition.kind == Definition::Kind::Node) {
        const std::string unused = freshValueName(model, name + "_unused");
        changeNode(model, definition.node(), [&](Node &node) {
            std::ranges::replace(*node.mutableProto().mutable_output(), name, unused);
        });
    }
    changeGraph(model, {}, [&](Graph &graph) {
        const auto erase = [&](auto &list) {
            for (const std::size_t position : positionsNamed(list, name) | std::views::reverse)
                list.erase(position);
        };
        erase(graph.initializers);
        erase(graph.sparseInitializers);
        erase(graph.inputs);
        erase(graph.valueInfos);
    });
}

std::string listedValues(const auto &values)
{
    return elided(joined(values, ", ",
                         [](const Ref<ValueInfo> &info) {
                             return std::format("{} {}", printable(info->name()),
                                                formatType(info->proto().type()));
                         }),
                  600);
}

} // namespace

Result<proto::Extract> boundaryOf(const Model &model, const proto::Target &target)
{
    TRY_ASSIGN(const std::vector<NodePath> paths, resolveTarget(model, target));
    const Graph &graph = *model.graph;
    std::vector<bool> isKept(graph.nodes.size());
    for (const NodePath &path : paths) {
        if (path.graph.isMain())
            isKept[path.position] = true;
    }
    const NameSet constants = constantNames(graph);
    const Producers producers = producersOf(graph);
    NameSet readInside;
    NameSet readOutside(graph.nodes.size());
    proto::Extract boundary;
    for (std::size_t position = 0; const Ref<Node> &node : graph.nodes) {
        forEachRead(*node, [&, isInside = isKept[position++]](std::string_view name) {
            const auto producer = producers.find(name);
            if ((isInside ? readInside : readOutside).insert(name).second && isInside &&
                !constants.contains(name) &&
                (producer == producers.end() || !isKept[producer->second]))
                boundary.add_input()->set_name(name);
        });
    }
    for (const Ref<ValueInfo> &output : graph.outputs)
        readOutside.insert(output->name());
    for (const NodePath &path :
         paths | std::views::filter([](const NodePath &one) { return one.graph.isMain(); })) {
        const Node &node = nodeAt(model, path);
        for (const std::string &name : node.proto().output()) {
            if (!name.empty() && !constants.contains(name) &&
                (readOutside.contains(name) ||
                 (name == node.firstOutput() && !readInside.contains(name))))
                boundary.add_output(name);
        }
    }
    if (boundary.output().empty())
        return fail(ErrorCode::Refused,
                    "choose nodes of the main graph that compute something from its inputs");
    return boundary;
}

Result<Changes> extract(Model &model, const proto::Extract &edit, const AnalysisBefore &analysis)
{
    if (!model.trainingInfos.empty())
        return fail(ErrorCode::Refused, "a model with training information cannot be cut, since "
                                        "its algorithm needs the whole graph");
    TRY_ASSIGN(const proto::Extract cut, edit.has_keep() ? boundaryOf(model, edit.keep()) : edit);
    if (cut.input().empty() && cut.output().empty())
        return fail(ErrorCode::Usage, "name the values at which to cut: inputs, outputs or both");
    const Ref<Graph> before = model.graph;
    std::vector<Ref<ValueInfo>> inputs;
    std::vector<Ref<ValueInfo>> outputs;
    const auto addOnce = [](std::vector<Ref<ValueInfo>> &list, const Ref<ValueInfo> &info) {
        if (!std::ranges::contains(list, info->name(), &ValueInfo::name))
            list.push_back(info);
    };
    for (const auto &request : cut.input())
        TRY(inputFor(model, request, analysis)
                .transform(std::bind_front(addOnce, std::ref(inputs))));
    for (const std::string &name : cut.output())
        TRY(outputFor(model, name, analysis)
                .transform(std::bind_front(addOnce, std::ref(outputs))));

    for (const Ref<ValueInfo> &input : inputs)
        detach(model, input->name());
    changeGraph(model, {}, [&](Graph &graph) {
        for (std::size_t position = 0; position < inputs.size(); ++position)
            graph.inputs.insert(position, inputs[position]);
        if (!outputs.empty())
            graph.outputs = SharedList<ValueInfo>(outputs);
    });
    const Pruned pruned = dropUnneeded(model);
    for (const Ref<ValueInfo> &input : inputs) {
        if (findUses(model, {}, input->name(), 1).empty())
            return fail(ErrorCode::Refused,
                        "no output depends on {}, so the model cannot start there",
                        inQuotes(input->name()));
    }
    NameSet read;
    const std::function<void(std::string_view)> note =
        [&, listed = model.graph->inputs | std::views::transform([](const Ref<ValueInfo> &info) {
                         return std::string_view(info->name());
                     }) |
                     std::ranges::to<NameSet>()](std::string_view name) {
            if (listed.contains(name))
                read.insert(name);
        };
    const Ref<Graph> pruning = model.graph;
    for (const Ref<Node> &node : pruning->nodes)
        forEachRead(*node, note);
    std::ranges::for_each(pruning->outputs, note, &ValueInfo::name);
    changeGraph(model, {}, [&](Graph &graph) {
        graph.inputs.eraseIf(
            [&](const ValueInfo &input, std::size_t) { return !read.contains(input.name()); });
    });

    const Graph &graph = *model.graph;
    const bool isChanged = !pruned.isEmpty() || !std::ranges::equal(graph.inputs, before->inputs) ||
                           !std::ranges::equal(graph.outputs, before->outputs);
    Changes changes{
        deedOf(isChanged ? std::format("Cut the model to {}, dropping {}",
                                       counted(graph.nodes.size(), "node"), describePruned(pruned))
                         : "The model starts and ends there already",
               isChanged)};
    changes.push_back(deedOf("Inputs: " + listedValues(realInputs(graph)), false));
    changes.push_back(deedOf("Outputs: " + listedValues(graph.outputs), false));
    return changes;
}

} // namespace smith
