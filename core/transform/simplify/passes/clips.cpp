// Two nodes that bound a value are one Clip.
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Bounds
{
    std::size_t slot = 0; // of the value
    double least = -infinity;
    double most = infinity;
};

std::optional<Bounds> boundsOfClip(const Rewriter &rewriter, NodeId clip, const ElementType &type)
{
    // Without a bound, Clip still makes an infinity finite.
    const double largest = type.bits == 16 ? 65504 : std::numeric_limits<float>::max();
    const auto boundOf = [&](std::string_view name, std::size_t slot,
                             double fallback) -> std::optional<double> {
        if (const auto given = attributeAs<float>(rewriter.graph().node(clip), name))
            return *given;
        const ValueId input = rewriter.graph().input(clip, slot);
        return input ? rewriter.uniformNumber(input) : fallback;
    };
    const auto least = boundOf("min", 1, -largest);
    const auto most = boundOf("max", 2, largest);
    return least && most && *least <= *most ? std::optional(Bounds{0, *least, *most})
                                            : std::nullopt;
}

std::optional<Bounds> boundsOf(const Rewriter &rewriter, NodeId node, const ElementType &type)
{
    if (rewriter.is(node, "Relu"))
        return Bounds{.least = 0};
    if (rewriter.is(node, "Clip"))
        return boundsOfClip(rewriter, node, type);
    const GraphIndex &graph = rewriter.graph();
    const bool isMax = rewriter.is(node, "Max");
    if ((!isMax && !rewriter.is(node, "Min")) || graph.node(node).inputCount() != 2)
        return std::nullopt;
    for (const std::size_t slot : {0UZ, 1UZ}) {
        const ValueId bound = graph.input(node, 1 - slot);
        const auto number = rewriter.uniformNumber(bound);
        if (number && (rewriter.rank(bound) == 0 ||
                       rewriter.haveSameSizes(graph.input(node, slot), graph.output(node))))
            return isMax ? Bounds{slot, *number, infinity} : Bounds{slot, -infinity, *number};
    }
    return std::nullopt;
}

} // namespace

bool joinClips(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const ElementType *type = findElementType(rewriter.elementType(graph.output(node)));
    // Runtimes have Clip for few other types.
    if (type == nullptr || (type != &float32Type() && type->code != onnx::TensorProto::FLOAT16))
        return false;
    const auto later = boundsOf(rewriter, node, *type);
    const NodeId first = later ? rewriter.ownProducer(node, later->slot) : NodeId();
    const auto earlier = boundsOf(rewriter, first, *type);
    if (!later || !earlier)
        return false;
    const ValueId input = graph.input(first, earlier->slot);
    const double least = std::clamp(earlier->least, later->least, later->most);
    const double most = std::clamp(earlier->most, later->least, later->most);
    const auto scalar = [&](const std::string &stem, double number) {
        return rewriter.constant(node, stem, {type, {}, {elementFromDouble(*type, number)}});
    };
    if (least == 0 && most == infinity)
        rewriter.become(node, "Relu", {input});
    else if (graph.opset(graph.graphOf(node)) >= 11)
        rewriter.become(node, "Clip", {input, scalar("min", least), scalar("max", most)});
    else
        rewriter.become(node, "Clip", {input},
                        {makeAttribute("max", static_cast<float>(most)),
                         makeAttribute("min", static_cast<float>(least))});
    return true;
}

} // namespace smith
