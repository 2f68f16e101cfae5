// A flat list of numbers, to and from text. The hard part is the comma, which separates items for
// some people and decimals for others; docs/values.md has the rules.
#pragma once

#include "core/model/literals/number_text.h"
#include "core/model/literals/typed_text.h"

namespace smith {

/// `1, 2, 3`, or `[]`. Here and below, a complex number takes two places of the list.
std::string formatNumberList(const ElementType &type, std::span<const ElementBits> items);

/// `part` is a view into `typed`.
Result<std::vector<ElementBits>> parseNumberList(const ElementType &type, const TypedText &typed,
                                                 std::string_view part);

/// The bracket that closes `opening`, or 0 if that is no bracket.
char closingBracket(char opening);

/// Without a wrapper such as `array(...)` or `torch.Size(...)`, which Python prints around lists.
std::string_view withoutConstructor(std::string_view text);

} // namespace smith
