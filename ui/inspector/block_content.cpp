#include "ui/inspector/block_content.h"

#include "core/analysis/parameters/parameters.h"
#include "core/analysis/patterns/block.h"
#include "core/analysis/patterns/matcher.h"
#include "core/base/text.h"
#include "core/model/tensor/type_text.h"
#include "ui/inspector/parameter_properties.h"
#include "ui/widgets/plain_text.h"

namespace smith {
namespace {

std::string meaningOf(const Block &block)
{
    switch (block.kind) {
    case BlockKind::LayerNorm:
        return "(x − mean) / √(variance + epsilon)";
    case BlockKind::RmsNorm:
        return "x / √(mean of x² + epsilon)";
    case BlockKind::Gelu:
        return block.variant.empty() ? "x · Φ(x), by Erf" : "x · Φ(x), approximated by Tanh";
    case BlockKind::Silu:
        return "x · sigmoid(x)";
    case BlockKind::HardSwish:
        return "x · clip(x + 3, 0, 6) / 6";
    case BlockKind::Rope:
        return "x · cos + swapped halves of x · sin";
    case BlockKind::Attention:
        return block.placeOf("mask").node ? "softmax(Q·Kᵀ · scale + mask) · V"
                                          : "softmax(Q·Kᵀ · scale) · V";
    case BlockKind::Linear:
        break;
    }
    return "x · weight + bias";
}

void addAttentionFacts(const Analysis &analysis, const GraphIndex &index, const Block &block,
                       InspectorContent &content)
{
    const Inferred *queries = analysis.inferred(index, block.valueOf(index, "queries"));
    if (queries != nullptr && queries->type.tensor_type().shape().dim_size() == 4) {
        for (const auto &[name, axis] : {std::pair{"Heads", 1}, {"Head size", 3}}) {
            if (const auto &size = queries->type.tensor_type().shape().dim(axis);
                size.has_dim_value())
                content.facts.emplace_back(name, QString::number(size.dim_value()));
        }
    }
    double scale = 1;
    for (const Block::Part &part : block.parts) {
        if (part.name != "scale" && part.name != "divisor")
            continue;
        const ValueId value = index.input(part.place.node, part.place.slot);
        const Inferred *inferred = analysis.inferred(index, value);
        bool isNumber = false;
        const double computed =
            toQt(inferred != nullptr ? inferred->contents : "").toDouble(&isNumber);
        scale *= std::pow(scalarOf(index, value).value_or(isNumber ? computed : NAN),
                          part.name == "scale" ? 1 : -1);
    }
    if (std::isfinite(scale))
        content.facts.emplace_back("Scale", QString::number(scale, 'g', 6));
}

} // namespace

bool describeBlock(Document &document, const std::vector<NodePath> &paths,
                   InspectorContent &content)
{
    constexpr std::size_t mostNodes = 600;
    if (paths.size() < 2 || paths.size() > mostNodes)
        return false;
    const Ref<GraphIndex> shared = document.indexOf(document.model());
    const GraphIndex &index = *shared;
    const std::vector<NodeId> nodes(
        std::from_range,
        paths | std::views::transform([&](const NodePath &path) { return index.nodeAt(path); }));
    const std::vector<Block> blocks = findBlocksAmong(index, nodes);
    const std::string &group = document.selection().groupName;
    if (blocks.size() != 1 ||
        (nodes.size() != blocks.front().nodes.size() &&
         !group.starts_with(titleOf(blocks.front().kind))) ||
        !std::ranges::all_of(blocks.front().nodes,
                             [&](NodeId node) { return std::ranges::contains(nodes, node); }))
        return false;
    const Block &block = blocks.front();
    content.title = toQt(titleOf(block.kind));
    content.subtitle = toQt("A block of " + counted(block.nodes.size(), "node"));
    content.plainTerms = toQt(meaningOf(block));
    if (block.kind == BlockKind::Attention && document.isAssessed())
        addAttentionFacts(*document.assessment()->analysis, index, block, content);
    for (const Block::Part &part : block.parts) {
        const NodeId node = part.place.node;
        const QString input =
            displayName(inputName(index.node(node), index.schema(node).get(), part.place.slot));
        for (Property &property : parameterProperties(document, {index.pathOf(node)})) {
            if (property.name != input)
                continue;
            const auto earlier =
                std::ranges::count_if(content.properties, [&](const Property &other) {
                    return other.name.startsWith(toQt(part.name));
                });
            property.name = toQt(part.name) + (earlier > 0 ? QString(" %1").arg(earlier + 1) : "");
            property.description =
                toQt(formatted("The input {} of {}.", input.toStdString(), index.label(node)));
            property.remove = nullptr;
            content.properties.push_back(std::move(property));
        }
    }
    content.propertiesTitle = content.properties.empty() ? "" : "Parameters";
    return true;
}

} // namespace smith
