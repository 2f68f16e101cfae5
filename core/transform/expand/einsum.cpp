// Einsum as Transpose, Unsqueeze, MatMul, Mul and ReduceSum.
#include "core/analysis/symbolic/einsum_equation.h"
#include "core/transform/expand/expansions.h"

namespace smith {
namespace {

// A value, with a label for each of its axes.
struct LabelledValue
{
    std::string value;
    std::string labels;
};

std::string labelsWhere(std::string_view labels, const auto &holds)
{
    return labels | std::views::filter(holds) | std::ranges::to<std::string>();
}

// Puts the operand's axes in the wanted order, with axes of size 1 for the labels that it lacks.
std::string arranged(BodyBuilder &body, const LabelledValue &operand, const std::string &wanted)
{
    Numbers order;
    Numbers added;
    for (const auto &[axis, label] : wanted | std::views::enumerate) {
        if (operand.labels.contains(label))
            order.push_back(static_cast<std::int64_t>(operand.labels.find(label)));
        else
            added.push_back(axis);
    }
    const std::string moved = std::ranges::is_sorted(order)
                                  ? operand.value
                                  : body.add("Transpose", {operand.value}, {{"perm", order}});
    return added.empty() ? moved : body.withAxes("Unsqueeze", moved, added);
}

LabelledValue summedDown(BodyBuilder &body, const LabelledValue &operand, const std::string &needed)
{
    Numbers axes;
    for (const auto &[axis, label] : operand.labels | std::views::enumerate) {
        if (!needed.contains(label))
            axes.push_back(axis);
    }
    if (axes.empty())
        return operand;
    return {body.withAxes("ReduceSum", operand.value, axes, {{"keepdims", std::int64_t{0}}}),
            labelsWhere(operand.labels, [&](char label) { return needed.contains(label); })};
}

// MatMul takes one label of each side and one that they share. All others broadcast, so no size has
// to be known.
LabelledValue contracted(BodyBuilder &body, const LabelledValue &a, const LabelledValue &b,
                         const std::string &needed)
{
    const std::string all =
        a.labels + labelsWhere(b.labels, [&](char label) { return !a.labels.contains(label); });
    const auto last = [&](const auto &holds) {
        const std::string found = labelsWhere(all, holds);
        return found.empty() ? '\0' : found.back();
    };
    const char inner = last([&](char label) {
        return a.labels.contains(label) && b.labels.contains(label) && !needed.contains(label);
    });
    if (inner == '\0')
        return {body.add("Mul", {arranged(body, a, all), arranged(body, b, all)}), all};
    // A side without a label of its own gets a stand-in, which is summed away with the rest.
    const char row = last([&](char label) { return !b.labels.contains(label); });
    const char column = last([&](char label) { return !a.labels.contains(label); });
    const std::string rows(1, row != '\0' ? row : '{');
    const std::string columns(1, column != '\0' ? column : '}');
    const std::string batch = labelsWhere(
        all, [&](char label) { return label != inner && label != row && label != column; });
    const std::string first =
        batch.substr(std::min(batch.find_first_of(a.labels), batch.size())) + rows + inner;
    const std::string second =
        batch.substr(std::min(batch.find_first_of(b.labels), batch.size())) + inner + columns;
    return {body.add("MatMul", {arranged(body, a, first), arranged(body, b, second)}),
            batch + rows + columns};
}

} // namespace

Result<std::vector<std::string>> expandEinsum(Expansion &expansion)
{
    TRY_ASSIGN(const EinsumEquation equation,
               parseEinsum(attributeAs<std::string>(expansion.node(), "equation").value_or(""),
                           expansion.inputs.size(),
                           [&](std::size_t slot) { return expansion.rankOf(slot); }));
    std::vector<LabelledValue> operands;
    for (const std::string &labels : equation.operands) {
        if (std::set(labels.begin(), labels.end()).size() != labels.size())
            return fail(ErrorCode::Refused,
                        "its equation takes a diagonal, which has no simpler form here");
        operands.emplace_back(expansion.input(operands.size()), labels);
    }
    const std::string &result = equation.result;

    BodyBuilder &body = expansion.body;
    // MatMul does not broadcast the axis that it sums over, and runtimes' Einsum does.
    for (std::size_t slot = 0; slot < operands.size(); ++slot) {
        const std::string &labels = operands[slot].labels;
        const auto sizes = expansion.known.sizes(expansion.index.input(expansion.id, slot));
        if (sizes && sizes->size() == labels.size())
            operands[slot] = summedDown(body, operands[slot], labelsWhere(labels, [&](char label) {
                                            return result.contains(label) ||
                                                   (*sizes)[labels.find(label)].number != 1;
                                        }));
    }
    LabelledValue product = operands.front();

    for (std::size_t next = 1; next < operands.size(); ++next) {
        std::string needed = result;
        for (const LabelledValue &later : operands | std::views::drop(next + 1))
            needed += later.labels;
        const LabelledValue left = summedDown(body, product, needed + operands[next].labels);
        product =
            contracted(body, left, summedDown(body, operands[next], needed + left.labels), needed);
    }
    return std::vector{arranged(body, summedDown(body, product, result), result)};
}

} // namespace smith
