// Stored tensors with the same type, shape and bits are one.
#include "core/transform/simplify/earlier_values.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

// A few places tell most large tensors apart, so that few have to be read whole.
std::optional<std::uint64_t> fingerprintOf(const TensorData &data)
{
    constexpr std::uint64_t places = 4;
    const std::uint64_t length = std::min<std::uint64_t>(data.bytes->size(), 256);
    std::uint64_t key = absl::HashOf(data.type->code, data.dims);
    for (std::uint64_t place = 0; place < places; ++place) {
        const auto bytes =
            data.bytes->slice({(data.bytes->size() - length) / (places - 1) * place, length});
        if (!bytes)
            return std::nullopt;
        key = absl::HashOf(key, *bytes);
    }
    return key;
}

class WeightMerger
{
public:
    explicit WeightMerger(Rewriter &rewriter)
        : m_rewriter(rewriter), m_small(rewriter.graph()), m_large(rewriter.graph())
    {}

    bool visit(ValueId value)
    {
        const Ref<Tensor> tensor = m_rewriter.stored(value);
        if (!tensor || !m_rewriter.graph().isUsed(value) || m_rewriter.isPinned(value))
            return false;
        const std::uint32_t content = m_rewriter.contentKey(value);
        const ValueId same =
            content != 0 ? m_small.findOrAdd(value, content) : findLarge(value, *tensor);
        return same && m_rewriter.replace(value, same);
    }

private:
    ValueId findLarge(ValueId value, const Tensor &tensor)
    {
        const auto data = dataOf(tensor);
        const auto key = data && data->bytes ? fingerprintOf(*data) : std::nullopt;
        constexpr int mostLookalikes = 8;
        for (int attempt = 0; key && attempt < mostLookalikes; ++attempt) {
            const ValueId candidate = m_large.findOrAdd(value, {*key, attempt});
            if (!candidate)
                break;
            const auto theirs = dataOf(*m_rewriter.stored(candidate));
            if (theirs && haveSameData(*data, *theirs, {m_rewriter.progress().stop}) == true)
                return candidate;
        }
        return {};
    }

    Rewriter &m_rewriter;
    EarlierValues<std::uint32_t> m_small;
    EarlierValues<std::pair<std::uint64_t, int>> m_large;
};

} // namespace

Result<std::size_t> mergeWeights(Rewriter &rewriter)
{
    const GraphIndex &graph = rewriter.graph();
    WeightMerger merger(rewriter);
    std::size_t count = 0;
    for (const GraphId scope : graph.graphs()) {
        for (const ValueId weight : graph.weights(scope))
            count += merger.visit(weight) ? 1U : 0U;
    }
    for (const NodeId node : rewriter.nodesInOrder())
        count += rewriter.is(node, "Constant") && merger.visit(graph.output(node)) ? 1U : 0U;
    TRY(rewriter.progress().advance(0, 0));
    return count;
}

} // namespace smith
