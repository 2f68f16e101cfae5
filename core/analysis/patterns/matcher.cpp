#include "core/analysis/patterns/matcher.h"

#include "core/analysis/parameters/implied_default.h"
#include "core/analysis/symbolic/fold_constant.h"
#include "core/model/literals/value_text.h"
#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/constants.h"

namespace smith {
namespace {

bool isNear(double actual, double wanted, double tolerance)
{
    return actual == wanted ||
           (std::isfinite(wanted) && std::abs(actual - wanted) <= tolerance * std::abs(wanted));
}

bool isSameAttributeValue(const AttributeValue &actual, const AttributeValue &wanted,
                          double tolerance)
{
    const auto *real = std::get_if<float>(&actual);
    if (real != nullptr && std::holds_alternative<std::int64_t>(wanted))
        return *real == static_cast<float>(std::get<std::int64_t>(wanted));
    return real != nullptr && std::holds_alternative<float>(wanted)
               ? isNear(*real, std::get<float>(wanted), tolerance)
               : isSameValue(actual, wanted);
}

std::optional<TensorValues> unvaryingValues(const GraphIndex &index, ValueId value)
{
    const Ref<Tensor> tensor = value ? foldConstant(index, value) : nullptr;
    if (!tensor || index.constancy(value) != Constancy::Constant ||
        elementCount(tensor->proto().dims()) > maxTextElements)
        return std::nullopt;
    const auto values = readTensorValues(*tensor);
    return values ? std::optional(*values) : std::nullopt;
}

// A single number matches in any shape and type.
bool holdsSameNumbers(const TensorValues &actual, const TensorValues &wanted, double tolerance)
{
    if (!actual.type->isOrdinary() || !wanted.type->isOrdinary() ||
        (actual.type->isInteger() && wanted.type == actual.type && actual.dims == wanted.dims))
        return actual == wanted;
    return (actual.dims == wanted.dims || (actual.count() == 1 && wanted.count() == 1)) &&
           std::ranges::equal(
               actual.elements, wanted.elements, [&](ElementBits ours, ElementBits theirs) {
                   const double number = elementAsDouble(*wanted.type, theirs);
                   const bool isFloat = actual.type->kind == ElementType::Kind::Float;
                   return isNear(elementAsDouble(*actual.type, ours), number,
                                 isFloat ? tolerance : 0) ||
                          (isFloat && number != 0 && elementAsDouble(*actual.type, ours) != 0 &&
                           nearestFloat(*actual.type, number) == ours);
               });
}

std::optional<AttributeValue> asAttributeOf(AttributeType type, const TensorValues &values)
{
    std::vector<float> reals;
    std::vector<std::int64_t> integers;
    for (const ElementBits bits :
         values.type->isOrdinary() ? values.elements : std::vector<ElementBits>()) {
        if (values.type->isInteger())
            integers.push_back(elementAsInteger(*values.type, bits));
        else
            reals.push_back(static_cast<float>(elementAsDouble(*values.type, bits)));
    }
    const bool isList = values.dims.size() == 1;
    if (type == onnx::AttributeProto::FLOAT && reals.size() == 1)
        return reals.front();
    if (type == onnx::AttributeProto::INT && integers.size() == 1)
        return integers.front();
    if (type == onnx::AttributeProto::FLOATS && isList && reals.size() == values.count())
        return reals;
    if (type == onnx::AttributeProto::INTS && isList && integers.size() == values.count())
        return integers;
    return type == onnx::AttributeProto::TENSOR
               ? std::optional<AttributeValue>(withValues({}, values))
               : std::nullopt;
}

// A name that the pattern uses twice stands for one value.
bool bindReference(Match &match, const std::string &name, const Ref<Attribute> &actual)
{
    const auto earlier = std::ranges::find(match.attributes, name, &Attribute::name);
    if (earlier == match.attributes.end()) {
        if (actual)
            match.attributes.push_back(
                changedCopy(*actual, [&](Attribute &copy) { copy.mutableProto().set_name(name); }));
        return true;
    }
    const auto first = valueOf(**earlier);
    const auto second = actual ? valueOf(*actual) : std::nullopt;
    return first && second && isSameValue(*first, *second);
}

} // namespace

std::optional<double> scalarOf(const GraphIndex &index, ValueId value)
{
    const Ref<Tensor> tensor = value ? foldConstant(index, value) : nullptr;
    const auto values = tensor && elementCount(tensor->proto().dims()) == 1
                            ? unvaryingValues(index, value)
                            : std::nullopt;
    return values && values->type->isOrdinary()
               ? std::optional(elementAsDouble(*values->type, values->elements.front()))
               : std::nullopt;
}

bool Matcher::isNoOp(NodeId node)
{
    if (!node || m_index.node(node).is("Identity"))
        return static_cast<bool>(node);
    // In a function the type may differ from call to call.
    const Ref<OperatorSchema> schema =
        m_index.node(node).is("Cast") && !m_index.pathOf(m_index.graphOf(node)).function
            ? m_index.schema(node)
            : nullptr;
    const ElementType *type = schema ? m_types.ofInput(node, *schema, 0) : nullptr;
    return type != nullptr && type->code == attributeAs<std::int64_t>(m_index.node(node), "to");
}

bool Matcher::bindConstant(const Pattern &pattern, Match &match, const Node &wanted,
                           ValueId value) const
{
    const auto actual = unvaryingValues(m_index, value);
    if (!actual)
        return false;
    if (const onnx::AttributeProto &attribute = wanted.attributes.front()->proto();
        !attribute.ref_attr_name().empty()) {
        const auto converted = asAttributeOf(attribute.type(), *actual);
        return converted && bindReference(match, attribute.ref_attr_name(),
                                          makeAttribute(attribute.name(), *converted));
    }
    const auto given = constantOutput(wanted);
    const auto *tensor = given ? std::get_if<Ref<Tensor>>(&*given) : nullptr;
    const auto values = tensor != nullptr ? readTensorValues(**tensor) : Failure(Error{});
    return values && holdsSameNumbers(*actual, *values, pattern.tolerance);
}

bool Matcher::bindInput(const Pattern &pattern, Match &match, std::size_t number, ValueId value)
{
    if (number == Pattern::omitted || !value)
        return number == Pattern::omitted && !value;
    if (pattern.constants[number])
        return bindConstant(pattern, match, *pattern.constants[number], value);
    // The bound also ends a cycle.
    constexpr int mostNoOps = 16;
    for (int passed = 0; pattern.looksThroughNoOps && passed < mostNoOps &&
                         value != match.values[number] && isNoOp(m_index.producer(value));
         ++passed) {
        if (std::cmp_greater_equal(number, pattern.function->proto().input_size()))
            match.noOps.push_back(m_index.producer(value));
        value = m_index.input(m_index.producer(value), 0);
    }
    if (!match.values[number])
        match.values[number] = value;
    return match.values[number] == value;
}

bool Matcher::bindAttributes(const Pattern &pattern, Match &match, const Node &wanted,
                             NodeId node) const
{
    const Node &actual = m_index.node(node);
    if (wanted.attributes.empty() && actual.attributes.empty())
        return true;
    const Ref<OperatorSchema> schema = m_index.schema(node);
    const auto defaultOf = [&](const std::string &name) -> std::optional<AttributeValue> {
        const AttributeSchema *known = schema ? schema->attribute(name) : nullptr;
        return known != nullptr ? known->defaultValue.or_else(
                                      [&] { return impliedDefault(m_index, node, *schema, name); })
                                : std::nullopt;
    };
    const auto areSame = [&](const std::optional<AttributeValue> &ours,
                             const std::optional<AttributeValue> &theirs) {
        return ours && theirs && isSameAttributeValue(*ours, *theirs, pattern.tolerance);
    };
    for (const Ref<Attribute> &attribute : actual.attributes) {
        if (!findAttribute(wanted, attribute->name()) &&
            !areSame(valueOf(*attribute), defaultOf(attribute->name())))
            return false;
    }
    return std::ranges::all_of(wanted.attributes, [&](const Ref<Attribute> &attribute) {
        const auto position = findAttribute(actual, attribute->name());
        const auto value =
            position ? valueOf(*actual.attributes[*position]) : defaultOf(attribute->name());
        const std::string &reference = attribute->proto().ref_attr_name();
        if (reference.empty())
            return areSame(value, valueOf(*attribute));
        return bindReference(match, reference,
                             position ? actual.attributes[*position]
                                      : (value ? makeAttribute(reference, *value) : nullptr));
    });
}

std::optional<Match> Matcher::extend(const Pattern &pattern, const Match &match, NodeId candidate)
{
    // A rule with many like nodes could otherwise try their orders for ever.
    constexpr std::size_t mostTries = 20'000;
    const Pattern::Step &step = pattern.steps[match.nodes.size()];
    if (!candidate || !m_index.node(candidate).is(step.node->key()) || ++m_tries > mostTries ||
        std::ranges::contains(match.nodes, candidate) || (m_isAllowed && !m_isAllowed(candidate)) ||
        (!match.nodes.empty() &&
         m_index.graphOf(candidate) != m_index.graphOf(match.nodes.front())) ||
        m_index.node(candidate).hasSubgraphs())
        return std::nullopt;
    Match base = match;
    base.nodes.push_back(candidate);
    for (const auto &[slot, number] : step.outputs | std::views::enumerate) {
        const ValueId output = m_index.output(candidate, static_cast<std::size_t>(slot));
        if (number != Pattern::omitted &&
            (!output || (base.values[number] && base.values[number] != output)))
            return std::nullopt;
        if (number != Pattern::omitted)
            base.values[number] = output;
    }
    // Split's parts depend on how many there are.
    if ((step.node->is("Split") && m_index.outputs(candidate).size() != step.outputs.size()) ||
        !bindAttributes(pattern, base, *step.node, candidate))
        return std::nullopt;
    const std::size_t count = std::max(step.inputs.size(), m_index.node(candidate).inputCount());
    const bool maySwap = count == 2 && factsOf(step.node->key()).has(Trait::Commutative);
    for (std::size_t swapped = 0; swapped < (maySwap ? 2 : 1); ++swapped) {
        Match next = base;
        const bool fits = std::ranges::all_of(std::views::iota(0UZ, count), [&](std::size_t slot) {
            return bindInput(pattern, next,
                             slot < step.inputs.size() ? step.inputs[slot] : Pattern::omitted,
                             m_index.input(candidate, slot ^ swapped));
        });
        if (auto whole = fits ? complete(pattern, next) : std::nullopt)
            return whole;
    }
    return std::nullopt;
}

std::optional<Match> Matcher::complete(const Pattern &pattern, const Match &match)
{
    if (match.nodes.size() == pattern.steps.size())
        return match;
    const Pattern::Step &step = pattern.steps[match.nodes.size()];
    const auto isBound = [&](std::size_t number) {
        return number != Pattern::omitted && match.values[number];
    };
    if (const auto output = std::ranges::find_if(step.outputs, isBound);
        output != step.outputs.end())
        return extend(pattern, match, m_index.producer(match.values[*output]));
    // The latest value has the fewest readers.
    ValueIds sources{match.values[std::ranges::max(step.inputs | std::views::filter(isBound))]};
    constexpr std::size_t mostSources = 64;
    for (std::size_t next = 0; next < std::min(sources.size(), mostSources); ++next) {
        for (const NodeSlot use : m_index.uses(sources[next])) {
            if (auto whole = extend(pattern, match, use.node))
                return whole;
            if (pattern.looksThroughNoOps && m_index.output(use.node) && isNoOp(use.node))
                sources.push_back(m_index.output(use.node));
        }
    }
    return std::nullopt;
}

std::optional<Match> Matcher::matchAt(const Pattern &pattern, NodeId anchor)
{
    if (!m_index.node(anchor).is(pattern.steps.front().node->key()))
        return std::nullopt;
    m_tries = 0;
    Match match;
    match.values.resize(pattern.valueNames.size());
    return extend(pattern, match, anchor);
}

} // namespace smith
