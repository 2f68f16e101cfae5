#include "core/transform/batch/batch_step.h"

#include "core/analysis/symbolic/fold_constant.h"
#include "core/model/operators/operator_schema.h"
#include "core/model/tensor/tensor_values.h"

#include <charconv>
#include <cmath>

namespace smith {

bool BatchState::dependsOnBatch() const
{
    return kind == Kind::Carried || kind == Kind::Lost ||
           std::ranges::any_of(
               sizes, [](const SizeElement &size) { return size.link != SizeElement::Link::None; });
}

BatchTrace::BatchTrace(const GraphIndex &indexed, const Analysis &analyzed,
                       const BatchChange &requested)
    : index(indexed),
      analysis(analyzed),
      change(requested),
      opset(index.opset(index.mainGraph()).value_or(1)),
      shapes(analysis, index, std::bind_front(&BatchTrace::probeFor, this))
{}

double BatchTrace::probeFor(const std::string &size)
{
    if (const std::size_t star = size.find('*');
        star != std::string::npos && size.find_first_of("+-/(") == std::string::npos)
        return probeFor(size.substr(0, star)) * probeFor(size.substr(star + 1));
    if (std::int64_t number = 0;
        std::from_chars(size.data(), size.data() + size.size(), number).ptr ==
        size.data() + size.size())
        return static_cast<double>(number);
    if (const auto found = probes.find(size); found != probes.end())
        return found->second;
    auto prime =
        static_cast<int>(probes.empty() ? 2002 : std::ranges::max(probes | std::views::values)) + 1;
    while (std::ranges::any_of(std::views::iota(2, prime),
                               [&](int divisor) { return prime % divisor == 0; }))
        ++prime;
    return probes[size] = prime;
}

std::optional<Dims> BatchStep::constantIntegers(std::size_t slot) const
{
    const Ref<Tensor> tensor = foldConstant(trace.index, input(slot));
    const auto values = tensor ? readTensorValues(*tensor) : Failure(Error{});
    if (!values || !values->type->isInteger())
        return std::nullopt;
    return values->elements | std::views::transform([&](ElementBits bits) {
               return elementAsInteger(*values->type, bits);
           }) |
           std::ranges::to<Dims>();
}

std::vector<std::optional<std::int64_t>> BatchStep::knownIntegers(std::string_view attribute,
                                                                  std::size_t slot) const
{
    if (const auto constant = integers(attribute, slot))
        return {constant->begin(), constant->end()};
    const Inferred *inferred = trace.analysis.inferred(trace.index, input(slot));
    return inferred != nullptr ? inferred->numbers : std::vector<std::optional<std::int64_t>>();
}

bool BatchStep::isNewSize(double size) const
{
    const BatchChange &change = trace.change;
    return change.newSize ? size == static_cast<double>(*change.newSize) && size != 1
                          : (change.newName.empty() ? std::isnan(size)
                                                    : size == trace.probeFor(change.newName));
}

bool BatchStep::hasNewBatch(std::size_t slot, std::size_t axis) const
{
    const bool isByChance =
        isConstant(slot) || (trace.change.isForAllInputs && trace.change.newSize);
    return isNewSize(extents(slot)[axis]) && !isByChance;
}

std::int64_t BatchStep::number(std::string_view attribute, std::int64_t fallback) const
{
    return attributeAs<std::int64_t>(node, attribute).value_or(fallback);
}

std::optional<Dims> BatchStep::integers(std::string_view attribute, std::size_t slot) const
{
    if (const auto list = attributeAs<Dims>(node, attribute))
        return list;
    return node.input(slot).empty() ? Dims() : constantIntegers(slot);
}

void BatchStep::give(BatchState output) // NOLINT(performance-unnecessary-value-param)
{
    for (const ValueId value : trace.index.outputs(id)) {
        if (value)
            trace.states[value] = output;
    }
}

void BatchStep::carry(BatchState from, std::size_t axis)
{
    from.kind = BatchState::Kind::Carried;
    from.axis = axis;
    give(std::move(from));
}

// What follows a blocker is left alone, so that only causes are named.
void BatchStep::block(std::string reason)
{
    trace.plan.blockers.emplace_back(id, std::move(reason));
}

void BatchStep::lose()
{
    const bool wasLost = std::ranges::any_of(trace.index.reads(id), [&](ValueId read) {
        return trace.stateOf(read).kind == BatchState::Kind::Lost;
    });
    if (!wasLost)
        block(node.hasSubgraphs() ? "the batch is not followed into its body"
                                  : "what it does with the batch is not known");
    for (const ValueId value : trace.index.outputs(id)) {
        if (value)
            trace.plan.lostValues.push_back(value);
    }
    give({BatchState::Kind::Lost});
}

void BatchStep::rewrite(BatchRewrite::Kind kind, std::size_t slot, BatchSizes sizes)
{
    trace.plan.rewrites.push_back({kind, id, slot, std::move(sizes)});
}

bool BatchStep::rewriteMaker(std::size_t slot, std::size_t axis)
{
    const NodeId producer = trace.index.producer(input(slot));
    if (!producer || trace.wasRead[input(slot)])
        return false;
    BatchStep maker(trace, producer);
    const bool isExpand = maker.node.is("Expand");
    const std::size_t sizesSlot = isExpand ? 1 : 0;
    auto sizes = isExpand || maker.node.is("ConstantOfShape") ? maker.constantIntegers(sizesSlot)
                                                              : std::nullopt;
    const std::size_t rank = extents(slot).size();
    const auto source = isExpand ? trace.shapes.of(maker.input(0)) : Extents();
    if (!sizes || !source || sizes->size() != rank || axis >= rank || (*sizes)[axis] <= 0 ||
        (*sizes)[axis] % trace.change.oldSize != 0)
        return false;
    if (rank - axis <= source->size() && (*source)[source->size() - (rank - axis)] != 1)
        return false;
    (*sizes)[axis] /= trace.change.oldSize;
    maker.rewrite(BatchRewrite::Kind::Replace, sizesSlot, {*sizes, axis});
    maker.carry({}, axis);
    return true;
}

bool BatchStep::spread(std::size_t slot, std::size_t axis)
{
    constexpr int firstOpsetWithExpand = 8;
    const Extents sizes = extents(slot);
    if (rewriteMaker(slot, axis))
        return true;
    if (axis >= sizes.size() || sizes[axis] != 1 || trace.opset < firstOpsetWithExpand)
        return false;
    rewrite(BatchRewrite::Kind::Broadcast, slot, {Dims(sizes.size(), 1), axis});
    return true;
}

} // namespace smith
