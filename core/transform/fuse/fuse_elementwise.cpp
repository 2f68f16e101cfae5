// Norms and activations as their operators.
#include "core/analysis/patterns/blocks/block_walk.h"
#include "core/transform/fuse/fusions.h"

namespace smith {
namespace {

// A weight has to have the sizes of the normalised axes, though it may have 1s before them.
std::string weightOfNorm(Fusion &fusion, ValueId weight, const KnownSizes &normalized,
                         std::size_t rank)
{
    const auto sizes = fusion.known.sizes(weight);
    if (!sizes || sizes->size() > rank || sizes->size() < normalized.size() ||
        fusion.known.elementType(weight) != fusion.known.elementType(fusion.output))
        return {};
    const std::size_t extra = sizes->size() - normalized.size();
    if (!std::ranges::equal(std::span(*sizes).subspan(extra), normalized) ||
        std::ranges::count(std::span(*sizes).first(extra), KnownSize{1}) !=
            static_cast<std::ptrdiff_t>(extra))
        return {};
    const std::string name = fusion.read(weight);
    return extra == 0 ? name
                      : fusion.body.withAxes(
                            "Squeeze", name,
                            Numbers(std::from_range,
                                    std::views::iota(0Z, static_cast<std::int64_t>(extra))));
}

} // namespace

Result<std::string> fuseNorm(Fusion &fusion)
{
    const GraphIndex &index = fusion.index;
    const NodeId variance = fusion.block.placeOf("variance").node;
    const BlockWalk walk(index, variance);
    // The operator widens to float32 by itself.
    ValueId x = fusion.part("x");
    if (fusion.known.elementType(x) != fusion.known.elementType(fusion.output))
        x = walk.beforeCasts(x);
    const ElementType *type = findElementType(fusion.known.elementType(x));
    const auto sizes = fusion.known.sizes(x);
    auto axes = fusion.known.fromFront(fusion.known.list(variance, "axes", 1), x);
    const auto epsilon = fusion.number(fusion.part("epsilon"));
    if (type == nullptr || !sizes || !axes || !epsilon)
        return cannotFuse("its shapes are not known");
    std::ranges::sort(*axes);
    if (axes->front() + std::ssize(*axes) != std::ssize(*sizes))
        return cannotFuse("it is not over the last axes");
    const auto narrows = [&](NodeId node) {
        const int made = fusion.known.elementType(index.output(node));
        return made != type->code && made != onnx::TensorProto::FLOAT;
    };
    if (type->kind != ElementType::Kind::Float || type->bits > 32 ||
        fusion.known.elementType(fusion.output) != type->code ||
        std::ranges::any_of(fusion.block.nodes, narrows))
        return cannotFuse("the operator would compute in another type");

    const KnownSizes normalized(sizes->begin() + axes->front(), sizes->end());
    std::vector inputs{fusion.read(x)};
    if (fusion.part("scale")) {
        inputs.push_back(weightOfNorm(fusion, fusion.part("scale"), normalized, sizes->size()));
    } else if (std::ranges::all_of(normalized,
                                   [](const KnownSize &size) { return size.number.has_value(); })) {
        const Numbers dims(std::from_range,
                           normalized | std::views::transform([](const KnownSize &size) {
                               return size.number.value_or(0);
                           }));
        inputs.push_back(
            fusion.body.add("Expand", {fusion.body.number(1, *type), fusion.body.integers(dims)}));
    }
    if (fusion.part("bias"))
        inputs.push_back(weightOfNorm(fusion, fusion.part("bias"), normalized, sizes->size()));
    if (inputs.size() < (fusion.part("bias") ? 3 : 2) || std::ranges::contains(inputs, "") ||
        !fusion.known.haveSameSizes(x, fusion.output))
        return cannotFuse("its scale or bias does not have the sizes of its axes");
    return fusion.body.add(
        fusion.block.kind == BlockKind::LayerNorm ? "LayerNormalization" : "RMSNormalization",
        inputs, {{"axis", -std::ssize(*axes)}, {"epsilon", static_cast<float>(*epsilon)}});
}

Result<std::string> fuseActivation(Fusion &fusion)
{
    const GraphIndex &index = fusion.index;
    const ValueId x = fusion.part("x");
    const auto raisesRank = [&](NodeId node) {
        return std::ranges::any_of(index.inputs(node), [&](ValueId input) {
            return fusion.number(input) && fusion.known.rank(input) != 0;
        });
    };
    if (!x || (!fusion.known.haveSameSizes(x, fusion.output) &&
               std::ranges::any_of(fusion.block.nodes, raisesRank)))
        return cannotFuse("its constants may raise the rank");
    // ONNX Runtime has these operators for no other types.
    if (const int type = fusion.known.elementType(x);
        type != 0 && type != onnx::TensorProto::FLOAT && type != onnx::TensorProto::FLOAT16)
        return cannotFuse("it is neither float32 nor float16");
    if (fusion.block.kind != BlockKind::Gelu)
        return fusion.body.add(fusion.block.kind == BlockKind::Silu ? "Swish" : "HardSwish",
                               {fusion.read(x)});
    return fusion.body.add(
        "Gelu", {fusion.read(x)},
        fusion.block.variant.empty()
            ? BodyBuilder::Attributes()
            : BodyBuilder::Attributes{{"approximate", std::string(fusion.block.variant)}});
}

} // namespace smith
