// Attribute values to and from text. One parser serves table cells, dialogs and the command line,
// and what is shown parses back to the same bits.
#pragma once

#include "core/model/literals/tensor_text.h"
#include "core/model/tensor/attributes.h"

namespace smith {

/// All but graphs.
bool typeHasText(AttributeType type);

/// Why the value cannot be edited as text, as a large tensor cannot; or nothing.
std::optional<std::string> whyValueHasNoText(const AttributeValue &value);

/// Text that parses back, or a summary for a value that has none. Fails only for a tensor whose
/// data cannot be read.
Result<std::string> formatValue(const AttributeValue &value);

/// `ints`, `string`, ...; for a tensor, its own type.
std::string valueTypeName(const AttributeValue &value);

/// How text was read, as in "3 ints: 1, 2, 3". Long values are cut short.
std::string describeValue(const AttributeValue &value);

/// `current` is the value that the text replaces, if any: a tensor gives its form and its other
/// fields, and a NaN that stays one keeps its payload. `newTensor` is the form of a tensor that
/// replaces none.
Result<AttributeValue> parseValue(AttributeType type, std::string_view text,
                                  const AttributeValue *current = nullptr,
                                  const TensorForm &newTensor = {});

/// Bit for bit, however a tensor is stored. Values without text are equal only to themselves.
bool isSameValue(const AttributeValue &a, const AttributeValue &b);

} // namespace smith
