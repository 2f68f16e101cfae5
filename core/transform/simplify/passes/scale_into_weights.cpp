// A factor and an offset for each channel go into the weight and the bias of the layer before.
#include "core/model/operators/picking.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/scaled_data.h"
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

using Reals = std::vector<double>;

// A larger offset cancels most of a result's digits. To scale first would round the rest away.
constexpr double largestOffset = 1000;

// What a node does to the channels of one input: x * factor + offset.
struct Affine
{
    Reals factors;
    Reals offsets;
};

struct Layer
{
    std::size_t channels = 0;
    std::size_t rank = 0; // of its result, whose second axis holds the channels
    FactorLayout layout;
    TensorData weight;
    Reals bias;
};

std::optional<Reals> realsOf(const Rewriter &rewriter, ValueId value)
{
    constexpr std::uint64_t mostChannels = 1U << 20U;
    const Ref<Tensor> tensor = rewriter.stored(value);
    const auto data = tensor ? dataOf(*tensor) : Failure(Error{});
    if (!data || !data->type->isOrdinary() || data->count() > mostChannels)
        return std::nullopt;
    Reals numbers(data->count());
    return data->readNumbers(0, numbers) ? std::optional(std::move(numbers)) : std::nullopt;
}

// The number for each channel, of a constant that broadcasts along all other axes.
std::optional<Reals> perChannel(const Rewriter &rewriter, ValueId value, const Layer &layer)
{
    const auto sizes = rewriter.stored(value) ? rewriter.sizes(value) : std::nullopt;
    if (!sizes || sizes->size() > layer.rank)
        return std::nullopt;
    for (std::size_t axis = layer.rank - sizes->size(); const KnownSize &size : *sizes) {
        if (size.number != 1 && (axis != 1 || size.number != layer.channels))
            return std::nullopt;
        ++axis;
    }
    return realsOf(rewriter, value).transform([&](const Reals &numbers) {
        return numbers.size() == 1 ? Reals(layer.channels, numbers.front()) : numbers;
    });
}

bool isInferenceNorm(const Rewriter &rewriter, NodeId node)
{
    return rewriter.is(node, "BatchNormalization") && rewriter.graph().outputs(node).size() == 1 &&
           rewriter.integer(node, "training_mode", 0) == 0 &&
           rewriter.integer(node, "spatial", 1) == 1;
}

// All of them have the weight second and the bias third.
std::optional<Layer> layerOf(const Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const bool isNorm = isInferenceNorm(rewriter, node);
    const bool isGemm = rewriter.is(node, "Gemm");
    if (!isNorm && !isGemm && !rewriter.is(node, "Conv") && !rewriter.is(node, "ConvTranspose"))
        return std::nullopt;
    const Ref<Tensor> tensor = rewriter.stored(graph.input(node, 1));
    const auto weight = tensor ? dataOf(*tensor) : Failure(Error{});
    // In half precision, a scaled weight may leave the range.
    if (!weight || weight->type->kind != ElementType::Kind::Float || weight->type->bits < 32 ||
        weight->count() == 0 || weight->dims.size() < (isNorm ? 1U : 2U))
        return std::nullopt;
    const auto rows = static_cast<std::uint64_t>(weight->dims[0]);
    Layer layer{rows,
                isNorm ? rewriter.rank(graph.output(node)).value_or(0) : weight->dims.size(),
                {weight->count() / rows, rows},
                *weight};
    if (rewriter.is(node, "ConvTranspose") ||
        (isGemm && rewriter.integer(node, "transB", 0) == 0)) {
        const auto columns = static_cast<std::uint64_t>(weight->dims[1]);
        const auto groups = static_cast<std::uint64_t>(rewriter.integer(node, "group", 1));
        if (groups == 0 || rows % groups != 0)
            return std::nullopt;
        layer.channels = columns * groups;
        layer.layout = {weight->count() / rows / columns, columns, weight->count() / groups};
    }
    const ValueId given = graph.input(node, 2);
    auto bias = given ? (isGemm ? perChannel(rewriter, given, layer) : realsOf(rewriter, given))
                      : Reals(layer.channels);
    if (!bias || bias->size() != layer.channels || layer.rank < 2)
        return std::nullopt;
    for (double &offset : *bias)
        offset *= attributeAs<float>(graph.node(node), "beta").value_or(1);
    layer.bias = *std::move(bias);
    return layer;
}

std::optional<Affine> affineOfNorm(const Rewriter &rewriter, NodeId norm, const Layer &layer)
{
    std::array<Reals, 4> parameters;
    for (std::size_t slot = 1; Reals &parameter : parameters) {
        parameter = realsOf(rewriter, rewriter.graph().input(norm, slot++)).value_or(Reals());
        if (parameter.size() != layer.channels)
            return std::nullopt;
    }
    const double epsilon =
        attributeAs<float>(rewriter.graph().node(norm), "epsilon").value_or(1e-5F);
    Affine affine;
    for (const auto &[scale, bias, mean, variance] : std::apply(std::views::zip, parameters)) {
        if (std::abs(mean) > largestOffset * std::sqrt(variance + epsilon))
            return std::nullopt;
        affine.factors.push_back(scale / std::sqrt(variance + epsilon));
        affine.offsets.push_back(bias - (mean * affine.factors.back()));
    }
    return affine;
}

std::optional<Affine> affineOf(const Rewriter &rewriter, NodeId node, std::size_t slot,
                               const Layer &layer)
{
    if (isInferenceNorm(rewriter, node))
        return affineOfNorm(rewriter, node, layer);
    const auto operand = perChannel(rewriter, rewriter.graph().input(node, 1 - slot), layer);
    if (!operand)
        return std::nullopt;
    const OpKey op = rewriter.graph().node(node).key();
    Affine affine{Reals(layer.channels, 1), Reals(layer.channels)};
    for (auto &&[factor, offset, number] :
         std::views::zip(affine.factors, affine.offsets, *operand)) {
        if (op == "Add" || op == "Sub")
            offset = op == "Add" ? number : -number;
        else
            factor = op == "Mul" ? number : 1 / number;
    }
    return affine;
}

bool foldInto(Rewriter &rewriter, NodeId node, const Layer &layer, const Affine &affine)
{
    const GraphIndex &graph = rewriter.graph();
    const ElementType &type = *layer.weight.type;
    // Huge numbers are masks, or would take a weight out of the range.
    const auto isTame = [](double number) { return std::abs(number) < 1e15; };
    if (!std::ranges::all_of(affine.factors, isTame) ||
        !std::ranges::all_of(affine.offsets, isTame))
        return false;
    const auto isLarge = [](double offset) { return std::abs(offset) > largestOffset; };
    const bool scales = std::ranges::count(affine.factors, 1) != std::ssize(affine.factors);
    if (std::ranges::any_of(layer.bias, isLarge) ||
        (!scales && std::ranges::any_of(affine.offsets, isLarge)))
        return false;
    const ValueId weight = graph.input(node, 1);
    const std::string stem(graph.name(weight));
    if (scales) {
        // A weight that others read too would have to be stored twice.
        constexpr std::uint64_t mostBytesToCopy = 1024;
        const bool isShared = graph.useCount(weight, 2) > 1 && layer.weight.dims.size() > 1;
        const auto scaled =
            withData(*rewriter.stored(weight),
                     scaledData(layer.weight, affine.factors, layer.layout), DataForm::Raw);
        if (!scaled || (isShared && layer.weight.bytes->size() > mostBytesToCopy))
            return false;
        rewriter.setWeight(node, 1, stem, *scaled);
    }
    TensorValues bias{&type, {std::ssize(layer.bias)}};
    for (const auto &[old, factor, offset] :
         std::views::zip(layer.bias, affine.factors, affine.offsets))
        bias.elements.push_back(elementFromDouble(type, (old * factor) + offset));
    rewriter.setWeight(node, 2, stem + "_bias", tensorOf(bias));
    if (findAttribute(graph.node(node), "beta"))
        rewriter.setAttribute(node, "beta", std::nullopt);
    return true;
}

// 41 times the float nearest to 1/41 is under 1, so a whole quotient would be rounded down.
bool isRoundedSoon(const GraphIndex &graph, ValueId value, int depth = 0)
{
    return std::ranges::any_of(graph.uses(value), [&](NodeSlot use) {
        const Node &reader = graph.node(use.node);
        const OperatorFacts &facts = factsOf(reader.key());
        if (picksOrRounds(reader))
            return (reader.is("Cast") || facts.has(Trait::Elementwise)) && !isQuantizing(reader);
        return depth < 3 &&
               (facts.has(Trait::MovesData) || reader.is("Add") || reader.is("Sub") ||
                reader.is("Clip")) &&
               isRoundedSoon(graph, graph.output(use.node), depth + 1);
    });
}

} // namespace

bool foldAffine(Rewriter &rewriter, NodeId node)
{
    const bool isCommutative = rewriter.is(node, "Add") || rewriter.is(node, "Mul");
    if (!isCommutative && !rewriter.is(node, "Sub") && !rewriter.is(node, "Div") &&
        !isInferenceNorm(rewriter, node))
        return false;
    for (std::size_t slot = 0; slot < (isCommutative ? 2 : 1); ++slot) {
        const NodeId first = rewriter.stored(rewriter.graph().input(node, 1 - slot))
                                 ? rewriter.ownProducer(node, slot)
                                 : NodeId();
        const auto layer = layerOf(rewriter, first);
        if (layer && isRoundedSoon(rewriter.graph(), rewriter.graph().output(node)))
            return false;
        const auto affine = layer ? affineOf(rewriter, node, slot, *layer) : std::nullopt;
        if (layer && affine && foldInto(rewriter, first, *layer, *affine)) {
            rewriter.absorb(first, node);
            return true;
        }
    }
    return false;
}

} // namespace smith
