#include "core/base/text.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/tensor/type_text.h"

namespace smith {
namespace {

Result<std::size_t> positionIn(const SharedList<ValueInfo> &list, const std::string &name,
                               std::string_view noun)
{
    if (const auto found = positionsNamed(list, name); !found.empty())
        return found.front();
    return fail(ErrorCode::NoMatch, "the model has no {} {}; it has {}", noun, inQuotes(name),
                elided(joined(list, ", ",
                              [](const Ref<ValueInfo> &info) { return printable(info->name()); }),
                       300));
}

Result<bool> moveToFront(SharedList<ValueInfo> &list, const auto &names, std::string_view noun)
{
    const SharedList<ValueInfo> before = list;
    for (const std::string &name : names | std::views::reverse) {
        TRY_ASSIGN(const std::size_t position, positionIn(list, name, noun));
        const Ref<ValueInfo> moved = list[position];
        list.erase(position);
        list.insert(0, moved);
    }
    return !std::ranges::equal(list, before);
}

} // namespace

Result<Changes> addOutputs(Model &model, const proto::AddOutputs &edit,
                           const AnalysisBefore &analysis)
{
    Changes changes;
    for (const std::string &typed : edit.value()) {
        TRY_ASSIGN(const std::string name, findValue(model, {}, typed));
        if (!positionsNamed(model.graph->outputs, name).empty()) {
            changes.push_back(deedOf(printable(name) + " is an output already", false));
            continue;
        }
        TRY_ASSIGN(const Ref<Analysis> known, analysis());
        const Ref<ValueInfo> info = declarationFor(*known, name);
        changeGraph(model, {}, [&](Graph &graph) { graph.outputs.append(info); });
        changes.push_back({.deed = std::format("Added the output {} {}", printable(name),
                                               formatType(info->proto().type())),
                           .graph = model.graph->id,
                           .value = name});
    }
    return changes;
}

Result<Changes> removeFromInterface(Model &model, const proto::Interface &edit)
{
    Changes changes;
    for (const std::string &name : edit.output()) {
        TRY_ASSIGN(const std::size_t position, positionIn(model.graph->outputs, name, "output"));
        if (model.graph->outputs.size() == 1)
            return fail(ErrorCode::Refused, "{} is the only output; add another first",
                        inQuotes(name));
        changeGraph(model, {}, [&](Graph &graph) { graph.outputs.erase(position); });
        changes.push_back(deedOf("Removed the output " + printable(name)));
    }
    for (const std::string &name : edit.input()) {
        TRY_ASSIGN(const std::size_t position, positionIn(model.graph->inputs, name, "input"));
        const bool hasDefault = weightNames(*model.graph).contains(name);
        if (hasDefault && model.proto().ir_version() < 4)
            return fail(ErrorCode::Refused,
                        "{} is a weight, and before IR version 4 weights have to be inputs",
                        inQuotes(name));
        if (const auto uses = findUses(model, {}, name, 1); !hasDefault && !uses.empty())
            return fail(ErrorCode::Refused, "the input {} is still in use, {}", inQuotes(name),
                        uses[0].node ? "by " + nodeLabel(model, {uses[0].graph, *uses[0].node})
                                     : "as an output");
        changeGraph(model, {}, [&](Graph &graph) { graph.inputs.erase(position); });
        changes.push_back(
            deedOf(std::format("Removed the input {}{}", printable(name),
                               hasDefault ? ", whose default is now a constant" : "")));
    }
    return changes;
}

Result<Changes> reorderInterface(Model &model, const proto::Interface &edit)
{
    auto graph = std::make_shared<Graph>(*model.graph);
    Changes changes;
    for (const auto &[list, names, noun] : {std::tuple{&graph->inputs, &edit.input(), "input"},
                                            {&graph->outputs, &edit.output(), "output"}}) {
        TRY_ASSIGN(const bool isChanged, moveToFront(*list, *names, noun));
        if (!names->empty())
            changes.push_back(
                deedOf(std::format("The {}s are {}: {}", noun, isChanged ? "now" : "still",
                                   elided(joined(*list, ", ",
                                                 [](const Ref<ValueInfo> &info) {
                                                     return printable(info->name());
                                                 }),
                                          200)),
                       isChanged));
    }
    model.graph = graph;
    return changes;
}

} // namespace smith
