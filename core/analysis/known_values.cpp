#include "core/analysis/known_values.h"

#include "core/analysis/symbolic/fold_constant.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/dimensions.h"

namespace smith {

KnownValues::KnownValues(const GraphIndex &index, const Analysis &analysis) : m_index(index)
{
    for (const GraphId graph : index.graphs()) {
        // Inference saw a function only as its first call gives it.
        if (index.pathOf(graph).function)
            continue;
        for (const ValueId value : index.values(graph)) {
            if (const InferredValue known = analysis.value(slotOf(index, value));
                known.provenance == 0)
                m_inferred[value] = known.inferred;
        }
    }
}

int KnownValues::elementType(ValueId value) const
{
    if (const Inferred *inferred = m_inferred[value])
        return inferred->type.tensor_type().elem_type();

    const Ref<Tensor> tensor = stored(value);
    return tensor ? tensor->proto().data_type() : 0;
}

bool KnownValues::isNoTensor(ValueId value) const
{
    const Inferred *inferred = m_inferred[value];
    return inferred != nullptr && inferred->type.value_case() != 0 &&
           !inferred->type.has_tensor_type();
}

std::optional<KnownSizes> KnownValues::sizes(ValueId value) const
{
    KnownSizes sizes;
    if (const Inferred *inferred = m_inferred[value];
        inferred != nullptr && inferred->type.tensor_type().has_shape()) {
        for (const auto &[size, symbol] :
             std::views::zip(inferred->type.tensor_type().shape().dim(), inferred->sizeSymbols))
            sizes.push_back(isNumber(size)
                                ? KnownSize{size.dim_value()}
                                : KnownSize{std::nullopt, symbol, !size.dim_param().empty()});
        return sizes;
    }

    const Ref<Tensor> tensor = stored(value);
    if (!tensor)
        return std::nullopt;
    for (const std::int64_t size : tensor->proto().dims())
        sizes.push_back({size});
    return sizes;
}

std::optional<std::size_t> KnownValues::rank(ValueId value) const
{
    return sizes(value).transform(std::ranges::size);
}

bool KnownValues::haveSameSizes(ValueId a, ValueId b) const
{
    const auto first = sizes(a);
    return first && first == sizes(b);
}

std::optional<KnownSizes> KnownValues::elements(ValueId value) const
{
    KnownSizes elements;
    if (const auto numbers = integers(value)) {
        for (const std::int64_t number : *numbers)
            elements.push_back({number});
        return elements;
    }
    const Inferred *inferred = m_inferred[value];
    if (inferred == nullptr || inferred->elementSymbols.empty() ||
        inferred->elementSymbols.size() != inferred->numbers.size())
        return std::nullopt;
    for (const auto &[number, symbol] :
         std::views::zip(inferred->numbers, inferred->elementSymbols))
        elements.push_back({number, number ? 0 : symbol, number.has_value()});
    return elements;
}

std::optional<TensorData> KnownValues::provenData(ValueId value) const
{
    const Inferred *inferred = m_inferred[value];
    if (inferred == nullptr || inferred->samples.size() != 1)
        return std::nullopt;
    const SampledTensor &sample = inferred->samples.front();
    const ElementType *type = findElementType(elementType(value));
    if (!sample.data || type == nullptr)
        return std::nullopt;
    return TensorData{type, sample.dims, bytesInMemory(*sample.data)};
}

std::optional<std::uint64_t> KnownValues::byteCount(ValueId value) const
{
    const ElementType *type = findElementType(elementType(value));
    const auto known = sizes(value);
    if (type == nullptr || type->bits == 0 || !known)
        return std::nullopt;
    const Dims dims(std::from_range, *known | std::views::transform([](const KnownSize &size) {
                        return size.number.value_or(-1);
                    }));
    return elementCount(dims).transform(
        [&](std::uint64_t count) { return type->byteCount(count); });
}

Ref<Tensor> KnownValues::stored(ValueId value) const
{
    return value && !m_index.isFeedable(value) ? m_index.denseTensor(value) : nullptr;
}

const TensorValues *KnownValues::storedValues(ValueId value) const
{
    auto known = m_contents.find(value);
    if (known == m_contents.end()) {
        const Ref<Tensor> tensor = stored(value);
        if (!tensor)
            return nullptr;
        known = m_contents.try_emplace(value).first;
        if (elementCount(tensor->proto().dims()).value_or(UINT64_MAX) <= maxContentElements) {
            if (auto values = readTensorValues(*tensor))
                known->second.values = *std::move(values);
        }
    }
    const std::optional<TensorValues> &values = known->second.values;
    return values ? &*values : nullptr;
}

std::uint32_t KnownValues::contentKey(ValueId value) const
{
    const TensorValues *values = storedValues(value);
    if (values == nullptr)
        return 0;
    std::uint32_t &key = m_contents.at(value).key;
    if (key == 0)
        key =
            m_contentKeys
                .try_emplace({values->type->code, values->dims, values->elements, values->strings},
                             m_contentKeys.size() + 1)
                .first->second;
    return key;
}

std::optional<Numbers> KnownValues::integers(ValueId value) const
{
    const TensorValues *values = storedValues(value);
    if (values == nullptr || values->type->kind != ElementType::Kind::Signed)
        return std::nullopt;
    return Numbers(std::from_range, values->elements | std::views::transform([&](ElementBits bits) {
                                        return elementAsInteger(*values->type, bits);
                                    }));
}

std::optional<std::vector<double>> KnownValues::reals(ValueId value) const
{
    const TensorValues *values = storedValues(value);
    if (values == nullptr || !values->type->isOrdinary())
        return std::nullopt;
    return std::vector(std::from_range,
                       values->elements | std::views::transform([&](ElementBits bits) {
                           return elementAsDouble(*values->type, bits);
                       }));
}

std::optional<double> KnownValues::uniformNumber(ValueId value) const
{
    const NodeId producer = m_index.producer(value);
    if (producer && m_index.node(producer).is("ConstantOfShape")) {
        const auto filler = attributeAs<Ref<Tensor>>(m_index.node(producer), "value");
        if (!filler)
            return m_index.node(producer).attributes.empty() ? std::optional(0.0) : std::nullopt;
        const auto values = readTensorValues(**filler);
        if (!values || values->elements.size() != 1)
            return std::nullopt;
        return elementAsDouble(*values->type, values->elements.front());
    }
    const bool repeats =
        producer && (m_index.node(producer).is("Expand") || m_index.node(producer).is("Tile"));
    const auto numbers = reals(repeats ? m_index.input(producer, 0) : value);
    if (!numbers || numbers->empty() ||
        std::ranges::count(*numbers, numbers->front()) != std::ssize(*numbers))
        return std::nullopt;
    return numbers->front();
}

std::int64_t KnownValues::integer(NodeId node, std::string_view attribute,
                                  std::int64_t fallback) const
{
    return attributeAs<std::int64_t>(m_index.node(node), attribute).value_or(fallback);
}

std::optional<Numbers> KnownValues::list(NodeId node, std::string_view attribute, std::size_t slot,
                                         std::optional<Numbers> fallback) const
{
    return listParameter(m_index, node, attribute, slot, Defaults::AreUnknown, std::move(fallback));
}

std::optional<Numbers> KnownValues::fromFront(std::optional<Numbers> axes, ValueId value) const
{
    if (!axes)
        return axes;
    const auto count = rank(value);
    for (std::int64_t &axis : *axes) {
        if (count ? !normalAxis(axis, *count) : axis < 0)
            return std::nullopt;
        axis += axis < 0 ? static_cast<std::int64_t>(count.value_or(0)) : 0;
    }
    return axes;
}

std::optional<Numbers> KnownValues::permutation(NodeId transpose) const
{
    const auto given = attributeAs<Numbers>(m_index.node(transpose), "perm");
    const auto count = given ? given->size() : rank(m_index.input(transpose, 0));
    if (!count)
        return std::nullopt;
    const Numbers reversed(std::from_range,
                           std::views::iota(0Z, static_cast<std::int64_t>(*count)) |
                               std::views::reverse);
    if (given && !std::ranges::is_permutation(*given, reversed))
        return std::nullopt;
    return given.value_or(reversed);
}

Ref<Tensor> tensorOf(const TensorValues &values)
{
    return withValues(Tensor(), values);
}

} // namespace smith
