// The query language that picks nodes, on the command line and in the window's filter box.
// docs/command-line.md describes it.
#pragma once

#include "core/analysis/query/message_names.h"
#include "core/model/paths.h"

namespace smith {

struct QueryTerm
{
    enum class Kind : std::uint8_t { Word, At, Output, Operator, Name, Parameter, Message };

    Kind kind = Kind::Word;
    std::string text;                 // for a parameter, its name
    std::optional<std::string> value; // of a parameter
    std::size_t position = 0;         // for `at:`
    MessageNames mentioned;
};

Result<std::vector<QueryTerm>> parseQuery(std::string_view query);

/// For a search, which also takes a pasted error message, and a name that is no valid query.
std::vector<QueryTerm> searchTerms(std::string_view query);

/// Searching: a bare word is part of a name or an operator, in any letter case. Finding nothing
/// is no error.
Result<std::vector<NodePath>> findNodes(const Model &model, std::string_view query);

/// Choosing what to read or edit: a bare word is the name of exactly one node. Fails, listing
/// candidates, if it is not, or if nothing matches.
Result<std::vector<NodePath>> selectNodes(const Model &model, std::string_view query);

/// Whether something that is no node, such as an input or a weight, belongs in a search's results.
bool matchesValueName(std::span<const QueryTerm> terms, std::string_view name);

/// `*` stands for any run of bytes and `?` for one.
bool matchesGlob(std::string_view pattern, std::string_view text);

} // namespace smith
