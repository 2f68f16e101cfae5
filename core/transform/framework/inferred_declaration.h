// Declares a value that had no need of a declaration so far.
#pragma once

#include "core/transform/framework/edit_context.h"

namespace smith {

/// For a new input or output of the main graph: the value's inferred type, completed by what the
/// file declares. It has no type if neither is known.
Result<Ref<ValueInfo>> inferredDeclaration(const GraphIndex &index, ValueId value,
                                           const EditContext &context);

} // namespace smith
