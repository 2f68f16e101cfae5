// Attention in simpler operators. The body that libonnx has for it gives NaN where a query may see
// no key, cannot join a causal mask with a mask of four axes, and misplaces the causal mask beside
// nonpad_kv_seqlen.
#include "core/transform/expand/expansions.h"

#include <cmath>

namespace smith {
namespace {

class AttentionWriter
{
public:
    AttentionWriter(Expansion &node, bool hasHeadsJoined)
        : m_node(node), m_body(node.body), m_hasHeadsJoined(hasHeadsJoined)
    {}

    Result<std::vector<std::string>> write()
    {
        m_queries = withHeads(Queries, "q_num_heads");
        m_keys = afterPast(PastKeys, withHeads(Keys, "kv_num_heads"));
        const std::string values = afterPast(PastValues, withHeads(Values, "kv_num_heads"));
        const std::string product =
            m_body.add("MatMul", {scaledQueries(), m_body.add("Transpose", {repeated(m_keys)},
                                                              {{"perm", Numbers{0, 1, 3, 2}}})});
        const std::string capped = softCapped(product);
        TRY_ASSIGN(const std::string bias, maskAsBias());
        const std::string scores = bias.empty() ? capped : m_body.add("Add", {capped, bias});
        const std::string weights = weightsOf(scores, bias);
        std::string result = m_body.add("MatMul", {weights, repeated(values)});
        if (m_hasHeadsJoined)
            result = m_body.add("Reshape", {withHeadsSwapped(result), m_body.integers({0, 0, -1})});
        const std::array stages{product, capped, scores, weights};
        const auto shown = static_cast<std::size_t>(m_node.integer("qk_matmul_output_mode", 0));
        if (shown >= stages.size())
            return fail(ErrorCode::Refused, "its qk_matmul_output_mode is not from 0 to 3");
        return std::vector{result, m_body.add("Identity", {m_keys}),
                           m_body.add("Identity", {values}), stages[shown]};
    }

private:
    enum Slot : std::uint8_t { Queries, Keys, Values, Mask, PastKeys, PastValues, KeyCounts };

    bool has(Slot slot) const { return !m_node.input(slot).empty(); }
    ValueId valueAt(Slot slot) const { return m_node.index.input(m_node.id, slot); }
    std::optional<std::int64_t> knownSize(Slot slot, std::size_t axis) const
    {
        const auto sizes = m_node.known.sizes(valueAt(slot));
        return sizes && axis < sizes->size() ? (*sizes)[axis].number : std::nullopt;
    }
    std::optional<std::int64_t> headCount(Slot slot) const
    {
        return m_hasHeadsJoined
                   ? m_node.integer(slot == Queries ? "q_num_heads" : "kv_num_heads", 1)
                   : knownSize(slot, 1);
    }

    std::string whole(std::int64_t number)
    {
        return m_body.number(static_cast<double>(number), int64Type());
    }
    std::string sizes(const std::string &value, std::int64_t start, std::int64_t end)
    {
        return m_body.add("Shape", {value}, {{"end", end}, {"start", start}});
    }
    std::string size(const std::string &value, std::int64_t axis)
    {
        return m_body.add("Gather", {m_body.add("Shape", {value}), whole(axis)});
    }
    std::string concatenated(const std::vector<std::string> &parts, std::int64_t axis = 0)
    {
        return m_body.add("Concat", parts, {{"axis", axis}});
    }
    std::string withHeadsSwapped(const std::string &value)
    {
        return m_body.add("Transpose", {value}, {{"perm", Numbers{0, 2, 1, 3}}});
    }

    std::string withHeads(Slot slot, std::string_view attribute)
    {
        if (!m_hasHeadsJoined)
            return m_node.input(slot);
        const Numbers target{0, 0, m_node.integer(attribute, 1), -1};
        return withHeadsSwapped(
            m_body.add("Reshape", {m_node.input(slot), m_body.integers(target)}));
    }

    std::string afterPast(Slot past, const std::string &value)
    {
        return has(past) ? concatenated({m_node.input(past), value}, 2) : value;
    }

    // Neighbouring heads of the queries share one of the keys.
    std::string repeated(const std::string &value)
    {
        if (headCount(Queries) && headCount(Queries) == headCount(Keys))
            return value;
        const std::string heads = sizes(m_queries, 1, 2);
        const std::string ones = m_body.integers({1, 1});
        const std::string copies = m_body.add(
            "Expand", {m_body.withAxes("Unsqueeze", value, {2}),
                       concatenated({ones, m_body.add("Div", {heads, sizes(value, 1, 2)}), ones})});
        return m_body.add("Reshape",
                          {copies, concatenated({sizes(value, 0, 1), heads, sizes(value, 2, 4)})});
    }

    // Scaling before the product keeps narrow floats in their range.
    std::string scaledQueries()
    {
        std::optional<double> scale = attributeAs<float>(m_node.node(), "scale");
        if (const auto width = knownSize(Queries, m_hasHeadsJoined ? 2 : 3); width && !scale)
            scale = std::sqrt(
                static_cast<double>(m_hasHeadsJoined ? headCount(Queries).value_or(1) : 1) /
                static_cast<double>(*width));
        return scale ? m_body.add("Mul", {m_queries, m_node.number(*scale)})
                     : m_body.add(
                           "Div",
                           {m_queries, m_body.add("Sqrt", {m_node.toOwnType(size(m_queries, 3))})});
    }

    std::string softCapped(const std::string &scores)
    {
        if (m_node.real("softcap", 0) <= 0)
            return scores;
        const std::string cap = m_node.number(m_node.real("softcap", 0));
        return m_body.add("Mul", {m_body.add("Tanh", {m_body.add("Div", {scores, cap})}), cap});
    }

    std::string positionsAlong(const std::string &value)
    {
        return m_body.add("Range", {whole(0), size(value, 2), whole(1)});
    }

    // Each is true where a query may see a key.
    std::vector<std::string> conditionsOnPositions()
    {
        const bool isCausal = m_node.integer("is_causal", 0) != 0;
        const std::int64_t left = m_node.integer("left_window_size", -1);
        const std::int64_t right = isCausal ? 0 : m_node.integer("right_window_size", -1);
        if (left < 0 && right < 0 && !has(KeyCounts))
            return {};
        const std::string keys = positionsAlong(m_keys);
        std::string queries = m_body.withAxes("Unsqueeze", positionsAlong(m_queries), {1});
        std::vector<std::string> conditions;
        if (has(KeyCounts)) {
            const std::string counts =
                m_body.withAxes("Unsqueeze", m_node.input(KeyCounts), {1, 2, 3});
            conditions.push_back(m_body.add("Less", {keys, counts}));
            queries = m_body.add("Add", {queries, m_body.add("Sub", {counts, size(m_queries, 2)})});
        } else if (has(PastKeys)) {
            queries = m_body.add("Add", {queries, size(m_node.input(PastKeys), 2)});
        }
        if (right >= 0)
            conditions.push_back(
                m_body.add("Less", {keys, m_body.add("Add", {queries, whole(right + 1)})}));
        if (left >= 0)
            conditions.push_back(
                m_body.add("Greater", {keys, m_body.add("Sub", {queries, whole(left + 1)})}));
        return conditions;
    }

    // From opset 24, the keys past the end of a mask are hidden.
    Result<std::string> paddedToKeys(const std::string &bias)
    {
        const auto own = m_node.known.sizes(valueAt(Mask));
        const auto keys = m_node.known.sizes(valueAt(Keys));
        const bool isAsLong = own && keys && !own->empty() && keys->size() > 2 && !has(PastKeys) &&
                              own->back() == (*keys)[keys->size() - 2];
        if (m_body.opset() < 24 || isAsLong)
            return bias;
        TRY_ASSIGN(const std::int64_t rank, m_node.rankOf(Mask));
        if (rank == 0)
            return bias;
        const std::string missing =
            m_body.add("Sub", {sizes(m_keys, 2, 3), sizes(bias, rank - 1, rank)});
        const Numbers none(static_cast<std::size_t>((2 * rank) - 1), 0);
        return m_body.add("Pad", {bias, concatenated({m_body.integers(none), missing}),
                                  m_node.number(-HUGE_VAL)});
    }

    // Empty if each query sees all keys.
    Result<std::string> maskAsBias()
    {
        std::string bias;
        const auto hideUnless = [&](const std::string &condition) {
            bias = m_body.add("Where", {condition, bias.empty() ? m_node.number(0) : bias,
                                        m_node.number(-HUGE_VAL)});
        };
        if (has(Mask)) {
            const int type = m_node.known.elementType(valueAt(Mask));
            if (type == 0)
                return fail(ErrorCode::Refused, "the element type of its mask is not known");
            if (type == onnx::TensorProto::BOOL)
                hideUnless(m_node.input(Mask));
            else
                bias = m_node.toOwnType(m_node.input(Mask));
            TRY_ASSIGN(bias, paddedToKeys(bias));
        }
        std::ranges::for_each(conditionsOnPositions(), hideUnless);
        return bias;
    }

    std::string weightsOf(const std::string &scores, const std::string &bias)
    {
        const std::int64_t precision = m_node.integer("softmax_precision", 0);
        const std::string shares = m_body.add(
            "Softmax",
            {precision == 0 ? scores : m_body.add("Cast", {scores}, {{"to", precision}})},
            {{"axis", std::int64_t{-1}}});
        std::string weights = precision == 0 ? shares : m_node.toOwnType(shares);
        if (!has(Mask) && !has(KeyCounts) && m_node.integer("left_window_size", -1) < 0)
            return weights;
        // A query that may see no key gets zeros. Exporters hide a key with the lowest float, and
        // ONNX Runtime takes that for minus infinity.
        const std::string seesKey =
            m_body.add("Greater", {m_body.withAxes("ReduceMax", bias, {-1}),
                                   m_node.number(-largestFinite(*m_node.type))});
        return m_body.add("Where", {seesKey, weights, m_node.number(0)});
    }

    Expansion &m_node;
    BodyBuilder &m_body;
    const bool m_hasHeadsJoined;
    std::string m_queries;
    std::string m_keys;
};

} // namespace

Result<std::vector<std::string>> expandAttention(Expansion &expansion)
{
    TRY_ASSIGN(const std::int64_t rank, expansion.rankOf(0));
    if (expansion.type == nullptr || expansion.type->kind != ElementType::Kind::Float)
        return fail(ErrorCode::Refused, "its queries are not known to be floats");
    return AttentionWriter(expansion, rank == 3).write();
}

} // namespace smith
