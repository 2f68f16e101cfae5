#include "core/passes/batch/batch_step.h"

#include "core/operators/operator_schema.h"
#include "core/symbolic/fold_constant.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_values.h"

#include <charconv>
#include <cmath>
#include <future>

namespace smith {

bool BatchState::dependsOnBatch() const
{
    return kind == Kind::Carried || kind == Kind::Lost ||
           std::ranges::any_of(
               sizes, [](const SizeElement &size) { return size.link != SizeElement::Link::None; });
}

BatchTrace::BatchTrace(const Analysis &analysis, const BatchChange &requested)
    : model(*analysis.model),
      change(requested),
      opset(opsetVersion(model, {}, "").value_or(1)),
      shapes(analysis, std::bind_front(&BatchTrace::probeFor, this))
{
    // Both wait on memory more than they compute, so they overlap well.
    auto found = std::async(std::launch::async, [this] { return producersOf(*model.graph); });
    constants = constantNames(*model.graph);
    producers = found.get();
    for (const Ref<Tensor> &weight : model.graph->initializers)
        weights[weight->name()] = weight.get();
    states.reserve(model.graph->nodes.size());
}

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

std::optional<Dims> BatchTrace::constantIntegers(std::size_t position, std::size_t slot) const
{
    const std::string_view name = model.graph->nodes[position]->input(slot);
    if (!constants.contains(name))
        return std::nullopt;
    const auto weight = weights.find(name);
    const auto producer = producers.find(name);
    const auto output = producer == producers.end()
                            ? std::nullopt
                            : constantOutput(*model.graph->nodes[producer->second]);
    Ref<Tensor> made = output && std::holds_alternative<Ref<Tensor>>(*output)
                           ? std::get<Ref<Tensor>>(*output)
                           : nullptr;
    if (!made && weight == weights.end())
        made = foldInput(model, {{}, position}, slot);
    const Tensor *tensor = weight != weights.end() ? weight->second : made.get();
    const auto values = tensor != nullptr ? readTensorValues(*tensor) : Failure(Error{});
    if (!values || !values->type->isInteger())
        return std::nullopt;
    return values->elements | std::views::transform([&](ElementBits bits) {
               return elementAsInteger(*values->type, bits);
           }) |
           std::ranges::to<Dims>();
}

const BatchState &BatchStep::state(std::size_t slot) const
{
    static const BatchState free;
    const auto found = trace.states.find(node.input(slot));
    return found == trace.states.end() ? free : found->second;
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
    return isNewSize(extents(slot)[axis]) && !trace.constants.contains(node.input(slot));
}

std::int64_t BatchStep::number(std::string_view attribute, std::int64_t fallback) const
{
    return attributeAs<std::int64_t>(node, attribute).value_or(fallback);
}

std::optional<Dims> BatchStep::integers(std::string_view attribute, std::size_t slot) const
{
    if (const auto list = attributeAs<Dims>(node, attribute))
        return list;
    return node.input(slot).empty() ? Dims() : trace.constantIntegers(position, slot);
}

void BatchStep::give(BatchState output) // NOLINT(performance-unnecessary-value-param)
{
    for (const std::string &name : node.proto().output()) {
        if (!name.empty())
            trace.states[name] = output;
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
    trace.plan.blockers.emplace_back(position, std::move(reason));
}

void BatchStep::lose()
{
    bool wasLost = false;
    forEachRead(node, [&](std::string_view name) {
        const auto found = trace.states.find(name);
        wasLost = wasLost ||
                  (found != trace.states.end() && found->second.kind == BatchState::Kind::Lost);
    });
    if (!wasLost)
        block(node.hasSubgraphs() ? "the batch is not followed into its body"
                                  : "what it does with the batch is not known");
    trace.plan.lostValues.append_range(node.proto().output());
    give({BatchState::Kind::Lost});
}

void BatchStep::rewrite(BatchRewrite::Kind kind, std::size_t slot, BatchSizes sizes)
{
    trace.plan.rewrites.push_back({kind, position, slot, std::move(sizes)});
}

bool BatchStep::adopt(std::size_t slot, std::size_t axis)
{
    const auto producer = trace.producers.find(node.input(slot));
    if (producer == trace.producers.end() || trace.seenReads.contains(node.input(slot)))
        return false;
    BatchStep maker(trace, producer->second, *trace.model.graph->nodes[producer->second]);
    const bool isExpand = maker.node.is("Expand");
    const std::size_t sizesSlot = isExpand ? 1 : 0;
    auto sizes = isExpand || maker.node.is("ConstantOfShape")
                     ? trace.constantIntegers(maker.position, sizesSlot)
                     : std::nullopt;
    const std::size_t rank = extents(slot).size();
    const auto source = isExpand ? trace.shapes.of(maker.node.input(0)) : Extents();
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
    if (adopt(slot, axis))
        return true;
    if (axis >= sizes.size() || sizes[axis] != 1 || trace.opset < firstOpsetWithExpand)
        return false;
    rewrite(BatchRewrite::Kind::Broadcast, slot, {Dims(sizes.size(), 1), axis});
    return true;
}

} // namespace smith
