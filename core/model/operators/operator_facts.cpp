#include "core/model/operators/operator_facts.h"

#include <algorithm>
#include <ranges>

namespace smith {

bool OperatorFacts::namesElementType(std::string_view attribute) const
{
    return !attribute.empty() && (attribute == details.outputTypeAttribute ||
                                  std::ranges::contains(details.typeAttributes, attribute));
}

std::vector<std::string> OperatorFacts::allowedStrings(std::string_view attribute,
                                                       int version) const
{
    std::vector<std::string> values;
    for (const Choices &choices : details.choices) {
        if (choices.attribute != attribute || version < choices.since || version > choices.until)
            continue;
        for (const auto value : choices.values | std::views::split(' '))
            values.emplace_back(std::string_view(value));
    }
    return values;
}

const OperatorFacts &factsOf(OpKey op)
{
    static const OperatorFacts unknown;
    static const auto byKey = [] {
        const std::array tables{operatorTable(), runtimeOperatorTable()};
        absl::flat_hash_map<OpKey, const OperatorFacts *> rows;
        for (const OperatorFacts &row : tables | std::views::join)
            rows.emplace(row.key, &row);
        return rows;
    }();
    const auto found = byKey.find(op);
    return found == byKey.end() ? unknown : *found->second;
}

Category categoryOf(OpKey op)
{
    const OperatorFacts &facts = factsOf(op);
    return (facts.isKnown() ? facts : factsOf({"", op.name})).category;
}

} // namespace smith
