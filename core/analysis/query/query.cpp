#include "core/analysis/query/query.h"

#include "core/analysis/parameters/parameter_text.h"
#include "core/base/text.h"
#include "core/model/literals/string_text.h"
#include "core/model/literals/value_text.h"
#include "core/model/modules.h"

#include <QString>

#include <charconv>

namespace smith {
namespace {

using TermKind = QueryTerm::Kind;

constexpr auto termPrefixes = std::to_array<std::pair<std::string_view, TermKind>>({
    {"at:", TermKind::At},
    {"out:", TermKind::Output},
    {"op:", TermKind::Operator},
    {"name:", TermKind::Name},
    {"attr:", TermKind::Parameter},
});

// A term ends at a space, unless that is in quotes or follows a list's comma.
Result<std::size_t> endOfTerm(std::string_view query, std::size_t start)
{
    std::size_t at = start;
    while (at < query.size() && (query[at] != ' ' || query[at - 1] == ',')) {
        const bool opensQuote = (query[at] == '"' || query[at] == '\'') &&
                                (at == start || query[at - 1] == ':' || query[at - 1] == '=');
        const auto next = opensQuote ? endOfQuoted(query, at) : std::optional(at + 1);
        if (!next)
            return failAt({at, query.size() - at}, "the quote is not closed");
        at = *next;
    }
    return at;
}

Result<QueryTerm> parseTerm(std::string_view text)
{
    const std::string_view whole = text;
    QueryTerm term;
    for (const auto &[prefix, kind] : termPrefixes) {
        if (whole.starts_with(prefix)) {
            term.kind = kind;
            text.remove_prefix(prefix.size());
        }
    }
    if (text.empty())
        return fail(ErrorCode::BadValue, "{} needs something after the colon", whole);
    if (const std::size_t equals = text.find('=');
        term.kind == TermKind::Parameter && equals != std::string_view::npos) {
        TRY_ASSIGN(term.value, parseString(text.substr(equals + 1)));
        text = text.substr(0, equals);
    }
    TRY_ASSIGN(term.text, parseString(text));
    const char *end = text.data() + text.size();
    if (term.kind == TermKind::At) {
        const auto [stop, error] = std::from_chars(text.data(), end, term.position);
        if (error != std::errc() || stop != end)
            return fail(ErrorCode::BadValue, "{} needs a position from 0, as in at:12",
                        printable(whole));
    }
    return term;
}

bool containsIgnoringCase(std::string_view text, std::string_view word)
{
    const auto isAscii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
    if (std::ranges::all_of(word, isAscii))
        return QLatin1StringView(text).contains(QLatin1StringView(word), Qt::CaseInsensitive);
    return QString::fromUtf8(text).contains(QString::fromUtf8(word), Qt::CaseInsensitive);
}

bool mentionsWord(const Node &node, std::string_view word)
{
    return containsIgnoringCase(node.name(), word) || containsIgnoringCase(node.op(), word) ||
           (!node.proto().metadata_props().empty() &&
            containsIgnoringCase(joined(modulePath(node), "."), word));
}

bool matchesOperator(const Node &node, const std::string &pattern)
{
    const std::string name =
        pattern.contains('.') ? node.proto().domain() + "." + node.op() : node.op();
    return matchesGlob(lowered(pattern), lowered(name));
}

// If the term has a value, defaults count: `attr:mode=nearest` finds every Resize that works that
// way.
bool matchesParameter(const GraphIndex &index, NodeId node, const QueryTerm &term)
{
    const auto parameter = parameterIfAny(index, node, term.text);
    if (!parameter || !term.value)
        return parameter && parameter->state != Parameter::State::Absent;
    if (!parameter->value)
        return false;
    const auto wanted = parseParameter(index, node, *parameter, *term.value);
    return wanted && isSameValue(*wanted, *parameter->value);
}

std::vector<NodePath> nodesWhere(const Model &model, const auto &test)
{
    std::vector<NodePath> paths;
    forEachNode(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        if (test(graph, position, node))
            paths.push_back({graph, position});
    });
    return paths;
}

std::vector<NodePath> nodesNamed(const Model &model, std::string_view name)
{
    return nodesWhere(model, [&](const GraphPath &, std::size_t, const Node &node) {
        return !name.empty() && node.name() == name;
    });
}

enum class Words : std::uint8_t { PartOfName, WholeName };

std::vector<NodePath> nodesMatching(const Model &model, std::span<const QueryTerm> terms,
                                    Words words)
{
    const GraphIndex index(model);
    return nodesWhere(model, [&](const GraphPath &graph, std::size_t position, const Node &node) {
        return std::ranges::all_of(terms, [&](const QueryTerm &term) {
            switch (term.kind) {
            case TermKind::Word:
                return words == Words::WholeName ? node.name() == term.text
                                                 : mentionsWord(node, term.text);
            case TermKind::At:
                return graph.isMain() && position == term.position;
            case TermKind::Output:
                return std::ranges::contains(node.proto().output(), term.text);
            case TermKind::Operator:
                return matchesOperator(node, term.text);
            case TermKind::Name:
                return node.name() == term.text || matchesGlob(term.text, node.name());
            case TermKind::Message:
                return term.mentioned.names.contains(node.name());
            case TermKind::Parameter:
                return matchesParameter(index, index.nodeAt({graph, position}), term);
            }
            return false;
        });
    });
}

// No query has as many bare words.
bool looksLikeMessage(std::string_view query)
{
    const auto isBare = [](const auto &word) {
        return !word.empty() &&
               std::ranges::none_of(termPrefixes | std::views::keys,
                                    [&](std::string_view prefix) {
                                        return std::string_view(word).starts_with(prefix);
                                    }) &&
               std::isdigit(static_cast<unsigned char>(word.front())) == 0;
    };
    return std::ranges::count_if(query | std::views::split(' '), isBare) >= 4;
}

std::string listCandidates(const Model &model, std::span<const NodePath> paths, bool namesRepeat)
{
    constexpr std::size_t most = 8;
    std::string text;
    for (const NodePath &path : paths.first(std::min(most, paths.size()))) {
        const Node &node = nodeAt(model, path);
        std::string label = nodeLabel(model, path);
        if (namesRepeat) {
            label = path.graph.isMain() ? formatted("at:{}", path.position)
                                        : "out:" + printable(node.firstOutput());
        }
        text += formatted("\n  {}  ({})", label, printable(node.op()));
    }
    if (paths.size() > most)
        text += formatted("\n  and {} more", grouped(paths.size() - most));
    return text;
}

Result<std::vector<NodePath>> exactlyOne(const Model &model, std::string_view query,
                                         std::vector<NodePath> paths)
{
    if (paths.size() == 1)
        return paths;
    return fail(ErrorCode::NoMatch, "{} nodes are named {}; pick one, or all with name:{}{}",
                grouped(paths.size()), inQuotes(query), printable(query),
                listCandidates(model, paths, true));
}

} // namespace

bool matchesGlob(std::string_view pattern, std::string_view text)
{
    std::size_t p = 0;
    std::optional<std::pair<std::size_t, std::size_t>> retry; // after the last star
    for (std::size_t t = 0; t < text.size();) {
        if (p < pattern.size() && pattern[p] == '*') {
            retry = {++p, t};
        } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
            ++p;
            ++t;
        } else if (retry) {
            p = retry->first;
            t = ++retry->second;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

Result<std::vector<QueryTerm>> parseQuery(std::string_view query)
{
    query = trimmed(query);
    std::vector<QueryTerm> terms;
    for (std::size_t start = 0; start < query.size();) {
        TRY_ASSIGN(const std::size_t end, endOfTerm(query, start));
        TRY_ASSIGN(terms.emplace_back(), parseTerm(query.substr(start, end - start)));
        start = query.find_first_not_of(' ', end);
    }
    return terms;
}

std::vector<QueryTerm> searchTerms(std::string_view query)
{
    if (looksLikeMessage(query))
        return {{.kind = TermKind::Message, .mentioned = namesInMessage(query)}};
    return parseQuery(query).value_or(std::vector<QueryTerm>{{TermKind::Word, std::string(query)}});
}

Result<std::vector<NodePath>> findNodes(const Model &model, std::string_view query)
{
    const auto terms = looksLikeMessage(query) ? searchTerms(query) : parseQuery(query);
    auto paths = terms ? nodesMatching(model, *terms, Words::PartOfName) : std::vector<NodePath>();
    // A name can look like a query, even like a malformed one.
    if (paths.empty())
        paths = nodesNamed(model, query);
    // A value that a message names leads to the node that makes it.
    if (paths.empty() && looksLikeMessage(query))
        paths = nodesWhere(model, [&](const GraphPath &, std::size_t, const Node &node) {
            return std::ranges::any_of(node.proto().output(), [&](const std::string &output) {
                return matchesValueName(*terms, output);
            });
        });
    // TensorRT may count the nodes in another order, so its number comes last.
    if (paths.empty() && looksLikeMessage(query))
        paths = nodesWhere(model, [&](const GraphPath &graph, std::size_t position, const Node &) {
            return graph.isMain() && terms->front().mentioned.positions.contains(position);
        });
    if (paths.empty() && !terms)
        return Failure(terms.error());
    return paths;
}

Result<std::vector<NodePath>> selectNodes(const Model &model, std::string_view query)
{
    if (auto named = nodesNamed(model, query); !named.empty())
        return exactlyOne(model, query, std::move(named));
    TRY_ASSIGN(const std::vector<QueryTerm> terms, parseQuery(query));
    if (terms.empty())
        return fail(ErrorCode::NoMatch, "no node was named; name:* means all of them");
    auto paths = nodesMatching(model, terms, Words::WholeName);
    const auto word = std::ranges::find(terms, TermKind::Word, &QueryTerm::kind);
    if (!paths.empty())
        return word == terms.end() ? paths : exactlyOne(model, word->text, std::move(paths));
    if (word == terms.end())
        return fail(ErrorCode::NoMatch, "no node matches {}", printable(query));

    const auto similar = nodesMatching(model, terms, Words::PartOfName);
    return fail(ErrorCode::NoMatch, "no node is named {}; {}", inQuotes(query),
                similar.empty() ? "search with the find command, or use at:N, out:VALUE or op:TYPE"
                                : "these come close:" + listCandidates(model, similar, false));
}

bool matchesValueName(std::span<const QueryTerm> terms, std::string_view name)
{
    return std::ranges::all_of(terms, [&](const QueryTerm &term) {
        return (term.kind == TermKind::Word && containsIgnoringCase(name, term.text)) ||
               (term.kind == TermKind::Name && matchesGlob(term.text, name)) ||
               (term.kind == TermKind::Output && name == term.text) ||
               (term.kind == TermKind::Message && term.mentioned.names.contains(name));
    });
}

} // namespace smith
