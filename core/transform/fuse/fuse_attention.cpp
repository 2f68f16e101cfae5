// Attention as the operator of that name.
#include "core/transform/fuse/fusions.h"

#include <cmath>

namespace smith {
namespace {

// An operand of one of the products, before what the operator does by itself.
struct AttentionOperand
{
    ValueId value;
    Numbers order{0, 1, 2, 3}; // in which the operator needs its axes
};

// Grouped queries share their keys: each head is repeated by Unsqueeze, Expand and Reshape.
ValueId beforeRepeating(const Fusion &fusion, NodeId reshape)
{
    const GraphIndex &index = fusion.index;
    const NodeId expand = index.producer(index.input(reshape, 0));
    const NodeId widening = expand && index.node(expand).is("Expand")
                                ? index.producer(index.input(expand, 0))
                                : NodeId();
    if (!widening || !(index.node(widening).is("Unsqueeze") || index.node(widening).is("Reshape")))
        return {};
    const ValueId source = index.input(widening, 0);
    const auto few = fusion.known.sizes(source);
    const auto many = fusion.known.sizes(index.output(reshape));
    if (!few || !many || few->size() != 4 || many->size() != 4 || (*few)[1].number < 1 ||
        !(*many)[1].number)
        return {};
    KnownSizes widened = *few;
    widened.insert(widened.begin() + 2, KnownSize{1});
    KnownSizes repeated = widened;
    repeated[2] = {(*many)[1].number.value_or(0) / (*few)[1].number.value_or(1)};
    const bool repeats = fusion.known.sizes(index.output(widening)) == widened &&
                         fusion.known.sizes(index.output(expand)) == repeated &&
                         *many == KnownSizes{(*few)[0], (*many)[1], (*few)[2], (*few)[3]};
    return repeats ? source : ValueId();
}

AttentionOperand operandOf(const Fusion &fusion, AttentionOperand operand, bool mayBeRepeated,
                           std::set<NodeId> &passed)
{
    const GraphIndex &index = fusion.index;
    while (fusion.isWithin(index.producer(operand.value))) {
        const NodeId node = index.producer(operand.value);
        const auto factor = std::ranges::find_if(fusion.block.parts, [&](const Block::Part &part) {
            return part.place.node == node && (part.name == "scale" || part.name == "divisor");
        });
        const auto order =
            index.node(node).is("Transpose") ? fusion.known.permutation(node) : std::nullopt;
        ValueId source;
        if (factor != fusion.block.parts.end()) {
            source = index.input(node, 1 - factor->place.slot);
        } else if (order && order->size() == 4 && !std::ranges::is_sorted(operand.order)) {
            source = index.input(node, 0);
            std::ranges::transform(operand.order, operand.order.begin(), [&](std::int64_t axis) {
                return (*order)[static_cast<std::size_t>(axis)];
            });
        } else if (mayBeRepeated && std::ranges::is_sorted(operand.order) &&
                   index.node(node).is("Reshape")) {
            source = beforeRepeating(fusion, node);
        }
        if (!source)
            break;
        passed.insert(node);
        operand.value = source;
    }
    return operand;
}

KnownSizes sizesOf(const Fusion &fusion, const AttentionOperand &operand)
{
    const KnownSizes stored = fusion.known.sizes(operand.value).value_or(KnownSizes());
    KnownSizes sizes;
    for (const std::int64_t axis : stored.size() == 4 ? operand.order : Numbers())
        sizes.push_back(stored[static_cast<std::size_t>(axis)]);
    return sizes;
}

// The product of the factors that become the operator's scale. A factor that also scales the
// mask is left out.
Result<double> scaleOf(const Fusion &fusion, const std::set<NodeId> &passed)
{
    const GraphIndex &index = fusion.index;
    double scale = 1;
    const NodeId product = fusion.block.placeOf("queries").node;
    // The parts between the scores and the product come in that order, before the queries.
    bool isBetween = true;
    auto masksLeft = static_cast<std::size_t>(
        std::ranges::count(fusion.block.parts, "mask", &Block::Part::name));
    for (const Block::Part &part : fusion.block.parts) {
        isBetween = isBetween && part.place.node != product;
        masksLeft -= part.name == "mask" ? 1U : 0U;
        if ((part.name != "scale" && part.name != "divisor") ||
            (!isBetween && !passed.contains(part.place.node)))
            continue;
        const auto number = fusion.number(index.input(part.place.node, part.place.slot));
        if (!number || masksLeft > 0)
            return cannotFuse("its scale is not one fixed number before the mask");
        scale *= part.name == "scale" ? *number : 1 / *number;
    }
    // The operator takes the scale's root.
    return scale > 0 && std::isfinite(scale) ? Result<double>(scale)
                                             : cannotFuse("its scale is not positive");
}

// Where a whole row of the mask is the lowest float, as for padding, a Softmax weighs all keys
// alike, and ONNX Runtime's Attention gives zeros. With the next float it does as the Softmax did.
std::string raisedFromLowest(Fusion &fusion, const std::string &mask)
{
    BodyBuilder &body = fusion.body;
    const ElementType &type = *findElementType(fusion.known.elementType(fusion.output));
    const ElementBits infinity = elementFromDouble(type, HUGE_VAL);
    const auto below = [&](ElementBits steps) {
        return body.number(-elementAsDouble(type, infinity - steps), type);
    };
    return body.add("Where", {body.add("Equal", {mask, below(1)}), below(2), mask});
}

Result<std::string> maskOf(Fusion &fusion, const std::string &queries, const std::string &keys,
                           bool isGrouped)
{
    BodyBuilder &body = fusion.body;
    const KnownSizes scores = fusion.known.sizes(fusion.part("scores")).value_or(KnownSizes());
    std::string sum;
    bool mayHideAll = false;
    std::array<bool, 2> spans{}; // the queries and the keys
    for (const Block::Part &part :
         fusion.block.parts |
             std::views::filter([](const Block::Part &one) { return one.name == "mask"; })) {
        const ValueId mask = fusion.index.input(part.place.node, part.place.slot);
        const auto sizes = fusion.known.sizes(mask);
        if (!sizes || sizes->size() > 4 ||
            fusion.known.elementType(mask) != fusion.known.elementType(fusion.output))
            return cannotFuse("its mask's shape is not known, or it has another type");
        if (isGrouped && sizes->size() > 2 && (*sizes)[sizes->size() - 3].number != 1)
            return cannotFuse("ONNX Runtime takes no mask for each head where heads share keys");
        for (std::size_t back = 1; back <= std::min<std::size_t>(sizes->size(), 2); ++back)
            spans[2 - back] =
                spans[2 - back] ||
                (scores.size() == 4 && (*sizes)[sizes->size() - back] == scores[4 - back]);
        mayHideAll = mayHideAll || !fusion.known.stored(mask);
        sum = sum.empty() ? fusion.read(mask) : body.add("Add", {sum, fusion.read(mask)});
    }
    if (mayHideAll)
        sum = raisedFromLowest(fusion, sum);
    if (sum.empty() || (spans[0] && spans[1]))
        return sum;
    // ONNX Runtime does not broadcast a mask over the queries or the keys.
    const auto lengthOf = [&](const std::string &operand) {
        return body.add("Shape", {operand}, {{"end", std::int64_t{3}}, {"start", std::int64_t{2}}});
    };
    return body.add("Expand", {sum, body.add("Concat", {lengthOf(queries), lengthOf(keys)},
                                             {{"axis", std::int64_t{0}}})});
}

} // namespace

Result<std::string> fuseAttention(Fusion &fusion)
{
    const GraphIndex &index = fusion.index;
    const KnownValues &known = fusion.known;
    fusion.output = index.output(fusion.block.placeOf("values").node);
    if (fusion.block.placeOf("other").node)
        return cannotFuse("it does more than add a mask");
    const int type = known.elementType(fusion.output);
    const auto narrows = [&](NodeId node) {
        return known.elementType(index.output(node)) != type &&
               known.elementType(index.output(node)) != onnx::TensorProto::FLOAT;
    };
    if ((type != onnx::TensorProto::FLOAT && type != onnx::TensorProto::FLOAT16) ||
        known.elementType(fusion.part("queries")) != type ||
        std::ranges::any_of(fusion.block.nodes, narrows))
        return cannotFuse("it is neither float32 nor float16 throughout");

    std::set<NodeId> passed;
    std::array<AttentionOperand, 3> operands;
    std::array<KnownSizes, 3> sizes;
    // Keys and values have to be repeated alike.
    for (const bool mayBeRepeated : {true, false}) {
        passed.clear();
        operands = {operandOf(fusion, {fusion.part("queries")}, false, passed),
                    operandOf(fusion, {fusion.part("keys"), {0, 1, 3, 2}}, mayBeRepeated, passed),
                    operandOf(fusion, {fusion.part("values")}, mayBeRepeated, passed)};
        std::ranges::transform(operands, sizes.begin(),
                               std::bind_front(sizesOf, std::cref(fusion)));
        if (std::ranges::any_of(sizes, &KnownSizes::empty))
            return cannotFuse("its operands are not known to be batch × heads × length × size");
        if (sizes[1][1] == sizes[2][1])
            break;
    }
    const auto &[queries, keys, values] = sizes;
    const KnownSizes result = known.sizes(fusion.output).value_or(KnownSizes());
    const bool sharesHeads =
        queries[1] == keys[1] || (queries[1].number && keys[1].number > 0 &&
                                  queries[1].number.value_or(0) % keys[1].number.value_or(1) == 0);
    if (queries[0] != keys[0] || keys[0] != values[0] || keys[1] != values[1] || !sharesHeads ||
        result != KnownSizes{queries[0], queries[1], queries[2], values[3]})
        return cannotFuse("its operands are not known to have the same batch and fitting heads");

    if (keys[2].number == 1 && values[2].number != 1)
        return cannotFuse("its mask makes several keys of one");

    // The recogniser has no shapes, and may have mistaken the axis.
    const std::int64_t axis = known.integer(fusion.block.placeOf("scores").node, "axis", -1);
    if (axis != -1 && axis != 3)
        return cannotFuse("its Softmax is not over the keys");
    for (const KnownSize &size : {queries[0], queries[2], keys[2]}) {
        if (size.number == 0)
            return cannotFuse("ONNX Runtime's Attention takes nothing empty");
        if (!size.number)
            fusion.assumption = "no batch or sequence is empty, which Attention does not take";
    }

    TRY_ASSIGN(const double scale, scaleOf(fusion, passed));
    std::vector<std::string> inputs;
    for (const AttentionOperand &operand : operands) {
        const std::string name = fusion.read(operand.value);
        inputs.push_back(std::ranges::is_sorted(operand.order)
                             ? name
                             : fusion.body.add("Transpose", {name}, {{"perm", operand.order}}));
    }
    TRY_ASSIGN(std::string mask, maskOf(fusion, inputs[0], inputs[1], queries[1] != keys[1]));
    inputs.push_back(std::move(mask));
    return fusion.body.add("Attention", inputs, {{"scale", static_cast<float>(scale)}});
}

} // namespace smith
