// The element type that a new constant input has to have.
#pragma once

#include "core/operators/operator_schema.h"
#include "core/tensor/element_type.h"

namespace smith {

/// Follows the schemas' type variables upstream until a value has a declared or stored type, so
/// it needs no inference. Null if the trail ends, as at an unknown operator.
const ElementType *tiedElementType(const Model &model, const NodePath &node,
                                   const OperatorSchema &schema, std::size_t slot);

} // namespace smith
