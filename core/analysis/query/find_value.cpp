#include "core/analysis/query/find_value.h"

#include "core/base/text.h"
#include "core/model/literals/string_text.h"

namespace smith {

Result<ValueId> findValue(const GraphIndex &index, GraphId graph, const std::string &typed)
{
    for (const std::string &name :
         {typed, parseString(typed).value_or(typed), std::string(trimmed(typed))}) {
        if (const ValueId value = index.find(graph, name); value && index.graphOf(value) == graph)
            return value;
    }
    const SharedList<Node> &nodes = index.graph(graph).nodes;
    if (const auto node = std::ranges::find(nodes, typed, &Node::name);
        node != nodes.end() && !typed.empty())
        return fail(ErrorCode::NoMatch, "{} is a node, not a value; its output is {}",
                    inQuotes(typed), printable((*node)->firstOutput()));
    std::vector<std::string> names;
    for (const ValueId value : index.values(graph))
        names.emplace_back(index.name(value));
    std::ranges::sort(names);
    return fail(ErrorCode::NoMatch, "the {} has no value {}{}",
                graph == index.mainGraph() ? "main graph" : "graph", inQuotes(typed),
                names.empty() || typed.empty()
                    ? ""
                    : formatted("; did you mean {}?", printable(nearestWord(typed, names))));
}

} // namespace smith
