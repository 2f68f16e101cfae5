// RoPE as RotaryEmbedding.
#include "core/transform/fuse/fusions.h"

namespace smith {
namespace {

// The operator takes half of each table, so the other half has to be the same.
bool repeatsItsHalf(const Fusion &fusion, ValueId table, int depth = 0)
{
    const GraphIndex &index = fusion.index;
    const auto sizes = fusion.known.sizes(table);
    constexpr int deepest = 16;
    if (!sizes || sizes->empty() || depth > deepest)
        return false;
    const auto width = static_cast<std::size_t>(sizes->back().number.value_or(0));
    if (const Ref<Tensor> tensor = fusion.known.stored(table)) {
        constexpr std::uint64_t mostElements = 1U << 24U;
        const auto data = dataOf(*tensor);
        const auto bits = data && data->bytes && data->count() <= mostElements
                              ? data->readBits(0, data->count())
                              : Failure(Error{});
        return bits && width > 0 &&
               std::ranges::all_of(*bits | std::views::chunk(width), [&](const auto &row) {
                   return std::ranges::equal(row | std::views::take(width / 2),
                                             row | std::views::drop(width / 2));
               });
    }
    const NodeId node = index.producer(table);
    if (!node)
        return false;
    const OpKey op = index.node(node).key();
    const auto last = std::ssize(*sizes) - 1;
    const auto isLast = [&](std::int64_t axis) { return axis == -1 || axis == last; };
    if (op == "Concat")
        return index.inputs(node) == ValueIds(2, index.input(node, 0)) &&
               isLast(fusion.known.integer(node, "axis", 0));
    if (factsOf(op).has(Trait::Elementwise) && !index.isRandom(node))
        return std::ranges::all_of(index.inputs(node), [&](ValueId input) {
            return fusion.number(input) || repeatsItsHalf(fusion, input, depth + 1);
        });
    // These operators take whole rows if the last size stays.
    const auto before = fusion.known.sizes(index.input(node, 0));
    const bool takesRows =
        op == "Unsqueeze" || op == "Squeeze" || op == "Reshape" || op == "Expand" ||
        (op == "Gather" && before && before->size() > 1 &&
         fusion.known.integer(node, "axis", 0) == 0) ||
        (op == "Slice" && fusion.known.list(node, "steps", 4, Numbers{1}) == Numbers{1});
    return takesRows && before && !before->empty() && before->back() == sizes->back() &&
           repeatsItsHalf(fusion, index.input(node, 0), depth + 1);
}

} // namespace

Result<std::string> fuseRope(Fusion &fusion)
{
    const KnownValues &known = fusion.known;
    const ValueId x = fusion.part("x");
    const auto sizes = known.sizes(x);
    if (!sizes || sizes->size() != 4 || !sizes->back().number ||
        !known.haveSameSizes(x, fusion.output))
        return cannotFuse("its input is not batch × heads × length × a fixed size");
    const std::int64_t half = sizes->back().number.value_or(0) / 2;
    KnownSizes halfSizes = *sizes;
    halfSizes.back() = {half};
    const NodeId halves = fusion.block.placeOf("halves").node;
    if (std::ranges::any_of(fusion.index.inputs(halves),
                            [&](ValueId part) { return known.sizes(part) != halfSizes; }))
        return cannotFuse("it does not swap the halves of the last axis");

    BodyBuilder &body = fusion.body;
    std::vector inputs{fusion.read(x)};
    for (const ValueId table : {fusion.part("cos"), fusion.part("sin")}) {
        KnownSizes tableSizes = known.sizes(table).value_or(KnownSizes());
        const bool hasHeadAxis = tableSizes.size() == 4;
        tableSizes.insert(tableSizes.begin(), 4 - std::min<std::size_t>(tableSizes.size(), 4),
                          KnownSize{1});
        if (tableSizes[1].number != 1 || tableSizes[2] != (*sizes)[2] ||
            tableSizes[3] != sizes->back() || known.elementType(table) != known.elementType(x) ||
            !repeatsItsHalf(fusion, table))
            return cannotFuse(
                "its tables are not known to repeat their first half, for all heads alike");
        std::string cache = body.add("Slice", {fusion.read(table), body.integers({0}),
                                               body.integers({half}), body.integers({-1})});
        cache = hasHeadAxis ? body.withAxes("Squeeze", cache, {1}) : cache;
        // The operator does not broadcast over the batch.
        if (tableSizes[0] != sizes->front() || !hasHeadAxis)
            cache = body.add(
                "Expand",
                {cache, body.add("Concat",
                                 {body.add("Shape", {inputs.front()}, {{"end", std::int64_t{1}}}),
                                  body.integers({1, 1})},
                                 {{"axis", std::int64_t{0}}})});
        inputs.push_back(cache);
    }
    return body.add("RotaryEmbedding", inputs);
}

} // namespace smith
