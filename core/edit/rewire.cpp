#include "core/base/text.h"
#include "core/edit/constant_edits.h"
#include "core/edit/graph_edits.h"
#include "core/edit/kinds.h"
#include "core/edit/target.h"
#include "core/parameters/parameters.h"

namespace smith {

Result<Changes> rewire(Model &model, const proto::Rewire &edit)
{
    TRY_ASSIGN(const NodePath path, resolveOneNode(model, edit.target()));
    const std::string label = nodeLabel(model, path);
    const bool isNumber =
        !edit.input().empty() && edit.input().find_first_not_of("0123456789") == std::string::npos;
    const auto input = findParameter(model, path, (isNumber ? "@" : "") + edit.input());
    if (!input)
        return failIn(label, input.error());
    if (!input->slot)
        return fail(ErrorCode::NoMatch, "{}: {} is no input; inputs are also @0, @1 and so on",
                    label, inQuotes(edit.input()));
    TRY_ASSIGN(const std::string value, findDefinition(model, path, edit.value())
                                            ? edit.value()
                                            : findValue(model, path.graph, edit.value()));

    const Change change{.node = nodeAt(model, path).id,
                        .subject = label,
                        .name = input->name,
                        .before = input->source.empty() ? std::nullopt
                                                        : std::optional(printable(input->source)),
                        .after = printable(value),
                        .isEffective = input->source != value};
    const ConstantName released{graphAt(model, path.graph).id, input->source};
    const GraphPath defining = findDefinition(model, path, value)->graph;
    changeNode(model, path, [&](Node &node) {
        while (node.inputCount() <= *input->slot)
            node.mutableProto().add_input();
        node.mutableProto().set_input(static_cast<int>(*input->slot), value);
    });
    if (!putInOrder(model, defining))
        return fail(ErrorCode::Refused,
                    "{} cannot read {}: that depends on it, which would be a cycle", label,
                    inQuotes(value));
    removeUnusedConstants(model, {&released, 1});
    return Changes{change};
}

} // namespace smith
