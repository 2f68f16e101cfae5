// Slices that share out one axis of a value, with no gap and no overlap, are a Split.
#include "core/transform/simplify/simplify_passes.h"
#include "core/transform/simplify/slice_ranges.h"

namespace smith {
namespace {

struct SplitPart
{
    NodeId slice;
    std::int64_t axis = 0;
    std::int64_t start = 0;
    std::int64_t end = 0;
};

std::optional<SplitPart> pieceOf(const Rewriter &rewriter, NodeId node, const KnownSizes &sizes)
{
    const auto ranges = sliceRanges(rewriter, node);
    if (!ranges || ranges->size() != 1)
        return std::nullopt;
    const auto &[axis, range] = *ranges->begin();
    const auto size = sizes[static_cast<std::size_t>(axis)].number;
    if (!size || range.step != 1)
        return std::nullopt;
    const auto place = [&](std::int64_t index) {
        return std::clamp<std::int64_t>(index < 0 ? index + *size : index, 0, *size);
    };
    const SplitPart piece{node, axis, place(range.start), place(range.end)};
    return piece.start < piece.end ? std::optional(piece) : std::nullopt;
}

// ONNX Runtime's Split lacks some of the types that its Slice has.
bool canSplit(int elementType)
{
    using Type = onnx::TensorProto;
    constexpr std::array types{Type::FLOAT, Type::FLOAT16, Type::INT8,
                               Type::UINT8, Type::INT32,   Type::INT64};
    return std::ranges::contains(types, elementType);
}

} // namespace

bool slicesToSplit(Rewriter &rewriter, NodeId node)
{
    GraphEditor &editor = rewriter.editor();
    const ValueId input = editor.input(node, 0);
    const auto sizes = rewriter.is(node, "Slice") ? rewriter.sizes(input) : std::nullopt;
    const auto head = sizes ? pieceOf(rewriter, node, *sizes) : std::nullopt;
    if (!sizes || !head || head->start != 0 || !canSplit(rewriter.elementType(input)) ||
        rewriter.stored(input))
        return false;
    // Each of many Slices from the start would look at all the others.
    constexpr std::size_t mostReaders = 512;
    if (editor.useCount(input, mostReaders) >= mostReaders)
        return false;
    std::map<std::int64_t, SplitPart> byStart;
    for (const NodeSlot use : editor.uses(input)) {
        const auto piece = use.slot == 0 && editor.graphOf(use.node) == editor.graphOf(node)
                               ? pieceOf(rewriter, use.node, *sizes)
                               : std::nullopt;
        if (piece && piece->axis == head->axis)
            byStart.try_emplace(piece->start, *piece);
    }
    std::vector pieces{*head};
    while (byStart.contains(pieces.back().end))
        pieces.push_back(byStart.at(pieces.back().end));
    if (pieces.size() < 2 ||
        pieces.back().end != (*sizes)[static_cast<std::size_t>(head->axis)].number)
        return false;

    // The Slice that comes first in the file stays, so that no reader comes before it.
    const NodeId split = std::ranges::min(pieces, {}, [&](const SplitPart &piece) {
                             return editor.positionOf(piece.slice);
                         }).slice;
    std::vector<std::string> outputs;
    Numbers lengths;
    for (const SplitPart &piece : pieces) {
        outputs.emplace_back(editor.node(piece.slice).firstOutput());
        lengths.push_back(piece.end - piece.start);
        if (piece.slice != split)
            rewriter.erase(piece.slice);
    }
    editor.update(split, [&](Node &draft) {
        draft.mutableProto().mutable_output()->Assign(outputs.begin(), outputs.end());
    });
    rewriter.become(split, "Split", {input}, {makeAttribute("axis", head->axis)});
    rewriter.setList(split, "split", 1, lengths);
    return true;
}

} // namespace smith
