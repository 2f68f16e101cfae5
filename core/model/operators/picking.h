#pragma once

#include "core/model/operators/operator_facts.h"
#include "core/model/tensor/attributes.h"
#include "core/model/tensor/element_type.h"

namespace smith {

/// Whether a last bit of an input can change its result by a whole step.
inline bool picksOrRounds(const Node &node)
{
    if (!node.is("Cast"))
        return factsOf(node.key()).has(Trait::Picks);
    const ElementType *type =
        findElementType(static_cast<int>(attributeAs<std::int64_t>(node, "to").value_or(0)));
    return type != nullptr && (type->kind != ElementType::Kind::Float || type->bits <= 8);
}

} // namespace smith
