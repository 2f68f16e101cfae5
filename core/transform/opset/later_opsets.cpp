#include "core/transform/opset/later_opsets.h"

#include "core/base/text.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/element_type.h"

namespace smith {
namespace {

// All other changes add an operator, an attribute or a type, which the older schema shows.
bool hasOtherMeaning(const GraphIndex &index, const Analysis &analysis, NodeId id)
{
    const Node &node = index.node(id);
    if (node.is("Mod")) {
        const Inferred *result = analysis.inferred(index, index.output(id));
        const ElementType *type =
            result != nullptr ? findElementType(result->type.tensor_type().elem_type()) : nullptr;
        return attributeAs<std::int64_t>(node, "fmod").value_or(0) == 0 &&
               (type == nullptr || !type->isInteger());
    }
    return index.opset(index.graphOf(id)) >= 29 &&
           (node.is("CausalConvWithState") || node.is("HammingWindow") ||
            node.is("LinearAttention") || node.is("MeanVarianceNormalization"));
}

} // namespace

Result<> requireUnchangedSinceKnownOpset(const GraphIndex &index, const Analysis &analysis,
                                         NodeId node)
{
    const Node &record = index.node(node);
    const Ref<OperatorSchema> schema = index.schema(node);
    if (!schema)
        return fail(ErrorCode::Refused, "{} exists only after opset {}", printable(record.op()),
                    newestOpset());
    for (const Ref<Attribute> &attribute : record.attributes) {
        if (schema->attribute(attribute->name()) == nullptr)
            return fail(ErrorCode::Refused, "{} has {} only after opset {}", record.op(),
                        printable(attribute->name()), newestOpset());
    }
    if (hasOtherMeaning(index, analysis, node) ||
        std::ranges::contains(analysis.conflicts, record.id, &Analysis::Conflict::node))
        return fail(ErrorCode::Refused, "{} does not do this in opset {}, the newest known here",
                    record.op(), newestOpset());
    return {};
}

} // namespace smith
