#include "core/analysis/inference/loops.h"

namespace smith {
namespace {

bool hasShape(const ValueFacts &value)
{
    return value.type != nullptr && value.type->shape;
}

bool isTrue(const ValueFacts &condition)
{
    return condition.contents && condition.contents->numbers() == Numbers{1};
}

} // namespace

const InferredType *widened(const InferredType *type, const ValueFacts &next, Shape &varying,
                            TypeTable &types)
{
    if (type == nullptr || !type->shape || next.isPoisoned)
        return type;
    if (!hasShape(next) || next.type->shape->size() != type->shape->size())
        return types.ofTensor(type->elementType(), nullptr);
    Shape shape = *type->shape;
    for (auto &&[size, other] : std::views::zip(shape, *next.type->shape)) {
        if (size != other && !std::ranges::contains(varying, size))
            size = varying.emplace_back(Expr::unknownSize());
    }
    return types.ofTensor(type->elementType(), &shape);
}

Ref<Contents> trueLike(const ValueFacts &condition)
{
    const Numbers dims =
        hasShape(condition) ? numbersOf(*condition.type->shape).value_or(Numbers{0}) : Numbers();
    return elementCount(dims) == 1
               ? std::make_shared<const Contents>(findElementType(onnx::TensorProto::BOOL), dims,
                                                  std::vector<Element>{Expr(1)})
               : nullptr;
}

std::optional<std::string> finishLoop(std::span<const ValueFacts> inputs,
                                      std::span<const ValueFacts> bodyInputs,
                                      std::span<const ValueFacts> bodyOutputs,
                                      std::span<ValueFacts> outputs, TypeTable &types)
{
    if (bodyOutputs.empty() || bodyOutputs[0].type == nullptr)
        return std::nullopt;
    if (bodyOutputs[0].type->elementType() != onnx::TensorProto::BOOL)
        return formatted("the condition that its body returns is {}, not bool",
                         bodyOutputs[0].type->text);

    const bool runsToCount =
        (inputs[1].type == nullptr || isTrue(inputs[1])) && isTrue(bodyOutputs[0]);
    const auto count =
        runsToCount && inputs[0].contents ? inputs[0].contents->integers() : std::nullopt;
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
        ValueFacts &output = outputs[slot];
        if (output.type == nullptr)
            continue;
        if (slot + 2 < bodyInputs.size()) {
            output.type = hasShape(bodyInputs[slot + 2]) ? bodyInputs[slot + 2].type : output.type;
        } else if (count && count->size() == 1 && hasShape(output) &&
                   !output.type->shape->empty()) {
            Shape shape = *output.type->shape;
            shape.front() = maximum(count->front(), 0);
            output.type = types.ofTensor(output.type->elementType(), &shape);
        }
    }
    return std::nullopt;
}

} // namespace smith
