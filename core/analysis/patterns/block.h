// The blocks that networks are made of, in the forms that exporters write them.
#pragma once

#include "core/model/graph/graph_index.h"
#include "core/model/operators/operator_facts.h"

namespace smith {

enum class BlockKind : std::uint8_t {
    LayerNorm,
    RmsNorm,
    Gelu,
    Silu,
    HardSwish,
    Rope,
    Attention,
    Linear
};

/// The titles of the blocks' cards, in the order of the kinds.
constexpr auto blockTitles = std::to_array<std::string_view>(
    {"LayerNorm", "RMSNorm", "GELU", "SiLU", "HardSwish", "RoPE", "Attention", "Linear"});

inline std::string_view titleOf(BlockKind kind)
{
    return blockTitles[std::to_underlying(kind)];
}
Category categoryOf(BlockKind kind);

struct Block
{
    /// An input of one of its nodes that has a meaning for the whole, such as "epsilon".
    struct Part
    {
        std::string_view name;
        NodeSlot place;
    };

    BlockKind kind = BlockKind::Linear;
    /// The nodes that the data passes. No other node reads the elements that they make, except
    /// through `output`.
    std::vector<NodeId> nodes;
    ValueId output;
    /// Each kind has its own: see the files in blocks/. A name may come more than once.
    std::vector<Part> parts;
    std::string_view variant; // "tanh" for such a GELU

    /// False if it has none.
    NodeSlot placeOf(std::string_view name) const;
    ValueId valueOf(const GraphIndex &index, std::string_view name) const;
};

/// No node is in two of them. It needs no shapes, so it can run before inference has.
std::vector<Block> findBlocks(const GraphIndex &index, GraphId graph);
/// Finds the blocks that start from one of these nodes.
std::vector<Block> findBlocksAmong(const GraphIndex &index, std::span<const NodeId> nodes);

} // namespace smith
