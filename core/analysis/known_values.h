// What is proven of a model's values, in the forms that rewrites ask for.
#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/symbolic/operation.h"
#include "core/model/graph/graph_index.h"
#include "core/model/tensor/tensor_values.h"

#include <absl/container/node_hash_map.h>

namespace smith {

/// A size, or an element of a list of sizes. Two are equal if they are so in every run.
struct KnownSize
{
    std::optional<std::int64_t> number;
    std::uint32_t symbol = 0; // if it is no number
    /// The size follows from the sizes of the inputs, and not from data, which may leave nothing.
    bool followsInputs = true;

    bool operator==(const KnownSize &other) const
    {
        return number == other.number && symbol == other.symbol;
    }
};
using KnownSizes = std::vector<KnownSize>;

class KnownValues
{
public:
    /// The analysis is of the index's model as it is now, and must not rest on inputs' defaults.
    /// What it says of a value has to stay true, so a value that changes its meaning gets a new
    /// name.
    KnownValues(const GraphIndex &index, const Analysis &analysis);

    /// 0 if it is not known.
    int elementType(ValueId value) const;
    /// Whether it is known to be a sequence, a map or an optional value.
    bool isNoTensor(ValueId value) const;
    std::optional<KnownSizes> sizes(ValueId value) const;
    std::optional<std::size_t> rank(ValueId value) const;
    bool haveSameSizes(ValueId a, ValueId b) const;
    /// The elements of a short list of integers, whether stored or computed.
    std::optional<KnownSizes> elements(ValueId value) const;
    /// What a small value is in every run, though nodes compute it.
    std::optional<TensorData> provenData(ValueId value) const;
    /// The value's size as raw data; nothing if a size is open.
    std::optional<std::uint64_t> byteCount(ValueId value) const;

    /// Null unless it is a dense stored tensor that no caller can override.
    Ref<Tensor> stored(ValueId value) const;
    /// A small stored constant's numbers. Null for a large constant and for any other value.
    const TensorValues *storedValues(ValueId value) const;
    std::optional<Numbers> integers(ValueId value) const;
    std::optional<std::vector<double>> reals(ValueId value) const;
    /// The number that all its elements are, whatever its shape.
    std::optional<double> uniformNumber(ValueId value) const;
    /// Equal for small stored tensors with the same type, shape and bits; 0 for all else.
    std::uint32_t contentKey(ValueId value) const;

    std::int64_t integer(NodeId node, std::string_view attribute, std::int64_t fallback) const;
    /// `listParameter`, as a rewrite may rely on it.
    std::optional<Numbers> list(NodeId node, std::string_view attribute, std::size_t slot,
                                std::optional<Numbers> fallback = {}) const;
    /// Counted from the front. Nothing if one is out of range, or negative at an unknown rank.
    std::optional<Numbers> fromFront(std::optional<Numbers> axes, ValueId value) const;
    std::optional<Numbers> permutation(NodeId transpose) const;

protected:
    void forgetContents(ValueId value) { m_contents.erase(value); }

private:
    struct StoredContents
    {
        std::optional<TensorValues> values;
        std::uint32_t key = 0;
    };

    const GraphIndex &m_index;
    IdMap<ValueId, const Inferred *> m_inferred;

    mutable absl::node_hash_map<ValueId, StoredContents> m_contents;
    mutable absl::flat_hash_map<
        std::tuple<int, Dims, std::vector<ElementBits>, std::vector<std::string>>, std::uint32_t>
        m_contentKeys;
};

Ref<Tensor> tensorOf(const TensorValues &values);

} // namespace smith
