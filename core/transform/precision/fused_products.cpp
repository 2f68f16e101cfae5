#include "core/transform/precision/fused_products.h"

#include "core/model/tensor/attributes.h"
#include "core/model/tensor/tensor_values.h"

namespace smith {
namespace {

bool isPlainProduct(const Node &node)
{
    const auto transposes = [&](std::string_view name) {
        return attributeAs<std::int64_t>(node, name).value_or(0) != 0;
    };
    return node.is("MatMul") || (node.is("Gemm") && !transposes("transA") && !transposes("transB"));
}

ValueId roundedInBlocks(GraphEditor &editor, NodeId reader, const ElementType &type,
                        std::int64_t block)
{
    const Place place = editor.before(reader);
    const auto add = [&](OpKey op, ValueIds inputs) {
        return editor.output(editor.create(place, {op, std::move(inputs), "onnxsmith_rounded"}));
    };
    const auto constant = [&](const TensorValues &values) {
        return editor.constant(place, "onnxsmith_rounding", withValues({}, values));
    };
    const ValueId input = editor.input(reader, 0);
    const ValueId blocks = add(
        "Reshape",
        {input, constant({findElementType(onnx::TensorProto::INT64),
                          {3},
                          {static_cast<ElementBits>(-1), 1, static_cast<ElementBits>(block)}})});
    const ValueId peaks = add("GlobalMaxPool", {add("Abs", {blocks})});
    // The smallest number above zero keeps a block of zeros from dividing by zero.
    const ValueId steps =
        add("Max", {add("Div", {peaks, constant({&type, {}, {elementFromDouble(type, 127)}})}),
                    constant({&type, {}, {ElementBits{1}}})});
    const ValueId rounded = add("Mul", {add("Round", {add("Div", {blocks, steps})}), steps});
    return add("Reshape", {rounded, add("Shape", {input})});
}

} // namespace

void simulateFusedProducts(GraphEditor &editor, std::span<const RecordId> layers,
                           std::int64_t block)
{
    const absl::flat_hash_set<RecordId> chosen(layers.begin(), layers.end());
    for (const NodeId node : editor.allNodes()) {
        if (!chosen.contains(editor.node(node).id) || !isPlainProduct(editor.node(node)))
            continue;
        const NodeId source = editor.producer(editor.input(node, 1));
        if (!source || !editor.node(source).is("DequantizeLinear"))
            continue;
        const Ref<Tensor> weight = editor.denseTensor(editor.input(source, 0));
        const Ref<Tensor> scales = editor.denseTensor(editor.input(source, 1));
        // A last, shorter block would take padding, so the blocks are of a near size that divides
        // the row, or whole rows.
        if (weight && scales && weight->proto().dims_size() == 2) {
            const std::int64_t length = weight->proto().dims(0);
            const std::int64_t divisor = std::ranges::max(
                std::views::iota(1Z, std::min(block, length) + 1) |
                std::views::filter([&](std::int64_t size) { return length % size == 0; }));
            editor.setInput(node, 0,
                            roundedInBlocks(editor, node,
                                            *findElementType(scales->proto().data_type()),
                                            2 * divisor < block ? length : divisor));
        }
    }
}

} // namespace smith
