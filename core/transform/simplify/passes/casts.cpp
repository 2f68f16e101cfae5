// A Cast that loses nothing need not come before another.
#include "core/transform/simplify/simplify_passes.h"

namespace smith {
namespace {

using Kind = ElementType::Kind;

bool holdsAllOf(const ElementType &wide, const ElementType &narrow)
{
    if (narrow.kind == Kind::Bool)
        return true;
    if (narrow.kind == Kind::Float)
        return wide.kind == Kind::Float && wide.bits > narrow.bits;
    if (wide.kind == Kind::Float)
        return wide.mantissaBits >= narrow.bits;
    return wide.isInteger() && wide.bits > narrow.bits &&
           (wide.kind == Kind::Signed || narrow.kind == Kind::Unsigned);
}

// A Cast does not need the second input, which may then go.
bool castLikeToCast(Rewriter &rewriter, NodeId node)
{
    const GraphIndex &graph = rewriter.graph();
    const int type = rewriter.elementType(graph.input(node, 1));
    if (type == 0)
        return false;
    std::vector<Ref<Attribute>> attributes = graph.node(node).attributes;
    attributes.push_back(makeAttribute("to", std::int64_t{type}));
    rewriter.become(node, "Cast", {graph.input(node, 0)}, std::move(attributes));
    return true;
}

} // namespace

bool joinCasts(Rewriter &rewriter, NodeId node)
{
    if (rewriter.is(node, "CastLike"))
        return castLikeToCast(rewriter, node);
    const GraphIndex &graph = rewriter.graph();
    const NodeId first = graph.producer(graph.input(node, 0));
    if (!rewriter.is(node, "Cast") || !rewriter.is(first, "Cast"))
        return false;
    const ElementType *from = findElementType(rewriter.elementType(graph.input(first, 0)));
    const ElementType *through = findElementType(rewriter.integer(first, "to", 0));
    const ElementType *to = findElementType(rewriter.integer(node, "to", 0));
    const auto isOrdinary = [](const ElementType *type) {
        return type != nullptr && type->isOrdinary();
    };
    if (!isOrdinary(from) || !isOrdinary(through) || !isOrdinary(to) ||
        !holdsAllOf(*through, *from))
        return false;
    // An integer that is out of range wraps, and a float does not.
    if (from->isInteger() && through->kind == Kind::Float && to->isInteger() && to != from)
        return false;
    rewriter.setInput(node, 0, graph.input(first, 0));
    return true;
}

} // namespace smith
