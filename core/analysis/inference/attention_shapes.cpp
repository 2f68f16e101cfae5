#include "core/analysis/inference/attention_shapes.h"

namespace smith {
namespace {

Expr sizeOfOperand(const Operation &operation, std::size_t slot, std::size_t rank, std::size_t axis)
{
    const Shape *shape = operation.input(slot).shape;
    return shape != nullptr && shape->size() == rank ? (*shape)[axis] : Expr::unknownSize();
}

// Zero is no valid count, but must not be divided by.
std::int64_t headCount(const Operation &attention, std::string_view name)
{
    return std::clamp<std::int64_t>(attention.integer(name, 1), 1, INT32_MAX);
}

} // namespace

std::optional<Shape> projectingAttentionShape(const Operation &attention, const Shape &input,
                                              std::size_t output)
{
    if (input.size() != 3)
        return std::nullopt;
    const auto widths = attention.list("qkv_hidden_sizes", SIZE_MAX);
    const Expr width = widths && widths->size() == 3
                           ? widths->back()
                           : floorDivide(sizeOfOperand(attention, 1, 2, 1), 3);
    if (output == 0)
        return Shape{input[0], input[1], width};
    const std::size_t past = attention.op.name == "QAttention" ? 8 : 4;
    const std::int64_t heads = headCount(attention, "num_heads");
    const Expr cached = attention.input(past).isPresent ? sizeOfOperand(attention, past, 5, 3) : 0;
    const bool growsInPlace = attention.integer("past_present_share_buffer", 0) != 0;
    return Shape{2, input[0], heads, growsInPlace ? cached : cached + input[1],
                 floorDivide(width, heads)};
}

std::optional<Shape> multiHeadAttentionShape(const Operation &attention, const Shape &query,
                                             std::size_t output)
{
    const Shape *key = attention.input(1).shape;
    const Shape *value = attention.input(2).shape;
    const std::int64_t heads = headCount(attention, "num_heads");
    // Queries, keys and values may be packed into one input, or keys and values may.
    if (output == 0 && query.size() == 5)
        return Shape{query[0], query[1], query[2] * query[4]};
    if (output == 0 && query.size() == 3 && key != nullptr && key->size() == 5)
        return query;
    if (query.size() != 3 || key == nullptr || value == nullptr || key->size() != value->size() ||
        (key->size() != 3 && key->size() != 4))
        return std::nullopt;

    const bool isInHeads = key->size() == 4;
    if (output == 0)
        return Shape{query[0], query[1], isInHeads ? value->back() * heads : value->back()};
    // The other operator of this rule orders its inputs differently.
    if (output > 2 || attention.op.name != "MultiHeadAttention")
        return std::nullopt;
    const Shape &added = output == 1 ? *key : *value;
    if (isInHeads)
        return added;
    const Expr cached = attention.input(6).isPresent ? sizeOfOperand(attention, 6, 4, 2) : 0;
    const bool growsInPlace = attention.input(8).isPresent;
    return Shape{query[0], heads, growsInPlace ? cached : cached + added[1],
                 floorDivide(added[2], heads)};
}

std::optional<Shape> groupQueryAttentionShape(const Operation &attention, const Shape &query,
                                              std::size_t output)
{
    if (query.size() != 3)
        return std::nullopt;
    const std::int64_t heads = headCount(attention, "num_heads");
    const std::int64_t keyHeads = headCount(attention, "kv_num_heads");
    const bool isPacked = !attention.input(1).isPresent;
    const Expr headSize = floorDivide(query[2], isPacked ? heads + (2 * keyHeads) : heads);
    if (output == 0)
        return Shape{query[0], query[1], isPacked ? headSize * heads : query[2]};

    const bool isSparse = attention.op.name == "SparseAttention";
    const auto listed = attention.list({}, isSparse ? 7 : 6);
    const Expr total = listed && listed->size() == 1 ? listed->front() : Expr::unknownSize();
    if (output == 3)
        return Shape{query[0], heads, query[1], total};
    // A cache that has room for all is filled in place.
    const Expr cached = attention.input(3).isPresent ? sizeOfOperand(attention, 3, 4, 2) : 0;
    return Shape{query[0], keyHeads, isSparse ? cached : maximum(total, cached), headSize};
}

} // namespace smith
