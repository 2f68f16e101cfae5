// A user's rules, from their text.
#pragma once

#include "core/analysis/patterns/pattern.h"

namespace smith {

struct RewriteRule
{
    Pattern find;
    Ref<Function> replace;
};

/// Pairs of functions named `find` and `replace`. An error gives its line and column.
Result<std::vector<RewriteRule>> parseRules(const std::string &text, bool needsReplacement = true);

} // namespace smith
