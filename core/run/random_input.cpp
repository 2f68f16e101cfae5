#include "core/run/random_input.h"

#include "core/base/text.h"
#include "core/graph/graph_index.h"
#include "core/operators/operator_schema.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_values.h"
#include "core/tensor/type_text.h"

#include <random>

namespace smith {
namespace {

constexpr std::uint64_t mostRandomBytes = std::uint64_t{2} << 30U;

// What the nodes that read an input, directly or through rearranging, demand of it.
class InputDemands
{
public:
    InputDemands(const Model &model, const std::string &name) : m_index(model)
    {
        follow(m_index.find(m_index.mainGraph(), name), false);
    }

    std::optional<std::int64_t> indexLimit;
    std::optional<std::int64_t> expected; // that it is compared with, such as a sample rate
    bool mustBePositive = false;

private:
    void follow(ValueId value, bool isAltered)
    {
        constexpr std::size_t mostValues = 100;
        if (!value || m_seen.size() >= mostValues || !m_seen.insert(value).second)
            return;
        for (const NodeSlot use : m_index.uses(value) | std::views::take(mostValues))
            visit(use.node, use.slot, isAltered);
    }

    void visit(NodeId id, std::size_t slot, bool isAltered)
    {
        const Node &node = m_index.node(id);
        const OpKey op = node.key();
        const OperatorFacts &facts = factsOf(op);
        if ((facts.has(Trait::IndexesAxis) || facts.has(Trait::IndexesOtherwise)) && slot == 1) {
            const std::int64_t axis = attributeAs<std::int64_t>(node, "axis").value_or(0);

            limitIndices(
                isAltered || facts.has(Trait::IndexesOtherwise) ? 1 : sizeOfInput(id, 0, axis));
        } else if ((op == "SoftmaxCrossEntropyLoss" || op == "NegativeLogLikelihoodLoss") &&
                   slot == 1) {
            limitIndices(isAltered ? 1 : sizeOfInput(id, 0, 1));
        } else if ((op == OpKey(microsoftDomain, "RotaryEmbedding") || op == "CumSum" ||
                    op == "CumProd") &&
                   slot == 1) {
            limitIndices(1);
        } else if (op == OpKey(microsoftDomain, "EmbedLayerNormalization") && slot < 2) {
            limitIndices(isAltered ? 1 : sizeOfInput(id, slot == 0 ? 2 : 4, 0));
        } else if (op == "Equal" && !isAltered && !expected) {
            const Ref<Tensor> other = constantBehind(m_index.input(id, 1 - slot));
            const auto values = other && elementCount(other->proto().dims()) == 1
                                    ? readTensorValues(*other)
                                    : Failure(Error{});
            if (values && values->type->isInteger())
                expected = elementAsInteger(*values->type, values->elements.front());
        } else if (facts.has(Trait::NeedsPositive) || (op == "BatchNormalization" && slot == 4) ||
                   (op == "NonMaxSuppression" && slot == 3)) {
            mustBePositive = mustBePositive || (!isAltered && (op != "Pow" || slot == 0));
        } else if (const auto function = m_index.calledFunction(id)) {
            if (const auto formal = m_index.declaredValues(m_index.bodyOf(*function), Role::Input);
                slot < formal.size())
                follow(formal[slot], isAltered);
        } else if (const bool computes = facts.has(Trait::Offsets);
                   computes || op == "Concat" ||
                   (slot == 0 && (op == "Cast" || facts.has(Trait::MovesData)))) {
            for (const ValueId output : m_index.outputs(id))
                follow(output, isAltered || computes);
        }
    }

    void limitIndices(std::int64_t limit)
    {
        indexLimit = std::min(indexLimit.value_or(INT64_MAX), std::max<std::int64_t>(limit, 1));
    }

    // The stored tensor that the value is, in this element type or another.
    Ref<Tensor> constantBehind(ValueId value) const
    {
        for (int steps = 0; steps < 8 && m_index.producer(value); ++steps) {
            const Node &producer = m_index.node(m_index.producer(value));
            if (isDequantization(producer) || producer.is("Cast") || producer.is("Identity"))
                value = m_index.input(m_index.producer(value), 0);
        }
        return m_index.denseTensor(value);
    }

    // 1 where it is not known, since index 0 is in every range.
    std::int64_t sizeOfInput(NodeId node, std::size_t slot, std::int64_t axis) const
    {
        Dims dims;
        const ValueId input = m_index.input(node, slot);
        if (const Ref<Tensor> tensor = constantBehind(input)) {
            dims.assign_range(tensor->proto().dims());
        } else if (const onnx::TypeProto *type = input ? m_index.declaredType(input) : nullptr) {
            for (const auto &size : type->tensor_type().shape().dim())
                dims.push_back(size.dim_value());
        }
        const auto at = static_cast<std::size_t>(axis < 0 ? axis + std::ssize(dims) : axis);
        return at < dims.size() ? dims[at] : 1;
    }

    const GraphIndex m_index;
    std::set<ValueId> m_seen;
};

// The lowest, and how many there are from it on.
std::pair<std::int64_t, std::uint64_t> integerRange(const ElementType &type,
                                                    const std::string &name,
                                                    const InputDemands &demands, bool isScalar)
{
    const bool isSigned = type.kind == ElementType::Kind::Signed;
    const std::uint64_t positives = (lowBits(type.bits) >> (isSigned ? 1U : 0U));
    if (lowered(name).contains("mask"))
        return {1, 1};
    if (type.kind == ElementType::Kind::Bool)
        return {0, 2};
    if (demands.indexLimit)
        return {0, std::min(static_cast<std::uint64_t>(*demands.indexLimit - 1), positives) + 1};
    if (demands.expected && isScalar)
        return {*demands.expected, 1};
    if (type.bits <= 8)
        return {isSigned ? -static_cast<std::int64_t>(positives) - 1 : 0, lowBits(type.bits) + 1};
    return {1, 9}; // good as a count, a size or a divisor
}

} // namespace

Result<TensorData> randomInput(const Model &model, const std::string &name, const ElementType &type,
                               const Dims &dims, std::uint64_t seed, std::size_t position)
{
    const bool isText = type.kind == ElementType::Kind::String;
    const std::uint64_t count = elementCount(dims).value_or(mostRandomBytes * 8);
    if ((isText ? count * sizeof(std::string) : type.byteCount(count)) > mostRandomBytes)
        return fail(ErrorCode::Refused, "{} is more than {} of random values; choose smaller sizes",
                    formatType(type.code, dims), byteSize(mostRandomBytes));
    // The standard fixes this generator's output, but not that of its distributions.
    std::seed_seq seeds{seed, seed >> 32U, std::uint64_t{position}};
    std::mt19937_64 generator(seeds);
    if (isText) {
        TensorValues words{&type, dims};
        for (std::uint64_t index = 0; index < count; ++index)
            words.strings.push_back(std::to_string(generator() % 10));
        return dataOf(words);
    }
    const InputDemands demands(model, name);
    const ElementType &part = type.part();
    const auto [lowest, span] = integerRange(part, name, demands, count == 1);
    const bool isIndex = demands.indexLimit.has_value();
    const bool isPositive =
        demands.mustBePositive || part.specials == ElementType::Specials::PowersOfTwo;
    std::string bytes(type.byteCount(count), '\0');
    for (std::uint64_t index = 0; index < count * type.partCount(); ++index) {
        const std::uint64_t bits = generator();
        const std::int64_t whole = lowest + static_cast<std::int64_t>(bits % span);
        const double fraction = static_cast<double>(bits >> 40U) / (1U << 24U);
        const double real = isPositive ? 1 - (0.99 * fraction) : (2 * fraction) - 1;
        storeElement(
            part, bytes.data(), index,
            part.kind == ElementType::Kind::Float
                ? nearestFloat(part, isIndex ? static_cast<double>(whole) : real).value_or(0)
                : static_cast<ElementBits>(whole) & lowBits(part.bits));
    }
    return TensorData{&type, dims, bytesInMemory(std::move(bytes))};
}

} // namespace smith
