#include "core/transform/precision/weight_quantization.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/model/modules.h"
#include "core/model/tensor/tensor_values.h"

#include <cmath>

namespace smith {
namespace {

constexpr std::string_view asSmall = "they are small";
constexpr std::string_view asSensitive = "rounding would change them too much";
constexpr std::string_view asOtherUse = "not only layers read them";

// A scale for each few weights would save nothing.
constexpr std::uint64_t fewestWeights = 1024;
constexpr std::uint64_t fewestPerScale = 16;

struct WeightAxes
{
    std::size_t channels = 0; // each position gives a result of its own
    std::size_t summed = 1;
};

// Collects the layers that read the value as a weight. Nothing if anything else reads it.
std::optional<WeightAxes> axesInLayers(const GraphIndex &index, ValueId value, std::size_t rank,
                                       std::vector<NodeId> &layers, int depth = 0)
{
    std::vector<NodeSlot> uses = index.uses(value);
    std::ranges::sort(uses);
    std::optional<WeightAxes> first;
    for (const NodeSlot use : uses) {
        const Node &node = index.node(use.node);
        const auto flag = [&](std::string_view name) {
            return attributeAs<std::int64_t>(node, name).value_or(0) != 0;
        };
        const bool swaps =
            node.is("Transpose") && rank == 2 && attributeAs<Dims>(node, "perm") != Dims{0, 1};
        std::optional<WeightAxes> axes;
        if (factsOf(node.key()).has(Trait::ReadsOnlyShape))
            continue;
        if ((swaps || node.is("Identity")) && depth < 4) {
            axes = axesInLayers(index, index.output(use.node), rank, layers, depth + 1);
            if (axes && swaps)
                std::swap(axes->channels, axes->summed);
        } else if (node.is("MatMul")) {
            axes = use.slot == 1 ? WeightAxes{rank - 1, rank - 2} : WeightAxes{rank - 2, rank - 1};
        } else if (node.is("Gemm") && use.slot < 2) {
            axes = (use.slot == 1) == flag(use.slot == 1 ? "transB" : "transA") ? WeightAxes{0, 1}
                                                                                : WeightAxes{1, 0};
        } else if (use.slot == 1 && (node.is("Conv") || node.is("ConvTranspose"))) {
            axes = node.is("Conv") ? WeightAxes{0, 1} : WeightAxes{1, 0};
        } else if (node.is("Gather") && use.slot == 0 && !flag("axis")) {
            axes = WeightAxes{0, rank - 1};
        } else if ((use.slot == 1 || use.slot == 2) && rank == 3 &&
                   factsOf(node.key()).has(Trait::Recurrent) && node.key().domain.empty()) {
            axes = WeightAxes{1, 2};
        }
        if (!axes)
            return std::nullopt;
        layers.push_back(use.node);
        first = first ? first : axes;
    }
    return index.isDeclaredAs(value, Role::Output) ? std::nullopt : first;
}

// The readers go on reading the weight's name, so that they and its declarations stay as they are.
Result<> storeQuantized(GraphEditor &editor, ValueId weight, const QuantizationScheme &scheme,
                        const QuantizedTensor &quantized, std::span<const NodeId> layers)
{
    const std::string name(editor.name(weight));
    const GraphId graph = editor.graphOf(weight);
    const NodeId reader = editor.firstReader(weight);
    const Place place = editor.before(editor.ancestorIn(graph, reader));
    const std::string prefix(modulePrefix(editor.node(reader)));
    TRY_ASSIGN(const Ref<Tensor> values, withData({}, quantized.values, DataForm::Raw));
    TRY_ASSIGN(const Ref<Tensor> scales, withData({}, quantized.scales, DataForm::Raw));
    Node node;
    node.id = editor.newId();
    node.mutableProto().set_op_type("DequantizeLinear");
    node.mutableProto().set_name(editor.freshNodeName(graph, prefix + "DequantizeLinear"));
    node.mutableProto().add_input(editor.name(editor.constant(place, name + "_quantized", values)));
    node.mutableProto().add_input(editor.name(editor.constant(place, name + "_scale", scales)));
    // ONNX Runtime's optimiser moves a Transpose across it, and then needs both spelt out.
    bool isTransposed = false;
    for (const NodeId layer : layers) {
        if (scheme.block != 0 || !editor.node(layer).is("Transpose"))
            continue;
        isTransposed = true;
        if (!findAttribute(editor.node(layer), "perm"))
            editor.update(layer, [](Node &draft) {
                draft.attributes.push_back(makeAttribute("perm", Dims{1, 0}));
            });
    }
    if (isTransposed) {
        const TensorValues zeros{quantized.values.type, quantized.scales.dims,
                                 std::vector<ElementBits>(quantized.scales.count())};
        node.mutableProto().add_input(
            editor.name(editor.constant(place, name + "_zero_point", withValues({}, zeros))));
    }
    node.mutableProto().add_output(name);
    node.attributes.push_back(makeAttribute("axis", static_cast<std::int64_t>(scheme.axis)));
    if (scheme.block != 0)
        node.attributes.push_back(makeAttribute("block_size", scheme.block));
    if (editor.producer(weight))
        editor.erase(editor.producer(weight));
    else
        editor.eraseWeight(weight);
    editor.importDomain(graph, {});
    editor.insert(place, node);
    return {};
}

} // namespace

std::vector<WeightQuantizer::Candidate>
WeightQuantizer::findCandidates(const GraphIndex &index, const KeptNodes &kept,
                                PrecisionSummary &summary) const
{
    std::vector<Candidate> candidates;
    for (const GraphId graph : index.graphs()) {
        for (const ValueId value : index.values(graph)) {
            const Ref<Tensor> tensor = index.denseTensor(value);
            const int type = tensor ? tensor->proto().data_type() : 0;
            if ((type != onnx::TensorProto::FLOAT && type != onnx::TensorProto::FLOAT16) ||
                tensor->proto().dims_size() < 2 || !index.isUsed(value))
                continue;
            const Dims dims(std::from_range, tensor->proto().dims());
            const std::uint64_t count = elementCount(dims).value_or(0);
            Candidate candidate{value};
            const auto axes = axesInLayers(index, value, dims.size(), candidate.layers);
            const auto keeper = std::ranges::find_if(candidate.layers, [&](NodeId layer) {
                return kept.contains(index.node(layer).id);
            });
            std::string_view cause;
            if (keeper != candidate.layers.end())
                cause = kept.at(index.node(*keeper).id);
            else if (count < fewestWeights ||
                     (axes &&
                      count / static_cast<std::uint64_t>(dims[axes->channels]) < fewestPerScale))
                cause = asSmall;
            else if (!axes || index.isUsedInTraining(value))
                cause = asOtherUse;
            else if (index.isFeedable(value))
                cause = stays::asInput;
            if (!cause.empty() || !axes) {
                summary.kept[cause].emplace_back(printable(index.name(value)));
                continue;
            }
            // An axis that is too short for a block gets int8.
            const bool takesBlocks =
                m_type.bits == 4 && std::cmp_greater_equal(dims[axes->summed], fewestPerScale);
            candidate.scheme =
                takesBlocks
                    ? QuantizationScheme{&m_type, axes->summed, m_block}
                    : QuantizationScheme{findElementType(onnx::TensorProto::INT8), axes->channels};
            candidates.push_back(std::move(candidate));
        }
    }
    return candidates;
}

std::optional<std::int64_t> WeightQuantizer::opsetFor(const Model &model,
                                                      const KeptNodes &kept) const
{
    const GraphIndex index(model);
    PrecisionSummary ignored;
    std::optional<std::int64_t> opset;
    for (const Candidate &candidate : findCandidates(index, kept, ignored)) {
        const bool isHalf =
            index.denseTensor(candidate.value)->proto().data_type() == onnx::TensorProto::FLOAT16;
        opset = std::max<std::int64_t>(opset.value_or(0),
                                       candidate.scheme.block != 0 ? 21 : (isHalf ? 19 : 13));
    }
    return opset;
}

Result<PrecisionSummary> WeightQuantizer::quantize(GraphEditor &editor, const KeptNodes &kept,
                                                   const Progress &progress)
{
    PrecisionSummary summary;
    const std::vector<Candidate> candidates = findCandidates(editor, kept, summary);
    std::vector<std::pair<Ref<Tensor>, QuantizationScheme>> unread;
    for (const Candidate &candidate : candidates) {
        if (const Ref<Tensor> tensor = editor.denseTensor(candidate.value);
            m_quantized.try_emplace(tensor).second)
            unread.emplace_back(tensor, candidate.scheme);
    }
    TRY(forEachInParallel(unread.size(), progress, [&](std::size_t index) -> Result<> {
        const auto &[tensor, scheme] = unread[index];
        const auto quantized = dataOf(*tensor).and_then(
            [&](const TensorData &data) { return quantizeTensor(data, scheme, progress); });
        if (!quantized)
            return failIn("the tensor " + inQuotes(tensor->name()), quantized.error());
        m_quantized.at(tensor) = *quantized;
        return {};
    }));
    for (const Candidate &candidate : candidates) {
        const QuantizedTensor &quantized = m_quantized.at(editor.denseTensor(candidate.value));
        // Bell-shaped weights lose 1% as int8 and 10% as int4. Much more takes outliers.
        if (std::isnan(quantized.expectedError) ||
            quantized.expectedError > (candidate.scheme.block != 0 ? 0.25 : 0.05)) {
            summary.kept[asSensitive].emplace_back(printable(editor.name(candidate.value)));
            continue;
        }
        for (const NodeId layer : candidate.layers)
            summary.changedNodes.push_back(editor.node(layer).id);
        TRY(storeQuantized(editor, candidate.value, candidate.scheme, quantized, candidate.layers));
        ++summary.changedWeights;
    }
    return summary;
}

} // namespace smith
