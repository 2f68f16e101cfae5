#include "core/analysis/inference/runtime_shapes.h"

#include "core/analysis/inference/attention_shapes.h"
#include "core/analysis/inference/shape_rules.h"
#include "core/model/operators/operator_facts.h"

namespace smith {
namespace {

using MaybeShape = std::optional<Shape>;

MaybeShape productShape(const Operation &operation, Shape a, Shape b)
{
    if (a.empty() || b.empty())
        return std::nullopt;
    // If transBatch is set, the rows come before the batch.
    for (const auto &[name, shape] : {std::pair{"transBatchA", &a}, {"transBatchB", &b}}) {
        if (operation.integer(name, 0) != 0 && shape->size() > 2)
            std::rotate(shape->begin(), shape->begin() + 1, shape->end() - 1);
    }
    Shape last;
    if (a.size() > 1)
        last.push_back(a[a.size() - (operation.integer("transA", 0) != 0 ? 1 : 2)]);
    if (b.size() > 1)
        last.push_back(b[b.size() - (operation.integer("transB", 0) != 0 ? 2 : 1)]);
    a.resize(std::max<std::size_t>(a.size(), 2) - 2);
    b.resize(std::max<std::size_t>(b.size(), 2) - 2);
    auto shape = broadcast(a, b);
    if (shape)
        shape->append_range(last);
    return shape;
}

Shape withOnesFrom(Shape shape, std::size_t axis)
{
    std::ranges::fill(shape | std::views::drop(axis), Expr(1));
    return shape;
}

MaybeShape shapeOfStandardTwin(Operation operation, Shape input)
{
    const OperatorDetails &details = factsOf(operation.op).details;
    const Shape *second = operation.input(details.secondOperand).shape;
    if (details.shapedLike == "Identity")
        return input;
    if (details.shapedLike == "MatMul" || details.shapedLike == "Gemm")
        return second != nullptr ? productShape(operation, input, *second) : std::nullopt;

    const bool hasChannelsLast =
        input.size() > 2 && (operation.integer("channels_last", 0) != 0 ||
                             factsOf(operation.op).has(Trait::ChannelsLast));
    if (hasChannelsLast)
        std::rotate(input.begin() + 1, input.end() - 1, input.end());
    operation.op = details.shapedLike;
    operation.inputs = {{true, &input}, {second != nullptr, second}};
    if (factsOf(operation.op).category == Category::Pool)
        operation.inputs.pop_back();
    MaybeShape shape =
        operation.op == "GlobalAveragePool" ? withOnesFrom(input, 2) : symbolicShape(operation, 0);
    if (shape && hasChannelsLast)
        std::rotate(shape->begin() + 1, shape->begin() + 2, shape->end());
    return shape;
}

// After the result come its statistics, and in some the sum that was normalised.
MaybeShape normalizationShape(const Operation &operation, const Shape &input, std::size_t output)
{
    const auto axis = normalAxis(operation.integer("axis", -1), input.size());
    if (output == 0 || output == 3)
        return input;
    return axis ? std::optional(withOnesFrom(input, *axis)) : std::nullopt;
}

MaybeShape packedProductShape(const Operation &operation, const Shape &input,
                              std::size_t /*output*/)
{
    Shape shape = input;
    if (!shape.empty())
        shape.back() = operation.integer(operation.integer("transB", 1) != 0 ? "N" : "K", 0);
    return shape;
}

MaybeShape embeddingShape(const Operation &operation, const Shape &tokens, std::size_t output)
{
    const Shape *table = operation.input(2).shape;
    if (tokens.size() != 2 || table == nullptr || table->size() != 2)
        return std::nullopt;
    return output == 1 ? Shape{tokens[0]} : Shape{tokens[0], tokens[1], table->back()};
}

MaybeShape packedGatherShape(const Operation &operation, const Shape &table, std::size_t /*output*/)
{
    const auto axis = normalAxis(operation.integer("gather_axis", 0), table.size());
    const Shape *indices = operation.input(1).shape;
    const std::int64_t bits = operation.integer("bits", 4);
    if (!axis || indices == nullptr || bits < 1 || bits > 8)
        return std::nullopt;
    Shape shape = table;
    if (operation.input(0).elementType == onnx::TensorProto::UINT8)
        shape.back() = shape.back() * (8 / bits);
    shape.insert_range(shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(*axis)), *indices);
    return shape;
}

// The tensors to join are every third input, from the third on.
MaybeShape quantizedConcatShape(const Operation &operation, const Shape & /*scale*/,
                                std::size_t /*output*/)
{
    Operation concat = operation;
    concat.op = "Concat";
    concat.inputs.assign_range(operation.inputs | std::views::drop(2) | std::views::stride(3));
    return symbolicShape(concat, 0);
}

MaybeShape quantizedWhereShape(const Operation &operation, const Shape & /*condition*/,
                               std::size_t /*output*/)
{
    return symbolicShape({"Where", {operation.input(0), operation.input(1), operation.input(4)}},
                         0);
}

MaybeShape quantizedLstmShape(const Operation &operation, const Shape &input, std::size_t output)
{
    const Shape *weight = operation.input(1).shape;
    if (input.size() != 3 || weight == nullptr || weight->empty())
        return std::nullopt;
    Shape shape{weight->front(), input[1], operation.integer("hidden_size", 0)};
    if (output == 0)
        shape.insert(shape.begin(), input[0]);
    return shape;
}

MaybeShape halvedShape(const Operation & /*operation*/, const Shape &input, std::size_t /*output*/)
{
    Shape shape = input;
    if (!shape.empty())
        shape.back() = floorDivide(shape.back(), 2);
    return shape;
}

MaybeShape distanceShape(const Operation &operation, const Shape &a, std::size_t /*output*/)
{
    const Shape *b = operation.input(1).shape;
    return a.size() == 2 && b != nullptr && b->size() == 2 ? std::optional(Shape{a[0], b->front()})
                                                           : std::nullopt;
}

} // namespace

std::optional<Shape> runtimeOperatorShape(const Operation &operation, std::size_t output)
{
    static const RuleTable<MaybeShape (*)(const Operation &, const Shape &, std::size_t)> rules{
        {"LayerNormalization", normalizationShape},
        {"SimplifiedLayerNormalization", normalizationShape},
        {{microsoftDomain, "Attention"}, projectingAttentionShape},
        {{microsoftDomain, "BiasSplitGelu"}, halvedShape},
        {{microsoftDomain, "CDist"}, distanceShape},
        {{microsoftDomain, "DecoderMaskedMultiHeadAttention"}, multiHeadAttentionShape},
        {{microsoftDomain, "DynamicQuantizeLSTM"}, quantizedLstmShape},
        {{microsoftDomain, "EmbedLayerNormalization"}, embeddingShape},
        {{microsoftDomain, "GatherBlockQuantized"}, packedGatherShape},
        {{microsoftDomain, "GroupQueryAttention"}, groupQueryAttentionShape},
        {{microsoftDomain, "MatMulBnb4"}, packedProductShape},
        {{microsoftDomain, "MatMulNBits"}, packedProductShape},
        {{microsoftDomain, "MultiHeadAttention"}, multiHeadAttentionShape},
        {{microsoftDomain, "QAttention"}, projectingAttentionShape},
        {{microsoftDomain, "QEmbedLayerNormalization"}, embeddingShape},
        {{microsoftDomain, "QLinearConcat"}, quantizedConcatShape},
        {{microsoftDomain, "QLinearWhere"}, quantizedWhereShape},
        {{microsoftDomain, "SkipLayerNormalization"}, normalizationShape},
        {{microsoftDomain, "SkipSimplifiedLayerNormalization"}, normalizationShape},
        {{microsoftDomain, "SparseAttention"}, groupQueryAttentionShape},
    };
    const Shape *input = operation.input(0).shape;
    if (input == nullptr)
        return std::nullopt;
    if (const auto *rule = rules.find(operation.op))
        return (*rule)(operation, *input, output);
    if (output > 0)
        return std::nullopt;
    const OperatorFacts &facts = factsOf(operation.op);
    if (facts.details.shapedLike != OpKey())
        return shapeOfStandardTwin(operation, *input);
    // The runtime's operators in the standard domain are early forms of standard operators.
    const bool keepsShape = operation.op.domain.empty() &&
                            (facts.has(Trait::Elementwise) || facts.has(Trait::KeepsShape));
    return keepsShape ? std::optional(*input) : std::nullopt;
}

} // namespace smith
