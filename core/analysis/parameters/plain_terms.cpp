#include "core/analysis/parameters/plain_terms.h"

#include "core/analysis/parameters/parameters.h"
#include "core/base/text.h"
#include "core/model/tensor/constants.h"
#include "core/model/tensor/tensor_values.h"

#include <map>

namespace smith {
namespace {

using Ints = std::vector<std::int64_t>;

struct NodeView
{
    const GraphIndex &index;
    NodeId id;
    std::optional<std::int64_t> inferredRank;

    std::optional<AttributeValue> value(std::string_view name) const
    {
        return parameterIfAny(index, id, name).and_then([](const Parameter &parameter) {
            return parameter.value;
        });
    }

    std::optional<Ints> ints(std::string_view name) const
    {
        const auto found = value(name);
        if (!found)
            return std::nullopt;
        if (const auto *number = std::get_if<std::int64_t>(&*found))
            return Ints{*number};
        if (const auto *list = std::get_if<Ints>(&*found))
            return *list;
        const auto *tensor = std::get_if<Ref<Tensor>>(&*found);
        const auto values = tensor != nullptr ? readTensorValues(**tensor) : Failure(Error{});
        if (!values || !values->type->isInteger())
            return std::nullopt;
        Ints items;
        for (const ElementBits bits : values->elements)
            items.push_back(elementAsInteger(*values->type, bits));
        return items;
    }

    std::int64_t number(std::string_view name) const
    {
        const Ints items = ints(name).value_or(Ints{});
        return items.empty() ? 0 : items.front();
    }

    // Empty if the weight is no constant.
    Ints weightDims() const
    {
        const auto found =
            value(formatted("@{}", factsOf(index.node(id).key()).details.secondOperand));
        const auto *tensor = found ? std::get_if<Ref<Tensor>>(&*found) : nullptr;
        return tensor != nullptr
                   ? Ints((*tensor)->proto().dims().begin(), (*tensor)->proto().dims().end())
                   : Ints{};
    }

    std::optional<std::int64_t> inputRank() const
    {
        if (inferredRank)
            return inferredRank;
        const onnx::TypeProto *type = index.declaredType(index.input(id, 0));
        if (type == nullptr || !type->tensor_type().has_shape())
            return std::nullopt;
        return type->tensor_type().shape().dim_size();
    }
};

std::string joinedInts(std::span<const std::int64_t> items, std::string_view separator)
{
    return joined(items, separator, [](std::int64_t item) { return std::to_string(item); });
}

std::string sliceOfAxis(std::int64_t start, std::int64_t end, std::int64_t step)
{
    // Exporters write a huge number for "to the end".
    const bool fromEdge =
        step > 0 ? start == 0 || start <= -INT32_MAX : start == -1 || start >= INT32_MAX;
    const bool toEdge = step > 0 ? end >= INT32_MAX : end <= -INT32_MAX;
    return formatted("{}:{}{}", fromEdge ? "" : std::to_string(start),
                     toEdge ? "" : std::to_string(end), step == 1 ? "" : formatted(":{}", step));
}

// Axes from the front, then `...` unless the rank is known, then axes from the back.
std::string subscript(const std::map<std::int64_t, std::string> &slices,
                      std::optional<std::int64_t> rank)
{
    const std::int64_t lowest = std::min<std::int64_t>(slices.begin()->first, 0);
    const std::int64_t count = std::max(slices.rbegin()->first + 1, rank.value_or(0));
    if (count > 16 || lowest < -16)
        return {};
    std::vector<std::string> parts;
    const auto add = [&](std::int64_t from, std::int64_t to) {
        for (std::int64_t axis = from; axis < to; ++axis)
            parts.push_back(slices.contains(axis) ? slices.at(axis) : ":");
    };
    add(0, count);
    if (!rank || lowest < 0)
        parts.emplace_back("...");
    add(lowest, 0);
    return formatted("x[{}]", joined(parts, ", "));
}

std::string describeSlice(const NodeView &node)
{
    const auto starts = node.ints("starts");
    const auto ends = node.ints("ends");
    const auto axes = node.ints("axes");
    if (!starts || !ends || !axes || starts->empty())
        return {};
    const bool hasSteps = parameterIfAny(node.index, node.id, "steps").has_value();
    const auto steps = hasSteps ? node.ints("steps") : Ints(starts->size(), 1);
    const std::size_t count = starts->size();
    if (!steps || ends->size() != count || axes->size() != count || steps->size() != count)
        return {};
    const auto rank = node.inputRank();
    std::map<std::int64_t, std::string> slices;
    for (std::size_t index = 0; index < count; ++index) {
        const std::int64_t axis = std::clamp<std::int64_t>((*axes)[index], -1000, 1000);
        slices[axis < 0 ? axis + rank.value_or(0) : axis] =
            sliceOfAxis((*starts)[index], (*ends)[index], (*steps)[index]);
    }
    return subscript(slices, rank);
}

std::string describeProduct(const NodeView &node)
{
    const Ints dims = node.weightDims();
    if (dims.size() != 2)
        return {};
    const bool isTransposed = node.number("transB") != 0;
    return formatted("{} → {}", dims[isTransposed ? 1 : 0], dims[isTransposed ? 0 : 1]);
}

std::string describeWindow(const NodeView &node)
{
    const auto kernel = node.ints("kernel_shape");
    if (!kernel || kernel->empty())
        return {};
    std::string text = "kernel " + joinedInts(*kernel, "×");
    for (const auto &[name, word] : {std::pair{"strides", "stride"}, {"dilations", "dilation"}}) {
        const Ints items = node.ints(name).value_or(Ints{});
        if (std::ranges::count(items, 1) == std::ssize(items))
            continue;
        const bool isUniform = std::ranges::count(items, items.front()) == std::ssize(items);
        text += formatted(", {} {}", word,
                          joinedInts(std::span(items).first(isUniform ? 1 : items.size()), "×"));
    }
    return text;
}

std::string describeConvolution(const NodeView &node, bool isTransposed)
{
    const Ints weight = node.weightDims();
    const std::int64_t groups = node.number("group");
    if (weight.size() < 3 || groups < 1 || groups > INT32_MAX || weight[1] < 0 ||
        weight[1] > INT32_MAX)
        return describeWindow(node);
    std::string text =
        formatted("{} → {} channels, {}", isTransposed ? weight[0] : weight[1] * groups,
                  isTransposed ? weight[1] * groups : weight[0], describeWindow(node));
    if (groups > 1)
        text += weight[1] == 1 ? ", depthwise" : formatted(", {} groups", groups);
    return text;
}

std::string describePackedProduct(const NodeView &node)
{
    const std::int64_t bits = node.number("bits");
    return formatted("{} → {}, {} bits in blocks of {}", node.number("K"), node.number("N"),
                     bits != 0 ? bits : 4, node.number("block_size"));
}

std::string describeAttention(const NodeView &node)
{
    const std::int64_t heads = std::max(node.number("num_heads"), node.number("q_num_heads"));
    if (heads < 1)
        return {};
    std::string text = counted(static_cast<std::uint64_t>(heads), "head");
    if (const std::int64_t shared = node.number("kv_num_heads"); shared > 0 && shared != heads)
        text += formatted(", {} for keys and values", shared);
    if (node.number("unidirectional") != 0 || node.number("is_causal") != 0)
        text += ", causal";
    if (const std::int64_t window = node.number("local_window_size"); window > 0)
        text += formatted(", window of {}", window);
    return node.number("do_rotary") != 0 ? text + ", rotary" : text;
}

std::string withActivation(const NodeView &node, const std::string &text)
{
    const auto name = attributeAs<std::string>(node.index.node(node.id), "activation");
    return name && !text.empty() ? text + ", then " + printable(elided(*name, 40)) : text;
}

std::string describeCall(const NodeView &node, std::string_view method, std::string_view parameter)
{
    const auto items = node.ints(parameter);
    return items ? formatted("x.{}({})", method, elided(joinedInts(*items, ", "), 80)) : "";
}

} // namespace

std::string inPlainTerms(const GraphIndex &index, NodeId id, std::optional<std::int64_t> inputRank)
{
    const Node &node = index.node(id);
    const NodeView facts{index, id, inputRank};
    const OpKey op = node.key();
    if (op == "Slice")
        return describeSlice(facts);
    const OperatorFacts &row = factsOf(op);
    if (op == OpKey(microsoftDomain, "MatMulNBits") || op == OpKey(microsoftDomain, "MatMulBnb4"))
        return describePackedProduct(facts);
    if (row.has(Trait::MultipliesMatrices))
        return withActivation(facts, describeProduct(facts));
    if (row.has(Trait::Attends))
        return describeAttention(facts);
    if (!row.details.formula.empty())
        return std::string(row.details.formula);
    if (op == OpKey(microsoftDomain, "QuickGelu"))
        return formatted("x * sigmoid({:g} * x)",
                         attributeAs<float>(node, "alpha").value_or(1.702F));
    if (op == OpKey(microsoftDomain, "BiasGelu") || op == OpKey(microsoftDomain, "FastGelu"))
        return formatted("gelu(x{}{})", node.input(1).empty() ? "" : " + bias",
                         op.name == "FastGelu" ? ", approximate='tanh'" : "");
    if (op.name == "RotaryEmbedding" && row.isKnown())
        return facts.number("interleaved") != 0 ? "rotates neighbouring features"
                                                : "rotates the two halves of each head";
    if (row.details.shapedLike == "Conv" || op == "QLinearConv" || op == "ConvInteger")
        return withActivation(facts, describeConvolution(facts, false));
    if (op == "Conv" || op == "ConvTranspose")
        return describeConvolution(facts, op != "Conv");
    if (row.has(Trait::SlidesWindow) || factsOf(row.details.shapedLike).has(Trait::SlidesWindow))
        return describeWindow(facts);
    if (op == "Transpose")
        return describeCall(facts, "transpose", "perm");
    if (op == "Cast" && facts.number("to") != 0)
        return formatted("x.astype({})", elementTypeName(facts.number("to")));
    return {};
}

} // namespace smith
