#include "core/analysis/symbolic/evaluate.h"

namespace smith {

bool canEvaluate(OpKey op)
{
    return arithmeticEvaluator(op) != nullptr || movementEvaluator(op) != nullptr;
}

std::optional<Contents> evaluate(const Operation &operation)
{
    const bool readsShape = factsOf(operation.op).has(Trait::ReadsOnlyShape);
    const auto isKnown = [&](const Operand &input) {
        return !input.isPresent ||
               (input.shape != nullptr && (readsShape || input.contents != nullptr));
    };
    if (!operation.input(0).isPresent || !std::ranges::all_of(operation.inputs, isKnown))
        return std::nullopt;
    Evaluator evaluator = movementEvaluator(operation.op);
    if (evaluator == nullptr)
        evaluator = arithmeticEvaluator(operation.op);
    return evaluator != nullptr ? evaluator(operation) : std::nullopt;
}

std::optional<Contents> generate(const ElementType &type, const Numbers &dims,
                                 const std::function<Element(const Numbers &)> &elementAt)
{
    const std::uint64_t count = elementCount(dims).value_or(UINT64_MAX);
    if (count > maxContentElements)
        return std::nullopt;
    Contents result{&type, dims, {}};
    Numbers index(dims.size(), 0);
    while (result.elements.size() < count) {
        result.elements.push_back(elementAt(index));
        for (std::size_t axis = dims.size(); axis-- > 0; index[axis] = 0) {
            if (++index[axis] < dims[axis])
                break;
        }
    }
    return result;
}

const Element &elementAt(const Contents &contents, const Numbers &index)
{
    std::int64_t offset = 0;
    const std::size_t skipped = index.size() - contents.dims.size();
    for (std::size_t axis = 0; axis < contents.dims.size(); ++axis)
        offset = (offset * contents.dims[axis]) + (index[skipped + axis] % contents.dims[axis]);
    return contents.elements[static_cast<std::size_t>(offset)];
}

} // namespace smith
